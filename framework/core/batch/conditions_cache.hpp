#pragma once

#include <list>

#include "device/card.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// What one conditions module has loaded. Beyond `mostBytes`, it forgets the ranges that have been
/// unused for longest. Thread-safe.
class ConditionsCache {
 public:
  static constexpr std::size_t mostBytes = 64 << 20;
  static constexpr std::size_t leastEntries = 16;

  /// The products for one range of runs. Whoever uses them holds the entry until its streams have
  /// drained.
  class Entry;

  ConditionsCache(const Plan& plan, const Node& node, std::uint64_t seed)
      : plan_(plan), node_(node), seed_(seed) {}

  /// Loads the entry if the cache does not have it. Throws what the module throws.
  std::shared_ptr<Entry> entryFor(std::int64_t run);
  static bool covers(const Entry& entry, std::int64_t run);
  TableRef onHost(const Entry& entry, int product);
  /// What a conversion makes of the entry, which is done once. Throws `Error` if a value does not
  /// fit.
  TableRef converted(Entry& entry, const Node& conversion);

  /// The card's copy of a product, which work enqueued on `stream` after this call may read. The
  /// first caller uploads it, and adds its size to `bytes`; the others wait for its guard.
  TableRef onDevice(Entry& entry, int product, Card& card, Stream& stream, std::int64_t& bytes);
  /// Gives back the memory of the cards' copies. No batch may be in flight.
  void dropUploads();

 private:
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> load(std::int64_t run) const;
  void forgetUnused();

  const Plan& plan_;
  const Node& node_;
  std::uint64_t seed_;
  std::mutex mutex_;
  Entries byUse_;  ///< The latest last.
  std::map<std::int64_t, Entries::iterator> byLastRun_;
  std::size_t bytes_ = 0;
};

}  // namespace convoy::detail
