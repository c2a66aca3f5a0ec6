#pragma once

#include <deque>

#include "device/card.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// What one conditions module has loaded. The host keeps all of it until the job ends. Thread-safe.
class ConditionsCache {
 public:
  /// The products for one range of runs.
  class Entry;

  ConditionsCache(const Plan& plan, const Node& node, std::uint64_t seed);
  ~ConditionsCache();

  /// Loads the entry if this is the first event of its range. Throws what the module throws.
  Entry& entryFor(const EventHeader& event);
  static bool covers(const Entry& entry, std::int64_t run);
  static const TableRef& onHost(const Entry& entry, int product);
  /// What a conversion makes of the entry, which is done once. Throws `Error` if a value does not
  /// fit.
  TableRef converted(Entry& entry, const Node& conversion);

  /// The card's copy of a product, which work enqueued on `stream` after this call may read. The
  /// first caller uploads it, and adds its size to `bytes`; the others wait for its guard.
  TableRef onDevice(Entry& entry, int product, Card& card, Stream& stream, std::int64_t& bytes);
  /// Gives back the memory of the cards' copies. No batch may be in flight.
  void dropUploads();

 private:
  const Plan& plan_;
  const Node& node_;
  std::uint64_t seed_;
  std::mutex mutex_;
  std::map<std::int64_t, std::unique_ptr<Entry>> byLastRun_;
};

}  // namespace convoy::detail
