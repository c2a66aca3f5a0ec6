#pragma once

#include <convoy/detail/device.hpp>

namespace convoy::detail {

/// Names what the calling thread does while this lives, for a profiler. A null name does nothing.
class ProfileRange {
 public:
  ProfileRange(Device& device, const char* name) : device_(name != nullptr ? &device : nullptr) {
    if (device_ != nullptr) device_->beginRange(name);
  }
  ProfileRange(const ProfileRange&) = delete;
  ProfileRange& operator=(const ProfileRange&) = delete;
  ~ProfileRange() {
    if (device_ != nullptr) device_->endRange();
  }

 private:
  Device* device_;
};

}  // namespace convoy::detail
