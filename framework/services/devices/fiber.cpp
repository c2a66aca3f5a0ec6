#include "devices/fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#elif defined(__SANITIZE_THREAD__)
#include <sanitizer/tsan_interface.h>
#endif

namespace convoy::detail {

Fiber::Fiber(std::function<void()> function) : function_(std::move(function)) {
  namespace context = boost::context;
  // A thread on a card may have 512 KiB of local memory.
  context::protected_fixedsize_stack stacks(640 << 10);
  const context::stack_context stack = stacks.allocate();
  own_ = {static_cast<std::byte*>(stack.sp) - stack.size, stack.size};
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(own_.bottom, own_.bytes);  // An earlier stack may have been here.
#elif defined(__SANITIZE_THREAD__)
  own_.state = __tsan_create_fiber(0);
#endif
  fiber_ = {std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), stacks,
            [this](context::fiber&& caller) {
              arrive(own_, callers_);
              caller_ = std::move(caller);
              function_();
              leave(own_, callers_, true);
              return std::move(caller_);
            }};
}

Fiber::~Fiber() {  // NOLINT(modernize-use-equals-default)
#ifdef __SANITIZE_THREAD__
  __tsan_destroy_fiber(own_.state);
#endif
}

void Fiber::resume() {
  leave(callers_, own_);
  fiber_ = std::move(fiber_).resume();
  arrive(callers_, own_);
}

void Fiber::suspend() {
  leave(own_, callers_);
  caller_ = std::move(caller_).resume();
  arrive(own_, callers_);
}

void Fiber::leave([[maybe_unused]] Side& from, [[maybe_unused]] const Side& to,
                  [[maybe_unused]] bool forGood) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(forGood ? nullptr : &from.state, to.bottom, to.bytes);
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
