/// Compilers assume that a function stays on its thread, and keep the address of a thread-local
/// variable over any call. Code with variables of its own is therefore never suspended. But the
/// standard library has a few, behind `errno` and `std::call_once`, that ordinary code uses
/// unawares.
#pragma once

#include <array>
#include <cerrno>
#include <mutex>

namespace convoy::cuda {

/// The addresses of those variables on one thread.
struct RuntimeLocals {
  [[gnu::noinline]] void takeFromThisThread() {
    asm volatile("");  // Otherwise a caller could reuse the result on another thread.
    addresses = {&errno, static_cast<void*>(&std::__once_callable),
                 reinterpret_cast<void*>(&std::__once_call), __builtin_thread_pointer()};
  }
  int& error() const { return *static_cast<int*>(addresses[0]); }

  /// Changes these addresses into `others` wherever the callers have kept them, up to `stackTop`.
  /// No other value can equal one by chance. Neither object may lie on the stack.
  [[gnu::noinline]] void replaceOnStack(const RuntimeLocals& others, const void* stackTop) const {
    __builtin_unwind_init();  // The callers' registers go to the stack, and return from there.
    replaceAbove(others, stackTop);
    asm volatile("" ::: "memory");
  }

  std::array<void*, 4> addresses{};

 private:
  [[gnu::noinline]] void replaceAbove(const RuntimeLocals& others, const void* stackTop) const {
    for (auto* word = static_cast<void* volatile*>(__builtin_frame_address(0));
         word < static_cast<void* const*>(stackTop); ++word) {
      for (std::size_t index = 0; index < addresses.size(); ++index) {
        if (*word == addresses[index]) *word = others.addresses[index];
      }
    }
  }
};

}  // namespace convoy::cuda
