#pragma once

#include <convoy/report.hpp>

#include "base/clock.hpp"
#include "loading/log.hpp"
#include "report/failure_messages.hpp"

namespace convoy::detail {

/// Tells the user how a run is going: its progress, the events that it skips, and an error after
/// which the events in flight are slow to drain.
class Narrator final : public Observer {
 public:
  Narrator(const FailureMessages& messages, Log log, std::function<void(const Progress&)> progress)
      : messages_(messages), log_(std::move(log)), progress_(std::move(progress)) {}

 private:
  void eventSkipped(const Incident& incident) override {
    log_(Level::Warning, "skipping an event: " + messages_.describeEvent(incident));
  }

  void tick(const Status& status) override {
    constexpr double patience = 5;
    progress_({status.committed, now() - start_, status.share});
    if (!status.failure) {
      lastWell_ = now();
    } else if (now() - lastWell_ > patience && !std::exchange(told_, true)) {
      log_(Level::Warning, "waiting for the events in flight, after this error: " +
                               messages_.describe(*status.failure));
    }
  }

  const FailureMessages& messages_;
  const Log log_;
  const std::function<void(const Progress&)> progress_;
  const double start_ = now();
  double lastWell_ = start_;
  bool told_ = false;
};

}  // namespace convoy::detail
