/// The threads of a block on the simulated device, which take turns on one thread of the host.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include <convoy/kernel.hpp>

namespace convoy::detail {

/// Where a collective is called. As a default argument, it is the place of the caller.
struct CallSite {
  CONVOY_KERNEL CallSite(const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : file(file), line(line) {}

  const char* file;
  int line;
};

class HostThreads {
 public:
  enum class Group : std::uint8_t { Block, Warp };
  using Word = std::array<std::byte, 16>;  ///< Holds any number.
  /// Changes the words of a group, one a thread, in place. It may set one more, which ends the
  /// span.
  using Combine = void (*)(std::span<Word>);

  /// Calls `body(context, thread)` in each thread of one block, and returns once all have ended.
  virtual void run(void (*body)(const void* context, int thread), const void* context) = 0;
  /// Waits until all threads of the caller's group have come here, and returns their words after
  /// `combine`, which may be null. They are valid until the caller's next meeting.
  virtual std::span<const Word> meet(Group group, Word word, Combine combine, CallSite site) = 0;

  template <class T>
  static Word toWord(T value) {
    static_assert(sizeof(T) <= sizeof(Word));
    Word word{};
    std::memcpy(word.data(), &value, sizeof value);
    return word;
  }
  template <class T>
  static T fromWord(Word word) {
    T value{};
    std::memcpy(&value, word.data(), sizeof value);
    return value;
  }

  int count = 0;  ///< Of a block's threads.

 protected:
  ~HostThreads() = default;
};

}  // namespace convoy::detail
