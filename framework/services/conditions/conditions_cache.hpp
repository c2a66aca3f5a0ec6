#pragma once

#include <list>

#include "conditions/loaded_conditions.hpp"

namespace convoy::detail {

/// What one conditions module has loaded. It makes no thread wait for another's load. Thread-safe.
///
/// It forgets the ranges that have been unused for longest, while the caches of all modules
/// together hold more than a quarter of the budget, or while it has more than 16 ranges and 64 MiB
/// itself.
class ConditionsCache {
 public:
  using Entry = std::shared_ptr<LoadedConditions>;
  struct Lookup {
    Entry entry;           ///< Null if the cache does not have the block.
    bool mayLoad = false;  ///< The caller is then to load it, and must call `endLoad`.
  };

  /// `bytesOfAll` is shared by the caches of a job.
  explicit ConditionsCache(std::atomic<std::size_t>& bytesOfAll) : bytesOfAll_(bytesOfAll) {}

  /// Only one load runs at a time, since its range is not known until it ends. A caller that gets
  /// neither an entry nor leave to load has `wake` called once it is worth asking again.
  Lookup lookUp(RunAndBlock block, std::function<void()> wake);
  /// Adds what the caller has loaded for `block`. Throws if its range does not fit.
  void add(const Entry& entry, RunAndBlock block, std::size_t budget);
  void endLoad();

  /// Forgets all ranges that no batch holds, but for the `kept` that were used last.
  void forgetUnused(std::size_t kept);
  /// See `LoadedConditions::dropUploads`.
  void dropUploads();

 private:
  void forgetOldest();

  std::atomic<std::size_t>& bytesOfAll_;
  std::mutex mutex_;
  std::list<Entry> byUse_;  ///< The latest last.
  std::map<RunAndBlock, std::list<Entry>::iterator> byLastBlock_;
  std::size_t bytes_ = 0;
  bool loading_ = false;
  std::vector<std::function<void()>> waiters_;
};

}  // namespace convoy::detail
