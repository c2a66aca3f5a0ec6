#include "device/arena.hpp"

#include <algorithm>

namespace convoy::detail {

void Arena::open(MemoryPool& pool, Space space, Forecast& forecast, int events,
                 SpareBlocks* spares) {
  spares_ = spares;
  pool_ = &pool;
  space_ = space;
  forecast_ = &forecast;
  events_ = events;
}

std::byte* Arena::allocateForAll(std::size_t bytes) {
  double unknown = 0;
  forecast_->compare_exchange_strong(unknown, static_cast<double>(bytes) / std::max(events_, 1));
  return allocate(bytes);
}

std::byte* Arena::grow(std::size_t bytes) {
  const std::size_t padded = std::max<std::size_t>(pad(bytes), 16);
  std::size_t wanted = events_ > 0 ? held_ / 2 : 0;
  if (blocks_.empty() && events_ > 0) {
    constexpr double margin = 1.1;
    constexpr std::size_t largestGuess = 64 << 20;
    const double each = forecast_->load(std::memory_order_relaxed);
    wanted = each > 0 ? static_cast<std::size_t>(each * margin * events_)
                      : std::min(padded * events_ + 1, largestGuess);
  }
  const MemoryBlock& block =
      blocks_.emplace_back(takeBlock(wanted, pool_->debug() && bytes > 0 ? bytes : padded));
  held_ += block.bytes;
  abandoned_ += end - next;
  end = block.data + block.bytes;
  next = pool_->debug() ? end : block.data + padded;
  return block.data;
}

MemoryBlock Arena::takeBlock(std::size_t wanted, std::size_t needed) {
  if (spares_ == nullptr || spares_->empty()) return pool_->take(space_, wanted, needed);
  const std::size_t least = std::max(wanted, needed);
  const auto best = std::ranges::min_element(*spares_, {}, [&](const MemoryBlock& spare) {
    return spare.bytes >= least ? spare.bytes : SIZE_MAX;
  });
  if (best->bytes < least) return pool_->take(space_, wanted, needed);
  const MemoryBlock block = *best;
  spares_->erase(best);
  inherited_ += block.bytes;
  return block;
}

bool Arena::sameBlock(const std::byte* a, const std::byte* b) const {
  const auto ends = std::minmax(a, b, std::less<>());
  return std::ranges::any_of(blocks_, [&](const MemoryBlock& block) {
    return std::less_equal<>()(block.data, ends.first) &&
           std::less<>()(ends.second, block.data + block.bytes);
  });
}

std::size_t Arena::close(SpareBlocks* heir) noexcept {
  if (blocks_.empty()) return 0;
  const std::size_t used = held_ - abandoned_ - (end - next);
  const std::size_t added = used - std::min(used, inherited_);
  for (const MemoryBlock& block : blocks_)
    heir != nullptr ? heir->push_back(block) : pool_->give(block);
  blocks_.clear();
  next = end = nullptr;
  held_ = inherited_ = abandoned_ = 0;
  // Rises at once and falls slowly, as running short costs more than having some to spare.
  const double each = static_cast<double>(used) / std::max(events_, 1);
  forecast_->store(std::max(each, 0.9 * forecast_->load(std::memory_order_relaxed) + 0.1 * each),
                   std::memory_order_relaxed);
  return added;
}

}  // namespace convoy::detail
