#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <functional>
#include <span>

namespace convoy::detail {

/// A stack on which one function after another runs. A function can leave the stack and come back
/// to it later, on any thread. The sanitizers are told of each switch.
///
/// To destroy a fiber whose function has not returned is to abandon that function: no destructor of
/// its variables runs.
class Fiber {
 public:
  /// Memory is taken only as the stack grows. Code that overflows the stack gets SIGSEGV.
  explicit Fiber(std::size_t stackBytes);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  /// `function` must not throw. It begins with the next `resume`.
  void start(std::function<void()> function) {
    function_ = std::move(function);
    returned_ = false;
  }
  /// Runs the function until it calls `suspend` or returns.
  void resume();
  void suspend();
  bool hasReturned() const { return returned_; }

  /// The bytes of the stack that the suspended function is using.
  std::size_t depth() const;
  /// Whether some function has used so much of the stack that the fiber is not worth keeping.
  bool hasGrown() const;

 private:
  /// One of the two sides of a switch, as the sanitizers know it.
  struct Side {
    const void* bottom = nullptr;
    std::size_t bytes = 0;
    void* state = nullptr;
  };
  /// What the C++ runtime keeps for each thread about the exceptions that are thrown or being
  /// handled, as the Itanium ABI lays it out.
  struct Exceptions {
    void* caught = nullptr;
    unsigned uncaught = 0;
  };

  [[noreturn]] static void serve(boost::context::detail::transfer_t caller);
  static void leave(Side& from, const Side& to);
  static void arrive(const Side& at, Side& from);
  volatile std::uint64_t& growthMark() const;

  std::span<std::byte> mapping_;
  std::byte* top_ = nullptr;
  std::function<void()> function_;
  bool returned_ = true;
  boost::context::detail::fcontext_t fiber_ = nullptr, caller_ = nullptr;
  Exceptions exceptions_;
  Side own_, callers_;
};

}  // namespace convoy::detail
