/// A job for tests. It knows no test library.
#pragma once

#include <convoy/job.hpp>

namespace convoy {

namespace detail {
std::optional<std::string> whyNoGpu();
bool gpuRequired();
}  // namespace detail

/// A `Job` on the device that a test names: "cpu", "simulated" or "cuda".
class TestJob : public Job {
 public:
  TestJob(const std::string& device, const std::string& config)
      : TestJob(device, config, "test.toml") {}
  static TestJob fromFile(const std::string& device, const std::string& path) {
    return {device, std::nullopt, path};
  }

 private:
  TestJob(const std::string& device, const std::optional<std::string>& text,
          const std::string& file)
      : Job(text, file, detail::thisPlugin()) {
    set("job.device=" + device);
  }
};

}  // namespace convoy
