#pragma once

#include "batch/job_state.hpp"

namespace convoy::detail {

/// Puts each module's host code, launches and copies into a range of its label, such as NVTX has.
class ProfilerRanges final : public Observer {
 public:
  explicit ProfilerRanges(const JobState& job)
      : plan_(job.plan), device_(job.devices[0]->backend()) {}

 private:
  void began(const Activity& activity) override {
    if (!activity.isWait()) device_.beginRange(plan_.nodes[activity.node].label.c_str());
  }
  void ended(const Activity& activity, double /*seconds*/) override {
    if (!activity.isWait()) device_.endRange();
  }

  const Plan& plan_;
  Device& device_;
};

}  // namespace convoy::detail
