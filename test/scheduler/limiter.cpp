#include "report/limiter.hpp"

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// "kind label"
std::string limiterOf(const Report& report) {
  const detail::Limiter limiter = detail::findLimiter(report);
  return limiter.kind + " " + limiter.label;
}

/// Of a job of ten seconds on two threads, in which all is quick but for what `slowDown` sets.
std::string limiterIf(const std::function<void(Report&)>& slowDown) {
  Report report;
  report.seconds = 10;
  report.threads = 2;
  for (const std::string label : {"source", "host", "upload", "kernel", "sink"}) {
    report.rows.push_back({.label = label, .type = "", .stats = {.hostSeconds = 0.1}});
    report.rows.back().transfer = label == "upload";
    report.rows.back().sink = label == "sink";
  }
  slowDown(report);
  return limiterOf(report);
}

}  // namespace

TEST(Limiter, IsWhatTookTheTime) {
  EXPECT_EQ(limiterIf([](Report& job) { job.readSeconds = 9; }), "source source");
  EXPECT_EQ(limiterIf([](Report& job) { job.rows[1].stats.hostSeconds = 18; }), "module host");
  EXPECT_EQ(limiterIf([](Report& job) { job.rows[1].stats.waitSeconds = 18; }), "module host");
  EXPECT_EQ(limiterIf([](Report& job) { job.rows[2].stats.deviceSeconds = 9; }), "transfers ");
  EXPECT_EQ(limiterIf([](Report& job) { job.rows[3].stats.deviceSeconds = 9; }), "module kernel");
  EXPECT_EQ(limiterIf([](Report& job) { job.rows[4].stats.serialSeconds = 9; }), "sink sink");
}

// A busy machine can only add to these times.
STREAM_TEST(Limiter, EachPauseIsChargedToWhatMadeIt) {
  TestJob job = makeJob(device, R"(
      job = {threads = 2, batch = 4}
      source = {type = "PacedSource", events = 20, seconds = 0.002}
      modules.host = {type = "PacedProducer", words = "source", seconds = 0.003}
      modules.kernel = {type = "Stalled", words = "host", seconds = 0.02}
      modules.sink = {type = "PacedSink", table = "kernel", seconds = 0.004})");
  job.run();
  EXPECT_GE(job.report().readSeconds, 20 * 0.002);
  EXPECT_GE(statsOf(job, "host").hostSeconds, 20 * 0.003);
  EXPECT_GE(statsOf(job, "kernel").deviceSeconds, 4 * 0.02);
  EXPECT_GE(statsOf(job, "sink").serialSeconds, 20 * 0.004);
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
