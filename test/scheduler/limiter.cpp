#include "report/limiter.hpp"

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// "kind label"
std::string limiterOf(const Report& report) {
  const detail::Limiter limiter = detail::findLimiter(report);
  return limiter.kind + " " + limiter.label;
}

/// Of a job in which `setting` or `simulation` makes one thing slow. Its kernel has no block, since
/// under ThreadSanitizer the threads of one would be slower still.
std::string limiterWith(const std::string& device, const std::string& setting,
                        const detail::Simulation& simulation = {.stallChance = 0}) {
  TestJob job = makeJob(device, R"(
      job = {threads = 2, batch = 4}
      source = {type = "PacedSource", events = 60}
      modules.host = {type = "PacedProducer", words = "source"}
      modules.kernel = {type = "MultiplyAdd", words = "host"}
      modules.sink = {type = "PacedSink", table = "kernel"})");
  job.set(setting);
  addDevice(job, openDevice(device, simulation));
  job.run();
  return limiterOf(job.report());
}

}  // namespace

STREAM_TEST(Limiter, IsASlowSource) {
  EXPECT_EQ(limiterWith(device, "source.seconds=0.01"), "source source");
}
STREAM_TEST(Limiter, IsASlowHostModule) {
  EXPECT_EQ(limiterWith(device, "modules.host.seconds=0.02"), "module host");
}
STREAM_TEST(Limiter, IsASlowKernel) {
  EXPECT_EQ(limiterWith(device, "modules.kernel={type='Stalled', words='host', seconds=0.1}"),
            "module kernel");
}
STREAM_TEST(Limiter, IsASlowSink) {
  EXPECT_EQ(limiterWith(device, "modules.sink.seconds=0.01"), "sink sink");
}
TEST(Limiter, IsASlowBus) {
  EXPECT_EQ(limiterWith("simulated", "job.seed=0", {.secondsPerByte = 1e-3}), "transfers ");
}

// The times are those of chain_large on an H100, whose uploads queue for the bus.
TEST(Limiter, IsTheBusWhileWorkersHaveTimeToSpare) {
  Report report;
  report.seconds = 1.48;
  report.threads = 15;
  report.rows = {
      {.label = "source", .type = "", .stats = {.hostSeconds = 11.7}},
      {.label = "upload",
       .type = "",
       .transfer = true,
       .stats = {.hostSeconds = 0.3, .deviceSeconds = 22.9}},
      {.label = "steps", .type = "", .stats = {.hostSeconds = 0.4, .deviceSeconds = 1.2}},
      {.label = "download",
       .type = "",
       .transfer = true,
       .stats = {.hostSeconds = 1.7, .deviceSeconds = 1.1}}};
  EXPECT_EQ(limiterOf(report), "transfers ");
}

}  // namespace convoy::test
