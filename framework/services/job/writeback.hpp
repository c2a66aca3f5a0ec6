#pragma once

#include <condition_variable>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace convoy::detail {

/// While it lives, it has the system write these files to the disk as they grow. The `fsync` at the
/// end of a job then has little left to wait for. That `fsync` also reports any error.
class Writeback {
 public:
  explicit Writeback(std::vector<std::filesystem::path> files)
      : thread_([files = std::move(files)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any stopped;
          std::vector<off_t> begun(files.size());
          while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
            for (std::size_t file = 0; file < files.size(); ++file) goOn(files[file], begun[file]);
          }
        }) {}

 private:
  static constexpr std::chrono::milliseconds interval{10};

  /// `begun` is how much of the file has been handed to the disk. The last megabytes are left
  /// alone, so that a slow writer's pages are not written many times.
  static void goOn(const std::filesystem::path& path, off_t& begun) {
    constexpr off_t step = 4 << 20;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || status.st_size < begun + step) return;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    begun = status.st_size / step * step;
    sync_file_range(file, 0, begun, SYNC_FILE_RANGE_WRITE);
    close(file);
  }

  std::jthread thread_;
};

}  // namespace convoy::detail
