#pragma once

#include <array>
#include <csignal>

#include "batch/job_state.hpp"
#include "config/files.hpp"

namespace convoy::detail {

/// While it lives, a crash on a worker names the module and the event, and removes the temporary
/// outputs. The process then dies of its signal as before. It installs signal handlers, so it is
/// only for a program that runs one job.
class CrashReporter final : public Observer {
 public:
  CrashReporter(const JobState& job, const Files& outputs);
  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;
  ~CrashReporter() override;

 private:
  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

  void began(const Activity& activity) override;
  static void onSignal(int signal);
  void report() const;
  void restoreHandlers() const;

  const Files& outputs_;
  std::span<const Heartbeat> heartbeats_;
  std::vector<std::string> titles_;  ///< By node.
  std::array<struct sigaction, signals.size()> earlier_{};
};

}  // namespace convoy::detail
