/// What the wrappers in a user's library tell the CUDA plugin about locks and threads. An event may
/// be suspended only where it would not matter that another event takes over its thread.
#pragma once

#include <convoy/detail/event_streams.hpp>

namespace convoy::cuda {

/// All of these do nothing on a thread that is not running an event. The layout is the same in
/// every version of the wrappers.
struct ThreadHandlers {
  /// Called before a mutex is taken.
  void (*locking)();
  /// A lock that is `once` guards an initialisation, and so is not taken again.
  void (*locked)(bool once);
  void (*unlocking)(bool once);
  /// Returns a function that runs the given one as if under such a lock, and is to be called next.
  void (*(*asLocked)(void (*function)()))();
  /// Whether the event could be suspended once it has released that many locks.
  bool (*mayYield)(int releasedLocks);
  /// Lets the other events go on.
  void (*yield)();
  /// The code asks which thread it is on.
  void (*usesThread)();
  /// The code takes the address of `errno`.
  void (*usesErrno)();
  /// Between these two, the thread counts as running no event.
  void* (*leaveEvent)();
  void (*reenterEvent)(void* event);
};

/// Null until the CUDA plugin is loaded.
inline const ThreadHandlers* threadHandlers() {
  return static_cast<const ThreadHandlers*>(
      detail::wrapperLinks().handlers.load(std::memory_order_acquire));
}

}  // namespace convoy::cuda
