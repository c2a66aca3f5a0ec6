#pragma once

#include <boost/context/fiber.hpp>
#include <functional>

namespace convoy::detail {

/// A function with a stack of its own, which it can leave and come back to. The sanitizers are told
/// of each switch. It must have returned by the time that it is destroyed.
class Fiber {
 public:
  /// `function` must not throw. It begins with the first `resume`.
  explicit Fiber(std::function<void()> function);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// Runs it until it calls `suspend` or returns.
  void resume();
  void suspend();
  bool hasReturned() const { return !fiber_; }

 private:
  /// One of the two sides, as the sanitizers know it.
  struct Side {
    const void* bottom = nullptr;
    std::size_t bytes = 0;
    void* state = nullptr;
  };

  static void leave(Side& from, const Side& to, bool forGood = false);
  static void arrive(const Side& at, Side& from);

  std::function<void()> function_;
  boost::context::fiber fiber_, caller_;
  Side own_, callers_;
};

}  // namespace convoy::detail
