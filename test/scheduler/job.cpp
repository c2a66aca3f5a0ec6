/// The public `Job`, as a program of someone else's uses it.
#include <future>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

struct ProgramsOwnError {};

TestJob endlessJob(const Folder& folder) {
  TestJob job = makeJob("simulated", R"(
      source = {type = "WordSource", events = 1e15, words = 2}
      modules.step = {type = "MultiplyAdd", words = "source"}
      modules.csv = {type = "CsvWriter", table = "step", file = "out.csv"})");
  job.set("job.output_dir=" + folder / "");
  return job;
}

}  // namespace

TEST(Job, IsCancelledFromAnotherThreadAndCanRunAgain) {
  const Folder folder;
  TestJob job = endlessJob(folder);
  std::atomic<std::int64_t> seen = 0;
  job.watch<Words>("step", [&](const Event& event, const Words::ConstView& /*words*/) {
    seen = event.number() + 1;
  });
  auto running = std::async(std::launch::async, [&] { job.run(); });
  EXPECT_TRUE(eventually([&] { return seen > 100; }));
  job.cancel();
  running.get();

  EXPECT_TRUE(job.report().partial);
  EXPECT_EQ(job.report().read, seen);
  ASSERT_THAT(job.report().outputs, ElementsAre(HasSubstr("partial")));
  EXPECT_EQ(std::ssize(numbersIn(contentsOf(job.report().outputs[0]))), 2 * seen);

  job.set("source.events=5");
  job.run();
  EXPECT_FALSE(job.report().partial);
  EXPECT_EQ(numbersIn(folder.read("out.csv")).size(), 10U);
}

TEST(Job, ThrowsWhatAnyCallbackHasThrownAndKeepsNoOutput) {
  const std::vector<std::function<void(Job&)>> callbacks{
      [](Job& job) { job.watch<Words>("step", [](const auto&...) { throw ProgramsOwnError(); }); },
      [](Job& job) { job.onProgress([](const auto&...) { throw ProgramsOwnError(); }); },
      [](Job& job) {
        job.set("job.on_error=skip");
        job.set("modules.bad={type='Misbehave', words='source', how='before'}");
        job.keep<Words>("bad");
        job.onMessage([](Job::Level level, const std::string& /*message*/) {
          if (level == Job::Level::Warning) throw ProgramsOwnError();
        });
      }};
  for (const auto& install : callbacks) {
    const Folder folder;
    TestJob job = endlessJob(folder);
    install(job);
    EXPECT_THROW(job.run(), ProgramsOwnError);
    EXPECT_THAT(folder.names(), ElementsAre());
  }
}

TEST(Job, GivesAllMistakesOfItsConfigInOneException) {
  Job job("source = {type = 'WordSource', evnts = 1}\nmodules.m.type = 'MultiplyAd'");
  EXPECT_THAT([&] { job.check(); }, testing::ThrowsMessage<ConfigError>(
                                        AllOf(HasSubstr("'evnts'"), HasSubstr("'MultiplyAd'"))));
  EXPECT_THROW(job.run(), ConfigError);
}

TEST(Job, FailsWithoutEndingTheProcessWhenAModuleOutlastsTheTimeout) {
  TestJob job = makeJob("cpu", R"(
      job.timeout = 0.1
      source = {type = "PacedSource", events = 1}
      modules.slow = {type = "PacedSink", table = "source", seconds = 1})");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("'slow'"), HasSubstr("timeout of 0.1 s")));
}

TEST(Job, DoesNotLimitOtherUsersOfTbb) {
  using Control = tbb::global_control;
  TestJob job = makeJob("cpu", "job.threads = 1\nsource = {type = 'WordSource', events = 1}");
  std::size_t limit = 0;
  job.watch<Words>("source", [&](const auto&...) {
    limit = Control::active_value(Control::max_allowed_parallelism);
  });
  job.run();
  EXPECT_GE(limit, tbb::info::default_concurrency());
  EXPECT_EQ(job.report().threads, 1);
}

CONVOY_TEST(Job, SeveralRunAtOnce) {
  const auto runOne = [&](int modules) {
    TestJob job = makeJob(device, "job.threads = 2\n" + chainOf(modules));
    job.feed<Words>("words", randomWords(500, 0, 100));
    const WordEvents& output = job.keep<Words>("step" + std::to_string(modules));
    job.run();
    return output;
  };
  auto other = std::async(std::launch::async, runOne, 2);
  EXPECT_EQ(runOne(3), stepped(randomWords(500, 0, 100), {1, 2, 3}));
  EXPECT_EQ(other.get(), stepped(randomWords(500, 0, 100), {1, 2}));
}

namespace {

struct CostlyToBegin : Filter {
  void beginJob() override { warn("begun"); }
  bool accept(const Event& /*event*/) const { return true; }
  void endJob() override { warn("ended"); }
};
CONVOY_MODULE(CostlyToBegin, "Says when it is begun and ended");

}  // namespace

TEST(Job, InPiecesBeginsAModuleThatIsNoSinkOnlyOnce) {
  const Folder folder;
  TestJob job = endlessJob(folder);
  for (const char* setting : {"source.events=100", "job.resume=true", "job.piece_events=10",
                              "modules.costly.type=CostlyToBegin", "modules.csv.when=costly"})
    job.set(setting);
  job.run();

  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("begun"), HasSubstr("ended")));
  EXPECT_EQ(numbersIn(folder.read("out.csv")).size(), 200U);
}

}  // namespace convoy::test
