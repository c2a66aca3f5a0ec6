#pragma once

#include <condition_variable>
#include <fcntl.h>
#include <filesystem>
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
          while (!stopped.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
            for (const std::filesystem::path& file : files) begin(file);
          }
        }) {}

 private:
  static constexpr std::chrono::milliseconds interval{50};

  /// The last megabytes are left alone, so that a slow writer's pages are not written many times.
  static void begin(const std::filesystem::path& path) {
    constexpr off_t step = 4 << 20;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    if (const off_t bytes = lseek(file, 0, SEEK_END) / step * step; bytes > 0)
      sync_file_range(file, 0, bytes, SYNC_FILE_RANGE_WRITE);
    close(file);
  }

  std::jthread thread_;
};

}  // namespace convoy::detail
