#pragma once

#include <convoy/detail/device.hpp>
#include <convoy/test_job.hpp>

namespace convoy::test {

/// Holds streams until it is opened, or for 10 s. It is open at first, for a run that loads the
/// kernels and fills the pools: on a GPU, both may wait for all streams.
class Gate {
 public:
  explicit Gate(detail::Device& device);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  /// Makes a `Stalled` module of the job wait for the gate.
  void guard(TestJob& job, const std::string& label) const;
  /// Makes whatever is enqueued next wait for the gate.
  void hold(detail::Stream& stream) const;

  std::intptr_t address() const { return reinterpret_cast<std::intptr_t>(word_); }
  void open() const;
  void close() const;

 private:
  detail::Device& device_;
  int* word_;
  void *pinnedEntry_, *deviceEntry_;  ///< The arguments of the kernel that `hold` launches.
};

}  // namespace convoy::test
