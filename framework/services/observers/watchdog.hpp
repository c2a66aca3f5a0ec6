#pragma once

#include "report/failure_messages.hpp"

namespace convoy::detail {

/// Finds a call of a module, or a wait, that has outlasted the timeout. Workers only count their
/// calls; the clock is read here.
class Watchdog final : public Observer {
 public:
  /// `stuck` is called once at most, with the message.
  Watchdog(const Plan& plan, const FailureMessages& messages, double timeout,
           std::function<void(const std::string&)> stuck)
      : plan_(plan), messages_(messages), timeout_(timeout), stuck_(std::move(stuck)) {}

 private:
  struct Sighting {
    std::uint64_t beats = 0;
    double since = 0;
  };
  struct Wait {
    double since;
    Positions events;
    bool forDevice;
  };

  void began(const Activity& activity) override;
  void ended(const Activity& activity, double seconds) override;
  void tick(const Status& status) override;
  std::optional<std::string> findLongCall(std::span<const Heartbeat> heartbeats);
  std::optional<std::string> findLongWait();

  const Plan& plan_;
  const FailureMessages& messages_;
  const double timeout_;
  std::function<void(const std::string&)> stuck_;
  std::vector<Sighting> sightings_;  ///< By worker.
  std::mutex mutex_;
  std::map<std::pair<int, int>, Wait> waits_;  ///< By slot and node.
};

}  // namespace convoy::detail
