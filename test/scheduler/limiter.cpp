#include "report/limiter.hpp"

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// "kind label", for a job in which `setting` or `simulation` makes one thing slow.
std::string limiterWith(const std::string& setting,
                        const detail::Simulation& simulation = {.stallChance = 0}) {
  TestJob job = makeJob("simulated", R"(
      job = {threads = 2, batch = 4}
      source = {type = "PacedSource", events = 60}
      modules.host = {type = "PacedProducer", words = "source"}
      modules.kernel = {type = "Stalled", words = "host", seconds = 0}
      modules.sink = {type = "PacedSink", table = "kernel"})");
  job.set(setting);
  addDevice(job, openDevice("simulated", simulation));
  job.run();
  const detail::Limiter limiter = detail::findLimiter(job.convoyRig().report);
  return limiter.kind + " " + limiter.label;
}

}  // namespace

TEST(Limiter, IsASlowSource) { EXPECT_EQ(limiterWith("source.seconds=0.01"), "source source"); }
TEST(Limiter, IsASlowHostModule) {
  EXPECT_EQ(limiterWith("modules.host.seconds=0.02"), "module host");
}
TEST(Limiter, IsASlowKernel) {
  EXPECT_EQ(limiterWith("modules.kernel.seconds=0.1"), "module kernel");
}
TEST(Limiter, IsASlowSink) { EXPECT_EQ(limiterWith("modules.sink.seconds=0.01"), "sink sink"); }
TEST(Limiter, IsASlowBus) {
  EXPECT_EQ(limiterWith("job.seed=0", {.secondsPerByte = 1e-3}), "transfers ");
}

}  // namespace convoy::test
