#pragma once

#include "base/clock.hpp"
#include "base/workers.hpp"

namespace convoy::python {

/// While this lives, the calling worker counts as idle, so that `timeout` does not take its module
/// for stuck, and the wait does not count as the module's work.
class Waiting {
 public:
  explicit Waiting(const Module& module)
      : heartbeat_(static_cast<detail::Workers&>(detail::workersOf(module)).heartbeat()),
        node_(heartbeat_.node),
        event_(heartbeat_.event) {
    heartbeat_.enter(detail::Heartbeat::idle);
  }
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() {
    detail::leaveOutOfWorkClock(detail::now() - start_);
    heartbeat_.enter(node_);
    heartbeat_.moveTo(event_, false);
  }

 private:
  detail::Heartbeat& heartbeat_;
  int node_;
  std::int64_t event_;
  double start_ = detail::now();
};

}  // namespace convoy::python
