#include "steps/fiber_supply.hpp"

#include <atomic>
#include <mutex>

namespace convoy::detail {

namespace {

/// As much as a thread has by default.
constexpr std::size_t eventStackBytes = 8 << 20;
constexpr int mostFibers = 16'384, leastFibersOfAStep = 4;

struct FiberStore {
  std::mutex mutex;
  std::vector<std::unique_ptr<Fiber>> idle;
  std::atomic<int> existing = 0;
};

/// It is never destroyed, since a job may still be running when static objects are.
FiberStore& fiberStore() {
  static auto* const store = new FiberStore;
  return *store;
}

}  // namespace

std::unique_ptr<Fiber> FiberSupply::take() {
  FiberStore& store = fiberStore();
  if (spare_.empty()) {
    // A step that has many fibers is likely to need as many again, and takes them under one lock.
    const std::scoped_lock lock(store.mutex);
    for (; !store.idle.empty() && std::ssize(spare_) <= taken_ / 4; store.idle.pop_back())
      spare_.push_back(std::move(store.idle.back()));
  }
  if (spare_.empty()) {
    if (store.existing >= mostFibers && taken_ >= leastFibersOfAStep) return nullptr;
    spare_.push_back(std::make_unique<Fiber>(eventStackBytes));
    ++store.existing;
  }
  std::unique_ptr<Fiber> fiber = std::move(spare_.back());
  spare_.pop_back();
  ++taken_;
  return fiber;
}

void FiberSupply::give(std::unique_ptr<Fiber> fiber) {
  --taken_;
  if (fiber->hasReturned()) {
    spare_.push_back(std::move(fiber));
  } else {
    --fiberStore().existing;
  }
}

void FiberSupply::release() {
  if (spare_.empty()) return;
  FiberStore& store = fiberStore();
  store.existing -=
      static_cast<int>(std::erase_if(spare_, [](const auto& fiber) { return fiber->hasGrown(); }));
  const std::scoped_lock lock(store.mutex);
  for (std::unique_ptr<Fiber>& fiber : spare_) store.idle.push_back(std::move(fiber));
  spare_.clear();
}

}  // namespace convoy::detail
