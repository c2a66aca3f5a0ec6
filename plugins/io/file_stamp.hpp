#pragma once

#include <sys/stat.h>

#include <convoy/error.hpp>

namespace convoy {

/// The size and the time of change of an open file. Renaming or deleting the file changes neither.
class FileStamp {
 public:
  /// The descriptor must stay open.
  explicit FileStamp(int descriptor) : descriptor_(descriptor) { fstat(descriptor_, &first_); }
  /// The same stamp, for a copy of the descriptor.
  FileStamp(const FileStamp& other, int descriptor)
      : descriptor_(descriptor), first_(other.first_) {}

  /// Throws `Error` if a regular file is no longer what it was. Call it after reading.
  void check() const {
    struct stat now{};
    if (!S_ISREG(first_.st_mode) || fstat(descriptor_, &now) != 0) return;
    if (now.st_size < first_.st_size)
      throw Error("the file has become shorter while it was being read");
    if (now.st_size != first_.st_size || now.st_mtim.tv_sec != first_.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != first_.st_mtim.tv_nsec)
      throw Error(
          "the file has changed while it was being read; wait until it is complete, or use a pipe");
  }

 private:
  int descriptor_;
  struct stat first_{};
};

}  // namespace convoy
