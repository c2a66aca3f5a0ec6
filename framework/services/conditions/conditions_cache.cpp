#include "conditions/conditions_cache.hpp"

#include <fmt/format.h>
#include <utility>

namespace convoy::detail {

namespace {

constexpr std::size_t mostCachedBytes = 64 << 20, leastCachedRanges = 16;

std::string describeBlock(RunAndBlock place) {
  const bool wholeRun = place.block == INT64_MIN || place.block == INT64_MAX;
  return wholeRun ? fmt::format("run {}", place.run)
                  : fmt::format("run {} block {}", place.run, place.block);
}

}  // namespace

ConditionsCache::Lookup ConditionsCache::lookUp(RunAndBlock block, std::function<void()> wake) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = byLastBlock_.lower_bound(block);
      found != byLastBlock_.end() && (*found->second)->range().contains(block)) {
    byUse_.splice(byUse_.end(), byUse_, found->second);
    return {byUse_.back()};
  }
  if (!std::exchange(loading_, true)) return {nullptr, true};
  waiters_.push_back(std::move(wake));
  return {};
}

void ConditionsCache::add(const Entry& entry, RunAndBlock block, std::size_t budget) {
  const std::scoped_lock lock(mutex_);
  const BlockRange& range = entry->range();
  if (const auto next = byLastBlock_.lower_bound(range.first);
      !range.contains(block) ||
      (next != byLastBlock_.end() && (*next->second)->range().first <= range.last)) {
    throw Error(
        fmt::format("load returned the range from {} to {} for {}; a range must hold its event and "
                    "overlap no other",
                    describeBlock(range.first), describeBlock(range.last), describeBlock(block)));
  }
  byLastBlock_[range.last] = byUse_.insert(byUse_.end(), entry);
  bytes_ += entry->bytes();
  bytesOfAll_ += entry->bytes();
  while ((bytesOfAll_ > budget / 4 ||
          (bytes_ > mostCachedBytes && byUse_.size() > leastCachedRanges)) &&
         byUse_.front().use_count() == 1)
    forgetOldest();
}

void ConditionsCache::endLoad() {
  std::unique_lock lock(mutex_);
  loading_ = false;
  const auto waiters = std::exchange(waiters_, {});
  lock.unlock();
  for (const auto& wake : waiters) wake();
}

void ConditionsCache::forgetUnused(std::size_t kept) {
  const std::scoped_lock lock(mutex_);
  while (byUse_.size() > kept && byUse_.front().use_count() == 1) forgetOldest();
}

void ConditionsCache::forgetOldest() {
  bytes_ -= byUse_.front()->bytes();
  bytesOfAll_ -= byUse_.front()->bytes();
  byLastBlock_.erase(byUse_.front()->range().last);
  byUse_.pop_front();
}

void ConditionsCache::dropUploads() {
  const std::scoped_lock lock(mutex_);
  for (const Entry& entry : byUse_) entry->dropUploads();
}

}  // namespace convoy::detail
