// This file is not instrumented by ThreadSanitizer, which cannot see into the TBB library and would
// take each task for a race. It is told of every hand-off instead.
#include "base/workers.hpp"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>
#include <thread>

#ifdef CONVOY_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace convoy::detail {

namespace {

void handOver([[maybe_unused]] void* token) {
#ifdef CONVOY_THREAD_SANITIZER
  __tsan_release(token);
#endif
}

void takeOver([[maybe_unused]] void* token) {
#ifdef CONVOY_THREAD_SANITIZER
  __tsan_acquire(token);
#endif
}

/// oneTBB cannot be used in a forked child. It goes on counting on the parent's threads.
bool isForkedChild = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
[[gnu::constructor]] void watchForFork() {
  pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
}

int& plainIndex() {
  thread_local int index = -1;
  return index;
}

/// An arena of one thread has two slots, and its worker may take either.
constexpr int leastArenaSlots = 2;

double& borrowedSeconds() {
  thread_local double seconds = 0;
  return seconds;
}

void shareOut(int first, int last, int grain, const std::function<void(int, int)>& body) {
  const double start = now();
  std::atomic<double> worked = 0;
  int begun = 0;  // Only its address is used.
  handOver(&begun);
  // Isolated, or this worker could take up another batch's task while it waits for these.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range(first, last, grain), [&](const auto& part) {
      takeOver(&begun);
      const double partStart = now();
      body(part.begin(), part.end());
      worked += now() - partStart;
      handOver(&worked);
    });
  });
  takeOver(&worked);
  borrowedSeconds() += worked - (now() - start);
}

}  // namespace

// The thread that starts the job takes no part, so the arena has no slot for it. TBB by itself
// would then leave one core idle, and give no more threads than there are cores. Of several limits
// the lowest holds, so this one is too high to restrict anyone. The arena keeps the job to
// `threads`.
struct Workers::Pool {
  explicit Pool(int threads) : threads(threads) {
    if (isForkedChild) {
      plain.emplace(threads);
      return;
    }
    limit.emplace(tbb::global_control::max_allowed_parallelism,
                  std::max(mostThreads, available()) + 1);
    arena.initialize(threads, 0);
  }

  int threads;
  std::optional<tbb::global_control> limit;
  tbb::task_arena arena;
  std::optional<boost::asio::thread_pool> plain;  ///< In place of both, in a forked child.
  std::atomic<int> plainThreadsSeen = 0;
  std::atomic<int> users = 0;
};

Workers::Workers(int threads)
    : pool_(std::make_unique<Pool>(threads)), heartbeats_(std::max(threads, leastArenaSlots)) {}

Workers::~Workers() { join(); }

void Workers::join() {
  while (pool_->users != 0) std::this_thread::yield();
  takeOver(pool_.get());
}

// NOLINTNEXTLINE(bugprone-exception-escape): a batch whose task is lost would never end
void Workers::offer(std::function<void()> work) noexcept {
  Pool* pool = pool_.get();
  pool->users += 2;  // The task may end the job before this call has returned.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): as above
  auto* task = new std::function<void()>(std::move(work));
  handOver(task);
  const auto run = [pool, task] {
    takeOver(task);
    (*task)();
    delete task;
    handOver(pool);
    --pool->users;
  };
  if (pool->plain) {
    post(*pool->plain, [pool, run] {
      if (plainIndex() < 0) plainIndex() = pool->plainThreadsSeen++;
      run();
    });
  } else {
    pool->arena.enqueue(run);
  }
  handOver(pool);
  --pool->users;
}

int Workers::threads() const { return pool_->threads; }

int Workers::index() {
  return isForkedChild ? plainIndex() : tbb::this_task_arena::current_thread_index();
}

int Workers::available() { return tbb::info::default_concurrency(); }

void spread(int count, const std::function<void(int, int)>& body,
            const std::function<void()>& sharing) {
  constexpr double probeSeconds = 20e-6;
  constexpr double partSeconds = 250e-6;
  int done = 0;
  if (count > 2 && !isForkedChild && tbb::this_task_arena::max_concurrency() > 1) {
    const double start = now();
    while (done < count) {
      const int next = std::min(count, 2 * done + 1);
      body(done, next);
      done = next;
      const double spent = now() - start;
      if (const double each = spent / done;
          spent > probeSeconds && each * (count - done) > 8 * partSeconds) {
        if (sharing) sharing();
        shareOut(done, count, std::max(1, static_cast<int>(partSeconds / each)), body);
        return;
      }
    }
  }
  if (done < count) body(done, count);
}

void isolate(const std::function<void()>& work) {
  isForkedChild ? work() : tbb::this_task_arena::isolate(work);
}

void leaveOutOfWorkClock(double seconds) { borrowedSeconds() -= seconds; }

double workClock() { return now() + borrowedSeconds(); }

}  // namespace convoy::detail
