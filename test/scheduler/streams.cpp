#include <fmt/format.h>

#include "support/capture.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

constexpr const char* diamond = R"(
    [modules]
    top = {type = "Stalled", words = "source", addend = 1}
    left = {type = "Stalled", words = "top", addend = 2}
    right = {type = "Stalled", words = "top", addend = 3, seconds = 3e-3}
    sum = {type = "AddPair", a = "left", b = "right"})";

WordEvents diamondOf(const WordEvents& input) {
  WordEvents sum = stepped(input, {1, 2});
  const WordEvents right = stepped(input, {1, 3});
  for (std::size_t event = 0; event < sum.size(); ++event) {
    for (std::size_t i = 0; i < sum[event].size(); ++i) sum[event][i].word += right[event][i].word;
  }
  return sum;
}

}  // namespace

STREAM_TEST(Streams, ADiamondUsesTwoStreamsAndWaitsOnTheDevice) {
  TestJob job = makeJob(device, diamond);
  job.set("job.batch=8");
  const Spy& spy = addSpy(job, device);
  const WordEvents input = randomWords(8, 1, 100);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, diamondOf(input));
  std::set<const detail::Stream*> streams;
  for (const Spy::Call& call : spy.calls) streams.insert(call.stream);
  EXPECT_EQ(streams.size(), 2U);
  EXPECT_EQ(spy.count("wait"), 2);
  EXPECT_EQ(spy.count("download"), 1);
}

TEST(Streams, TheSimulatedDeviceCatchesARemovedWait) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "this test makes a race";
#endif
  TestJob job = makeJob("simulated", diamond);
  job.set("modules.top.seconds=0.1");
  addSpy(job, "simulated").dropWaits = true;
  const WordEvents input = randomWords(4, 1, 100);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_NE(output, diamondOf(input));
}

STREAM_TEST(Streams, AProductOutlivesTwoStalledReadersWhileLaterBatchesAllocate) {
  TestJob job = makeJob(device, diamond);
  job.set("job={batch=2, threads=4, device='" + device + "'}");
  const WordEvents input = randomWords(120, 900, 1000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, diamondOf(input));
}

STREAM_TEST(Streams, AnUploadKeepsTheValuesThatItsBufferHadAtTheCall) {
  TestJob job = makeJob(device, "modules.m = {type = 'UploadTemporary', words = 'source'}");
  const WordEvents input = randomWords(40, 0, 5000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("m");
  job.run();

  EXPECT_EQ(output, input);
}

namespace {

struct RejectAll : Filter {
  bool accept(const Event& /*event*/) const { return false; }
};
CONVOY_MODULE(RejectAll, "Passes nothing");

}  // namespace

STREAM_TEST(Streams, ABatchEndsOnlyAfterKernelsWhoseProductsNobodyReads) {
  for (const char* when : {"", ", when = 'none'"}) {
    TestJob job = makeJob(device, fmt::format(R"(
        modules.slow = {{type = "Stalled", words = "source", seconds = 0.1}}
        modules.none = {{type = "RejectAll"}}
        modules.sink = {{type = "PacedSink", table = "slow"{}}})",
                                              when));
    Spy& spy = addSpy(job, device);
    const auto behind = spy.makeGuard(false);
    spy.after = [&](const Spy::Call& call) { call.stream->record(*behind); };
    job.feed<Words>("words", randomWords(1, 10, 10));
    job.run();

    EXPECT_EQ(spy.count("stepLate"), 2);
    EXPECT_TRUE(behind->ready());
  }
}

CONVOY_TEST(Streams, HugeAndEmptyEventsInTurnLeaveNoStaleCounts) {
  TestJob job = makeJob(device, R"(
      job.batch = 1
      modules.low = {type = "KeepLow", words = "source"}
      modules.next = {type = "MultiplyAdd", words = "low", addend = 0}
      modules.lower = {type = "KeepLow", words = "next"})");
  WordEvents input(60);
  for (std::size_t event = 0; event < input.size(); event += 2) input[event].resize(20'000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("lower");
  for (const char* debug : {"job.debug=false", "job.debug=true"}) {
    job.set(debug);
    job.run();
    EXPECT_EQ(output, input);
  }
}

TEST(Streams, OneThatAModuleCanSeeHasNoOtherUser) {
  detail::PooledDevice device(openDevice("simulated"));
  std::vector<detail::PooledDevice::StreamLease> leases;
  std::multiset<const detail::Stream*> all;
  for (std::size_t i = 0; i < 6 * detail::PooledDevice::sharedStreams; ++i)
    all.insert(leases.emplace_back(device.leaseStream(i % 2 == 0)).get());

  for (std::size_t i = 0; i < leases.size(); i += 2) EXPECT_EQ(all.count(leases[i].get()), 1U);
  EXPECT_GT(all.count(leases.back().get()), 1U);
}

TEST(Streams, AWorkspaceForEachStreamIsSafeAt48Threads_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = makeJob("cuda", R"(
      job = {batch = 1, threads = 48}
      modules.m = {type = "WorkspaceForEachStream", words = "source"})");
  const WordEvents input = randomWords(2000, 1, 1);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("m");
  job.run();

  EXPECT_TRUE(output == stepped(input, {1}));
}

STREAM_TEST(PooledDevices, PoolsAndGuardsStayWithTheirDevice) {
  TestJob job = makeJob(device, diamond);
  job.set("job.batch=2");
  job.set(device == "cuda" ? "job.devices=[0, 0]" : "job.devices=[0, 1, 2]");
  const WordEvents input = randomWords(60, 0, 2000);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("sum");
  job.run();

  EXPECT_EQ(output, diamondOf(input));
  EXPECT_GT(job.report().cards.size(), 1U);
  for (const auto& device : job.report().cards) EXPECT_GT(device.events, 0);
}

TEST(PooledDevices, ASlowerGpuGetsLess) {
  TestJob job = makeJob("simulated", "job.batch = 1\n" + chainOf(1));
  addDevice(job, openDevice("simulated", {.launchSeconds = 0.1}));
  addDevice(job, openDevice("simulated", {.stallChance = 0}));
  const WordEvents input = randomWords(400, 1, 10);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step1");
  job.run();

  EXPECT_EQ(output, stepped(input, {1}));
  const auto& devices = job.report().cards;
  EXPECT_LT(2 * devices[0].events, devices[1].events);
}

TEST(Streams, AUsersGraphCaptureInGlobalModeAndAJobLeaveEachOtherAlone_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const WordEvents input = randomWords(300, 0, 2000);
  for (const std::string debug : {"false", "true"}) {
    TestJob job = makeJob("cuda", "job.debug = " + debug + "\n" + chainOf(3));
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("step3");
    EXPECT_TRUE(duringGlobalCapture([&] { EXPECT_EQ(errorOf(job), "no error"); }));
    EXPECT_TRUE(output == stepped(input, {1, 2, 3}));
  }
}

}  // namespace convoy::test
