#pragma once

#include <csetjmp>
#include <optional>
#include <random>

#include <convoy/detail/device.hpp>

#include "base/fiber.hpp"

namespace convoy::detail {

/// Gives each thread of a block a stack of its own, and runs one at a time up to its next
/// collective. The order is drawn anew after each, so a kernel that lacks a barrier reads what has
/// not been written. Threads that wait at different collectives, or for one that has ended, are an
/// error.
class FiberThreads final : public HostThreads {
 public:
  FiberThreads(const Launch& launch, std::uint64_t seed);
  FiberThreads(const FiberThreads&) = delete;
  FiberThreads& operator=(const FiberThreads&) = delete;
  ~FiberThreads();

  void run(void (*body)(const void*, int), const void* context) override;
  std::span<const Word> meet(Group group, Word word, Combine combine, CallSite site) override;

 private:
  struct Meeting {
    Group group;
    Combine combine;
    CallSite site;
  };
  struct Thread {
    std::optional<Fiber> fiber;
    std::jmp_buf exit;               ///< A kernel cannot be unwound, since it may be `noexcept`.
    std::optional<Meeting> waitsAt;  ///< Not set once it has ended.
    Word word{};
  };

  void serve(int index);
  void resume(int thread);
  /// If the `size` threads from `first` on all wait at one collective of `group`, combines their
  /// words and makes them ready.
  void release(Group group, int first, int size, std::span<Word> words);
  [[noreturn]] void refuseDivergence() const;

  const KernelInfo& kernel_;
  std::minstd_rand random_;
  std::vector<Thread> threads_;
  std::vector<int> ready_;
  int running_ = 0;
  void (*body_)(const void*, int) = nullptr;
  const void* context_ = nullptr;
  std::exception_ptr error_;
  /// What the last collectives have given. Each group has a word a thread, and one more.
  std::vector<Word> ofBlock_, ofWarps_;
};

}  // namespace convoy::detail
