#include "device/memory_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fmt/format.h>
#include <utility>

#include "base/text.hpp"
#include "base/workers.hpp"

namespace convoy::detail {

namespace {

constexpr std::align_val_t hostAlignment{64};

/// Four sizes to each doubling: few enough for blocks to fit again, and at most a quarter wasted.
std::size_t sizeClass(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 1024);
  return (bytes + step - 1) / step * step;
}

void freeOn(Device& device, Space space, void* memory) noexcept {
  space == Space::Host ? ::operator delete(memory, hostAlignment) : device.free(space, memory);
}

}  // namespace

void MemoryPool::configure(std::size_t budget, bool debug) {
  if (debug || budget != budget_) trim();
  const std::scoped_lock lock(mutex_);
  budget_ = limit_ = budget;
  debug_ = debug;
  peak_ = held_;
}

MemoryBlock MemoryPool::take(Space space, std::size_t wanted, std::size_t needed) {
  wanted = debug_ || wanted == 0 ? needed : sizeClass(std::max(wanted, needed));
  MemoryBlock block = reuse(space, wanted);
  if (block.data == nullptr) block = allocate(space, wanted);
  if (block.data == nullptr && trim()) block = allocate(space, wanted);
  if (block.data == nullptr) block = allocate(space, needed);
  if (block.data == nullptr) {
    const std::scoped_lock lock(mutex_);
    constexpr std::array names{"device", "pinned", "host"};
    throw OutOfMemory(fmt::format(
        "out of memory: {} more of {} memory is needed, with {} in use and a budget of {}; {}",
        formatBytes(static_cast<double>(needed)), names.at(index(space)),
        formatBytes(static_cast<double>(total())), formatBytes(static_cast<double>(budget_)),
        limit_ == budget_ ? "raise --memory-budget" : "the machine has no more to give"));
  }
  if (debug_ || device_->traits().alwaysPoison) {
    if (space != Space::Device) {
      std::memset(block.data, poisonByte, block.bytes);
    } else {
      try {
        device_->poison(block.data, block.bytes);
      } catch (...) {
        give(block);
        throw;
      }
    }
  }
  return block;
}

MemoryBlock MemoryPool::reuse(Space space, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto& spare = spare_[index(space)];
  const auto found = spare.lower_bound(bytes);
  if (found == spare.end() || found->first > 2 * bytes) return {};
  const MemoryBlock block{found->second, found->first, space};
  spare.erase(found);
  return block;
}

MemoryBlock MemoryPool::allocate(Space space, std::size_t bytes) {
  std::size_t& held = held_[index(space)];
  std::unique_lock lock(mutex_);
  if (total() + bytes > budget_) return {};
  held += bytes;
  lock.unlock();
  // If this throws, the device has failed and the count no longer matters.
  const double start = now();
  void* data = space == Space::Host ? ::operator new(bytes, hostAlignment, std::nothrow)
                                    : device_->allocate(space, bytes);
  leaveOutOfWorkClock(now() - start);  // As a cost of each batch, it would make them far too large.
  lock.lock();
  if (data == nullptr) {
    limit_ = std::min(limit_, total() - 1);
    held -= bytes;
  }
  peak_[index(space)] = std::max(peak_[index(space)], held);
  return {static_cast<std::byte*>(data), bytes, space};
}

void MemoryPool::give(const MemoryBlock& block) noexcept {
  std::shared_ptr<void> owner;  // It may be the last, and must not free under the lock.
  const std::scoped_lock lock(mutex_);
  const auto first = keepers_.lower_bound(block.data);
  const auto last = keepers_.lower_bound(block.data + block.bytes);
  if (first == last && !debug_) {
    // The latest block is reused first, while it is still in the cache.
    auto& spare = spare_[index(block.space)];
    spare.emplace_hint(spare.lower_bound(block.bytes), block.bytes, block.data);
    return;
  }
  owner.reset(block.data, [device = device_, space = block.space](void* memory) {
    freeOn(*device, space, memory);
  });
  for (auto keeper = first; keeper != last; keeper = keepers_.erase(keeper))
    *keeper->second = owner;
  held_[index(block.space)] -= block.bytes;
}

std::shared_ptr<void> MemoryPool::keep(const void* address) {
  const std::scoped_lock lock(mutex_);
  return keepers_.emplace(address, std::make_shared<std::shared_ptr<void>>())->second;
}

bool MemoryPool::trim() noexcept {
  bool any = false;
  for (const Space space : {Space::Device, Space::Pinned, Space::Host}) {
    std::unique_lock lock(mutex_);
    const auto blocks = std::exchange(spare_[index(space)], {});
    lock.unlock();
    for (const auto& [bytes, data] : blocks) free({data, bytes, space});
    any |= !blocks.empty();
  }
  return any;
}

void MemoryPool::free(const MemoryBlock& block) noexcept {
  freeOn(*device_, block.space, block.data);
  const std::scoped_lock lock(mutex_);
  held_[index(block.space)] -= block.bytes;
}

std::size_t MemoryPool::limit() const {
  const std::scoped_lock lock(mutex_);
  return limit_;
}

std::size_t MemoryPool::peak(Space space) const {
  const std::scoped_lock lock(mutex_);
  return peak_[index(space)];
}

}  // namespace convoy::detail
