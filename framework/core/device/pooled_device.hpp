#pragma once

#include <array>

#include "device/completion.hpp"
#include "device/memory_pool.hpp"

namespace convoy::detail {

/// A device with the pools that belong to it. It can serve one job after another.
class PooledDevice {
  struct GuardReturn {
    PooledDevice* device;
    bool timed;
    void operator()(Guard* guard) const noexcept;
  };
  struct StreamReturn {
    PooledDevice* device;
    void operator()(Stream* stream) const noexcept;
  };

 public:
  /// As many as a GPU has hardware queues.
  static constexpr std::size_t sharedStreams = 32;

  /// A guard that has been recorded. There is no way to get one that has not, because an
  /// unrecorded CUDA event reports that it is ready.
  using RecordedGuard = std::unique_ptr<Guard, GuardReturn>;
  using StreamLease = std::unique_ptr<Stream, StreamReturn>;

  explicit PooledDevice(std::unique_ptr<Device> device)
      : backend_(std::move(device)), memory_(backend_), completion_(traits().asynchronous) {}

  Device& backend() { return *backend_; }
  const DeviceTraits& traits() const { return backend_->traits(); }
  MemoryPool& memory() { return memory_; }
  Completion& completion() { return completion_; }

  /// Returns an idle stream if there is one. Otherwise an `exclusive` lease makes a new one, and
  /// any other does so until there are `sharedStreams`, and then shares the one with the fewest
  /// users. Sharing cannot deadlock, because every wait is for a guard that was recorded before it.
  StreamLease leaseStream(bool exclusive = false);
  RecordedGuard record(Stream& stream, bool timed = false);

 private:
  struct PooledStream {
    std::unique_ptr<Stream> stream;
    int users = 0;
    bool exclusive = false;  ///< Its one user may hand it to a module's own code.
  };

  std::shared_ptr<Device> backend_;
  MemoryPool memory_;
  std::mutex mutex_;
  std::array<std::vector<std::unique_ptr<Guard>>, 2> guards_;
  std::vector<PooledStream> streams_;
  Completion completion_;
};

using PooledDevices = std::vector<std::shared_ptr<PooledDevice>>;

}  // namespace convoy::detail
