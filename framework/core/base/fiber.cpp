#include "base/fiber.hpp"

#include <atomic>
#include <cxxabi.h>
#include <sys/mman.h>
#include <system_error>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace convoy::detail {

namespace {

constexpr std::size_t depthOfGrowthMark = 256 << 10;
constexpr std::uint64_t untouchedMark = 0x5EA1'ED57'AC4B'17E5;

/// If all stacks began at one place in their pages, their tops would compete for a few cache sets.
std::size_t nextStagger() {
  static std::atomic<std::size_t> fibers = 0;
  return fibers++ % 61 * 1088;
}

}  // namespace

// The guard is as large as the stack, so that a function with a large array cannot step over it.
Fiber::Fiber(std::size_t stackBytes) {
  void* start = mmap(nullptr, 2 * stackBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "a new stack");
  mapping_ = {static_cast<std::byte*>(start), 2 * stackBytes};
  const std::span stack = mapping_.last(stackBytes);
  if (mprotect(stack.data(), stackBytes, PROT_READ | PROT_WRITE) != 0) {
    const int error = errno;
    munmap(start, mapping_.size());
    throw std::system_error(error, std::generic_category(), "a new stack");
  }
  madvise(stack.data(), stackBytes, MADV_NOHUGEPAGE);
  own_ = {stack.data(), stackBytes};
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(own_.bottom, own_.bytes);  // An earlier stack may have been here.
#elif defined(__SANITIZE_THREAD__)
  own_.state = __tsan_create_fiber(0);
#endif
  growthMark() = untouchedMark;
  const std::size_t usable = stackBytes - nextStagger();
  top_ = stack.data() + usable;
  fiber_ = boost::context::detail::make_fcontext(top_, usable, serve);
}

Fiber::~Fiber() {
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(own_.bottom, own_.bytes);
#elif defined(__SANITIZE_THREAD__)
  __tsan_destroy_fiber(own_.state);
#endif
  munmap(mapping_.data(), mapping_.size());
}

void Fiber::serve(boost::context::detail::transfer_t caller) {
  Fiber& self = *static_cast<Fiber*>(caller.data);
  arrive(self.own_, self.callers_);
  for (self.caller_ = caller.fctx;; self.suspend()) {
    self.function_();
    self.returned_ = true;
  }
}

// The exceptions go with the stack, so that a function can suspend in a `catch` or a destructor.
void Fiber::resume() {
  auto& ofThread = *reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
  std::swap(ofThread, exceptions_);
  leave(callers_, own_);
  fiber_ = boost::context::detail::jump_fcontext(fiber_, this).fctx;
  arrive(callers_, own_);
  std::swap(ofThread, exceptions_);
}

void Fiber::suspend() {
  leave(own_, callers_);
  caller_ = boost::context::detail::jump_fcontext(caller_, nullptr).fctx;
  arrive(own_, callers_);
}

// Boost.Context keeps a suspended side's registers at the end of its stack.
std::size_t Fiber::depth() const { return top_ - static_cast<std::byte*>(fiber_); }

bool Fiber::hasGrown() const { return growthMark() != untouchedMark; }

volatile std::uint64_t& Fiber::growthMark() const {
  return *reinterpret_cast<std::uint64_t*>(mapping_.last(depthOfGrowthMark).data());
}

void Fiber::leave([[maybe_unused]] Side& from, [[maybe_unused]] const Side& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&from.state, to.bottom, to.bytes);
#elif defined(__SANITIZE_THREAD__)
  from.state = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to.state, 0);
#endif
}

void Fiber::arrive([[maybe_unused]] const Side& at, [[maybe_unused]] Side& from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(at.state, &from.bottom, &from.bytes);
#endif
}

}  // namespace convoy::detail
