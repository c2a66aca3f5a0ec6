#include "device/arena.hpp"

#include <algorithm>

namespace convoy::detail {

void Arena::open(MemoryPool& pool, Space space, Forecast& forecast, int events) {
  pool_ = &pool;
  space_ = space;
  forecast_ = &forecast;
  events_ = events;
}

std::byte* Arena::grow(std::size_t bytes) {
  const std::scoped_lock lock(growing_);
  const std::size_t padded = std::max<std::size_t>(pad(bytes), 16);
  if (Chunk* chunk = current_.load()) {  // Another thread may have grown the arena meanwhile.
    const std::size_t offset = chunk->next.fetch_add(padded);
    if (offset + padded <= chunk->block.bytes) return chunk->block.data + offset;
  }
  std::size_t wanted = events_ > 0 ? held_ / 2 : 0;
  if (chunks_.empty()) {
    constexpr double margin = 1.1;
    constexpr std::size_t largestGuess = 64 << 20;
    const double each = forecast_->load(std::memory_order_relaxed);
    wanted = each > 0 ? static_cast<std::size_t>(each * margin * events_)
                      : std::min(padded * events_, largestGuess);
  }
  const MemoryBlock block =
      pool_->take(space_, wanted, pool_->debug() && bytes > 0 ? bytes : padded);
  Chunk& chunk = chunks_.emplace_back();
  chunk.block = block;
  chunk.next = padded;
  held_ += block.bytes;
  if (!pool_->debug()) current_.store(&chunk, std::memory_order_release);
  return block.data;
}

bool Arena::sameBlock(const std::byte* a, const std::byte* b) const {
  return std::any_of(chunks_.rbegin(), chunks_.rend(), [&](const Chunk& chunk) {
    const auto [low, high] = std::minmax(a, b, std::less<>());
    return std::less_equal<>()(chunk.block.data, low) &&
           std::less<>()(high, chunk.block.data + chunk.block.bytes);
  });
}

std::size_t Arena::close() noexcept {
  if (chunks_.empty()) return 0;
  std::size_t used = 0;
  for (const Chunk& chunk : chunks_) {
    used += std::min(chunk.next.load(), chunk.block.bytes);
    pool_->give(chunk.block);
  }
  chunks_.clear();
  current_ = nullptr;
  held_ = 0;
  // Rises at once and falls slowly, as running short costs more than having some to spare.
  const double each = static_cast<double>(used) / std::max(events_, 1);
  forecast_->store(std::max(each, 0.9 * forecast_->load(std::memory_order_relaxed) + 0.1 * each),
                   std::memory_order_relaxed);
  return used;
}

}  // namespace convoy::detail
