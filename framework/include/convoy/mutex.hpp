/// Locking between the threads of kernels, on a GPU and on the CPU alike.
#pragma once

#include <mutex>
#include <thread>

#include <convoy/kernel.hpp>

namespace convoy {

/// A fair lock in one 64-bit word, which is unlocked while zero: `gpu.zeros<convoy::Mutex>(1)`
/// makes one. What a thread wrote while it held the lock is seen by the next holder. A holder must
/// not wait at a barrier for a thread that wants the lock.
class alignas(8) Mutex {
 public:
  CONVOY_KERNEL void lock() {
    const unsigned ticket = atomicAdd(next_, 1U);
    for (unsigned ahead = 0; (ahead = ticket - served()) != 0;) backOff(ahead);
  }

  // The standard's names, so that its lock guards work on the host.
  CONVOY_KERNEL bool try_lock() {
    const unsigned ticket = served();
    return atomicCompareExchange(next_, ticket, ticket + 1) == ticket;
  }

  CONVOY_KERNEL void unlock() {
#ifdef __CUDA_ARCH__
    asm volatile("red.release.gpu.add.u32 [%0], 1;" : : "l"(&serving_) : "memory");
#else
    std::atomic_ref(serving_).fetch_add(1, std::memory_order_release);
#endif
  }

 private:
  CONVOY_KERNEL unsigned served() {
#ifdef __CUDA_ARCH__
    unsigned ticket = 0;  // NOLINT(misc-const-correctness): the asm writes it
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(ticket) : "l"(&serving_) : "memory");
    return ticket;
#else
    return std::atomic_ref(serving_).load(std::memory_order_acquire);
#endif
  }

  /// Sleeps for a part of the wait that is ahead, so that the word is free for those near the
  /// front.
  CONVOY_KERNEL static void backOff([[maybe_unused]] unsigned ahead) {
#ifdef __CUDA_ARCH__
    constexpr unsigned nanosecondsEach = 200, mostAhead = 4096;
    if (ahead > 1) __nanosleep((ahead < mostAhead ? ahead : mostAhead) * nanosecondsEach);
#else
    std::this_thread::yield();
#endif
  }

  unsigned next_ = 0;
  unsigned serving_ = 0;
};

/// `std::unique_lock` for kernels. Where that would throw, this has a precondition.
class UniqueLock {
 public:
  UniqueLock() = default;
  CONVOY_KERNEL explicit UniqueLock(Mutex& mutex) : mutex_(&mutex) { lock(); }
  CONVOY_KERNEL UniqueLock(Mutex& mutex, std::try_to_lock_t /*form*/)
      : mutex_(&mutex), owns_(mutex.try_lock()) {}
  CONVOY_KERNEL UniqueLock(Mutex& mutex, std::defer_lock_t /*form*/) : mutex_(&mutex) {}
  CONVOY_KERNEL UniqueLock(Mutex& mutex, std::adopt_lock_t /*form*/)
      : mutex_(&mutex), owns_(true) {}

  CONVOY_KERNEL UniqueLock(UniqueLock&& other) noexcept : mutex_(other.mutex_), owns_(other.owns_) {
    other.release();
  }
  CONVOY_KERNEL UniqueLock& operator=(UniqueLock&& other) noexcept {
    if (this == &other) return *this;
    if (owns_) unlock();
    owns_ = other.owns_;
    mutex_ = other.release();
    return *this;
  }
  CONVOY_KERNEL ~UniqueLock() {
    if (owns_) unlock();
  }

  /// For these two it has a mutex, and does not own it.
  CONVOY_KERNEL void lock() {
    mutex_->lock();
    owns_ = true;
  }
  CONVOY_KERNEL bool try_lock() { return owns_ = mutex_->try_lock(); }

  /// It owns the mutex.
  CONVOY_KERNEL void unlock() {
    mutex_->unlock();
    owns_ = false;
  }

  /// Gives up the mutex without unlocking it.
  CONVOY_KERNEL Mutex* release() {
    Mutex* mutex = mutex_;
    mutex_ = nullptr;
    owns_ = false;
    return mutex;
  }

  CONVOY_KERNEL bool owns_lock() const { return owns_; }
  CONVOY_KERNEL explicit operator bool() const { return owns_; }

 private:
  Mutex* mutex_ = nullptr;
  bool owns_ = false;
};

}  // namespace convoy
