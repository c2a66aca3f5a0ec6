#pragma once

#include "batch/observer.hpp"
#include "config/job_options.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// Words the failures of a running job.
class FailureMessages {
 public:
  /// `command` is the command line that replays the job, to which a message may add flags.
  FailureMessages(const Plan& plan, const JobOptions& options, std::string command)
      : plan_(plan), options_(options), command_(std::move(command)) {}

  /// For the failure that ends a job.
  std::string describe(const Incident& incident) const;
  /// "module 'jets' (ClusterJets) failed on event 7: ..."
  std::string describeEvent(const Incident& incident) const;
  std::string describeSlowDevice(Positions events, double timeout) const;
  /// For a module that awaits work outside the job.
  std::string describeLongWait(int node, Positions events, double timeout) const;

 private:
  /// What was in flight on the device, and how to find the culprit.
  std::string describeSuspects(Positions events) const;

  const Plan& plan_;
  const JobOptions& options_;
  const std::string command_;
};

}  // namespace convoy::detail
