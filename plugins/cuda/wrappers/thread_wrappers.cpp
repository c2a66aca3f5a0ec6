/// Linked into a user's library with --wrap, so that the CUDA plugin learns when its code takes a
/// lock, waits for another thread, or depends on which thread it is on. wrap_flags.cmake reads the
/// names to wrap from this file.
#include <condition_variable>
#include <cstdint>
#include <linux/futex.h>
#include <oneapi/tbb/detail/_utils.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <convoy/detail/launch.hpp>

#include "cuda/wrappers/thread_handlers.hpp"

namespace convoy::cuda {

namespace {

void noteLocked(bool once) {
  if (const ThreadHandlers* handlers = threadHandlers()) handlers->locked(once);
}
void noteUnlocking(bool once) {
  if (const ThreadHandlers* handlers = threadHandlers()) handlers->unlocking(once);
}
bool mayYield(int releasedLocks = 0) {
  const ThreadHandlers* handlers = threadHandlers();
  return handlers != nullptr && handlers->mayYield(releasedLocks);
}

int takeLock(auto* real, auto... arguments) {
  if (const ThreadHandlers* handlers = threadHandlers()) handlers->locking();
  const int error = real(arguments...);
  if (error == 0) noteLocked(false);
  return error;
}
int releaseLock(auto* real, auto* lock) {
  noteUnlocking(false);
  return real(lock);
}

int beginStatic(auto* real, auto* guard) {
  const int isFirst = real(guard);
  if (isFirst != 0) noteLocked(true);
  return isFirst;
}
void endStatic(auto* real, auto* guard) {
  noteUnlocking(true);
  real(guard);
}

int runOnce(auto* real, pthread_once_t* flag, void (*function)()) {
  const ThreadHandlers* handlers = threadHandlers();
  return real(flag, handlers != nullptr ? handlers->asLocked(function) : function);
}

// What an event waits for may be in the hands of an event that is suspended, so it must not block
// its thread. It yields and wakes without cause, which all of these functions allow.

bool yieldWithout(pthread_mutex_t* mutex) {
  if (!mayYield(1)) return false;
  pthread_mutex_unlock(mutex);
  threadHandlers()->yield();
  pthread_mutex_lock(mutex);
  return true;
}
int awaitCondition(auto* real, pthread_cond_t* condition, pthread_mutex_t* mutex, auto... limit) {
  return yieldWithout(mutex) ? 0 : real(condition, mutex, limit...);
}
void awaitStandardCondition(auto* real, void* condition, std::unique_lock<std::mutex>* lock) {
  if (!yieldWithout(lock->mutex()->native_handle())) real(condition, lock);
}
int awaitSemaphore(auto* real, sem_t* semaphore) {
  for (; mayYield(); threadHandlers()->yield()) {
    if (sem_trywait(semaphore) == 0) return 0;
  }
  return real(semaphore);
}
/// The standard library's semaphores, latches and atomics wait through this.
long callSystem(auto* real, long number, long address, long operation, auto... rest) {
  const long command = operation & FUTEX_CMD_MASK;
  if (number != SYS_futex || command != FUTEX_WAIT || !mayYield())
    return real(number, address, operation, rest...);
  threadHandlers()->yield();
  return 0;
}
/// This is behind `std::future`. It returns false if its time is up.
bool awaitFuture(auto* real, void* self, void* word, unsigned value, bool isTimed, auto... limit) {
  if (!mayYield()) return real(self, word, value, isTimed, limit...);
  threadHandlers()->yield();
  return !isTimed || real(self, word, value, isTimed, limit...);
}

using TbbTest = tbb::detail::d1::delegate_base;
void awaitTbbAddress(auto* real, void* address, const TbbTest* isOver, long context) {
  while (mayYield() && !(*isOver)()) threadHandlers()->yield();
  real(address, isOver, context);
}
void awaitTbbQueue(auto* real, void* monitors, long tag, long target, const TbbTest* goesOn) {
  while (mayYield() && (*goesOn)()) threadHandlers()->yield();
  real(monitors, tag, target, goesOn);
}

int takeBreak(auto* real, auto... arguments) {
  if (mayYield()) threadHandlers()->yield();
  return real(arguments...);
}

auto askThread(auto* real, auto... arguments) {
  if (const ThreadHandlers* handlers = threadHandlers()) handlers->usesThread();
  return real(arguments...);
}

int* findErrno(auto* real) {
  if (const ThreadHandlers* handlers = threadHandlers()) handlers->usesErrno();
  return real();
}

/// oneTBB's tasks cannot be suspended, even those that run on the thread that waits for them.
void runTasks(auto* real, auto... arguments) {
  const ThreadHandlers* handlers = threadHandlers();
  const std::unique_ptr<void, void (*)(void*)> event(
      handlers != nullptr ? handlers->leaveEvent() : nullptr,
      [](void* left) { threadHandlers()->reenterEvent(left); });
  real(arguments...);
}

void endProcess(auto* real, int status) {
  detail::leaveKernelOnHost();
  real(status);
}

}  // namespace

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)
#define CONVOY_AND(...) __VA_OPT__(, ) __VA_ARGS__
#define CONVOY_WRAP(name, handler, Result, parameters, arguments) \
  extern "C" Result __real_##name parameters;                     \
  extern "C" Result __wrap_##name parameters { return handler(__real_##name CONVOY_AND arguments); }
/// For a function of oneTBB, which the user may not link. Its symbols have no versions, so the
/// linker takes Convoy's own library for a caller of the wrapper, and would refuse a hidden one.
#define CONVOY_WRAP_WEAK(name, handler, Result, parameters, arguments)       \
  extern "C" [[gnu::weak]] Result __real_##name parameters;                  \
  extern "C" [[gnu::visibility("default")]] Result __wrap_##name parameters; \
  CONVOY_WRAP(name, handler, Result, parameters, arguments)

// clang-format off
CONVOY_WRAP(pthread_mutex_lock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_mutex_trylock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_mutex_timedlock, takeLock, int, (void* m, void* t), (m, t))
CONVOY_WRAP(pthread_mutex_clocklock, takeLock, int, (void* m, clockid_t c, void* t), (m, c, t))
CONVOY_WRAP(pthread_mutex_unlock, releaseLock, int, (void* m), (m))
CONVOY_WRAP(pthread_rwlock_rdlock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_rwlock_tryrdlock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_rwlock_timedrdlock, takeLock, int, (void* m, void* t), (m, t))
CONVOY_WRAP(pthread_rwlock_clockrdlock, takeLock, int, (void* m, clockid_t c, void* t), (m, c, t))
CONVOY_WRAP(pthread_rwlock_wrlock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_rwlock_trywrlock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_rwlock_timedwrlock, takeLock, int, (void* m, void* t), (m, t))
CONVOY_WRAP(pthread_rwlock_clockwrlock, takeLock, int, (void* m, clockid_t c, void* t), (m, c, t))
CONVOY_WRAP(pthread_rwlock_unlock, releaseLock, int, (void* m), (m))
CONVOY_WRAP(pthread_spin_lock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_spin_trylock, takeLock, int, (void* m), (m))
CONVOY_WRAP(pthread_spin_unlock, releaseLock, int, (void* m), (m))
CONVOY_WRAP(__cxa_guard_acquire, beginStatic, int, (void* g), (g))
CONVOY_WRAP(__cxa_guard_release, endStatic, void, (void* g), (g))
CONVOY_WRAP(__cxa_guard_abort, endStatic, void, (void* g), (g))
CONVOY_WRAP(pthread_once, runOnce, int, (pthread_once_t* o, void (*f)()), (o, f))
CONVOY_WRAP(pthread_cond_wait, awaitCondition, int, (pthread_cond_t* c, pthread_mutex_t* m), (c, m))
CONVOY_WRAP(pthread_cond_timedwait, awaitCondition, int, (pthread_cond_t* c, pthread_mutex_t* m, void* t), (c, m, t))
CONVOY_WRAP(pthread_cond_clockwait, awaitCondition, int, (pthread_cond_t* c, pthread_mutex_t* m, clockid_t k, void* t), (c, m, k, t))
CONVOY_WRAP(_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE, awaitStandardCondition, void, (void* c, std::unique_lock<std::mutex>* l), (c, l))
CONVOY_WRAP(_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE, awaitFuture, bool, (void* f, void* w, unsigned v, bool t, long s, long n), (f, w, v, t, s, n))
CONVOY_WRAP(_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE, awaitFuture, bool, (void* f, void* w, unsigned v, bool t, long s, long n), (f, w, v, t, s, n))
CONVOY_WRAP(sem_wait, awaitSemaphore, int, (sem_t* s), (s))
CONVOY_WRAP(syscall, callSystem, long, (long n, long a, long b, long c, long d, long e, long f), (n, a, b, c, d, e, f))
CONVOY_WRAP(sched_yield, takeBreak, int, (), ())
CONVOY_WRAP(nanosleep, takeBreak, int, (void* t, void* left), (t, left))
CONVOY_WRAP(usleep, takeBreak, int, (useconds_t t), (t))
CONVOY_WRAP(__errno_location, findErrno, int*, (), ())
CONVOY_WRAP(pthread_self, askThread, pthread_t, (), ())
CONVOY_WRAP(pthread_getspecific, askThread, void*, (pthread_key_t k), (k))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r116execute_and_waitERNS0_2d14taskERNS2_18task_group_contextERNS2_12wait_contextES6_, runTasks, void, (void* a, void* b, void* c, void* d), (a, b, c, d))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r14waitERNS0_2d112wait_contextERNS2_18task_group_contextE, runTasks, void, (void* a, void* b), (a, b))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r17executeERNS0_2d115task_arena_baseERNS2_13delegate_baseE, runTasks, void, (void* a, void* b), (a, b))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r120isolate_within_arenaERNS0_2d113delegate_baseEl, runTasks, void, (void* a, long b), (a, b))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r115wait_on_addressEPvRNS0_2d113delegate_baseEm, awaitTbbAddress, void, (void* a, const TbbTest* t, long c), (a, t, c))
CONVOY_WRAP_WEAK(_ZN3tbb6detail2r126wait_bounded_queue_monitorEPNS1_18concurrent_monitorEmlRNS0_2d113delegate_baseE, awaitTbbQueue, void, (void* m, long g, long t, const TbbTest* d), (m, g, t, d))
CONVOY_WRAP(exit, endProcess, void, (int status), (status))
// clang-format on
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)

}  // namespace convoy::cuda
