/// Events that are suspended on fibers. On a GPU the CUDA plugin asks for that, and here the
/// module does so itself.
#include <fmt/format.h>

#include <convoy/producer.hpp>

#include "base/access.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

std::atomic<int>& eventsUnderWay() {
  static std::atomic<int> events = 0;
  return events;
}

/// Waits for a table's size a number of times that differs between events, in several places.
struct WaitsOnFiber : Producer {
  DeviceInput<Words> input{this, "words", "The words"};
  Output<int> output{this, "sum", "The sum of the sizes that have arrived"};
  Parameter<int> scratch{this, "scratch", 0, "The bytes that it takes after its first wait"};
  Parameter<int> failing{this, "failing", -1, "The event that throws"};

  /// Throws if the batch is given up.
  int fetchSize(const Event& event, ScopedContext& gpu) const {
    const auto size = gpu.fetch(gpu.read(input).size());
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): a step is one
    auto& stream = static_cast<detail::BatchStream&>(detail::Access::device(gpu));
    if (!stream.suspend()) throw Error("it is being unwound");
    stream.beforeEvent(detail::EventLoop::indexOf(event));
    return size.await_resume();
  }

  int fetchInHandler(const Event& event, ScopedContext& gpu) const {
    int size = 0;
    try {
      try {
        throw Error(std::to_string(event.number()));
      } catch (...) {
        size = fetchSize(event, gpu);
        throw;
      }
    } catch (const Error& error) {
      if (error.what() != std::to_string(event.number())) throw;
    }
    return size;
  }

  Task produce(Event& event, ScopedContext& gpu) const {
    ++eventsUnderWay();
    const std::shared_ptr<void> counted(nullptr, [](void* /*nothing*/) { --eventsUnderWay(); });
    int sum = fetchSize(event, gpu);
    gpu.scratch<char>(*scratch);
    if (event.number() == *failing) throw Error("it fails");
    for (int turn = 0; turn < event.number() % 3; ++turn) {
      sum += co_await gpu.fetch(gpu.read(input).size());
      sum += fetchInHandler(event, gpu);
    }
    event.put(output, sum);
  }
};

const bool hasModuleOnFiber = [] {
  detail::ModuleType type = detail::describeModule<WaitsOnFiber>("WaitsOnFiber", "Suspends itself");
  type.onFiber = true;
  detail::thisPlugin().add(type);
  return true;
}();

struct FiberJob {
  FiberJob(int events, const std::vector<std::string>& settings)
      : input(randomWords(events, 0, 9)),
        job(makeJob("simulated", "modules.waits = {type = 'WaitsOnFiber', words = 'source'}")),
        sums(job.keep<int>("waits")) {
    for (const std::string& setting : settings) job.set(setting);
    job.feed<Words>("words", input);
  }

  void expectRightSums(std::size_t count) const {
    ASSERT_EQ(sums.size(), count);
    for (std::size_t index = 0; index < count; ++index) {
      const std::int64_t number = sums.numbers[index];
      ASSERT_EQ(sums[index], std::ssize(input[number]) * (1 + 2 * (number % 3))) << number;
    }
    EXPECT_EQ(eventsUnderWay(), 0);
  }

  WordEvents input;
  TestJob job;
  const Kept<int>& sums;
};

}  // namespace

TEST(Fibers, EventsWaitAnyNumberOfTimesBetweenAwaitsAndInHandlers) {
  for (const char* batch : {"1", "7", "auto"}) {
    FiberJob run(200, {fmt::format("job.batch={}", batch), "job.threads=4"});
    run.job.run();
    run.expectRightSums(200);
  }
}

TEST(Fibers, TheWaitsOfABatchAreOne) {
  FiberJob run(30, {"job.batch=30", "job.threads=1"});
  run.job.run();
  run.expectRightSums(30);
  EXPECT_EQ(statsOf(run.job, "waits").launches, 5);
}

// ThreadSanitizer allows fewer fibers than Convoy does.
#ifndef __SANITIZE_THREAD__
TEST(Fibers, MoreEventsWaitThanAProcessCanHaveStacks) {
  FiberJob run(40'000, {"job.batch=20000"});
  run.job.run();
  run.expectRightSums(40'000);
}
#endif

TEST(Fibers, AnEventThatThrowsFailsAlone) {
  FiberJob run(30, {"job.batch=30", "job.on_error=skip", "modules.waits.failing=4"});
  run.job.run();
  run.expectRightSums(29);
}

TEST(Fibers, SuspendedEventsAreUnwoundWhenTheJobFails) {
  FiberJob run(400, {"job.batch=5", "job.threads=4", "modules.waits.failing=52"});
  EXPECT_THAT(errorOf(run.job), HasSubstr("failed on event 52: it fails"));
  EXPECT_EQ(eventsUnderWay(), 0);
}

TEST(Fibers, SuspendedEventsAreUnwoundAndRunAgainWhenMemoryRunsOut) {
  FiberJob run(60, {"job.batch=30", "job.memory_budget='8 MiB'", "modules.waits.scratch=1000000"});
  run.job.run();
  run.expectRightSums(60);
  EXPECT_GT(run.job.report().reruns, 0);
}

}  // namespace convoy::test
