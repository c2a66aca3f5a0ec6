#pragma once

#include <sys/stat.h>

#include "io/bytes/bytes.hpp"

namespace convoy::io {

/// A file or a pipe of this machine. Renaming or deleting it does no harm once it is open.
class LocalFile final : public Bytes {
 public:
  /// It does not wait for the writer of a pipe.
  explicit LocalFile(const Address& address);
  ~LocalFile() override;

  std::int64_t size() const override { return opened_.st_size; }
  void read(std::int64_t offset, std::span<std::byte> bytes) const override;
  void checkUnchanged() const override;

  bool isPipe() const { return !S_ISREG(opened_.st_mode); }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  struct stat opened_{};
};

}  // namespace convoy::io
