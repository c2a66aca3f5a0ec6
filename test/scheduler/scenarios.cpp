/// What a CUDA programmer expects of streams, events and locks, shown through Convoy's API.
#include <cstring>
#include <fmt/format.h>
#include <future>

#include "support/gate.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

STREAM_TEST(Scenario, AConsumerOnASecondStreamFollowsItsProducer) {
  TestJob job = makeJob(device, R"(
      modules.producer = {type = "Stalled", words = "source", addend = 1}
      modules.first = {type = "KeepLow", words = "producer"}
      modules.second = {type = "MultiplyAdd", words = "producer", addend = 2})");
  Spy& spy = addSpy(job, device);
  const Gate gate(spy);
  gate.guard(job, "producer");
  const WordEvents input = randomWords(1, 100, 100);
  job.feed<Words>("words", input);
  job.keep<Words>("first");
  const WordEvents& produced = job.keep<Words>("producer");
  const WordEvents& consumed = job.keep<Words>("second");
  job.run();

  const auto endOfSecond = spy.makeGuard(false);
  detail::Guard* product = nullptr;
  detail::Stream* producersStream = nullptr;
  bool consumerSeen = false;
  spy.before = [&](const Spy::Call& call) {
    if (call.what == "stall") producersStream = call.stream;
    if (call.what != "wait" || consumerSeen) return;
    product = call.guard;
    call.stream->record(*endOfSecond);
    EXPECT_NE(call.stream, producersStream);
    EXPECT_TRUE(eventually([&] { return endOfSecond->ready(); })) << "the second stream is idle";
    EXPECT_FALSE(product->ready()) << "the product is not available";
  };
  spy.after = [&](const Spy::Call& call) {
    if (call.what != "stepWord") return;
    call.stream->record(*endOfSecond);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_FALSE(endOfSecond->ready())
        << "the second stream is busy, and its product is not available";
    consumerSeen = true;
    gate.open();
  };
  gate.close();
  job.run();

  ASSERT_TRUE(consumerSeen);
  EXPECT_TRUE(product->ready());
  EXPECT_TRUE(endOfSecond->ready());
  EXPECT_EQ(produced, stepped(input, {1}));
  EXPECT_EQ(consumed, stepped(input, {1, 2}));
}

STREAM_TEST(Scenario, TwoStreamsAtOnceSumTo10And54) {
  TestJob job = makeJob(device, R"(
      modules.low = {type = "AddConstant", words = "source.low", constant = 1}
      modules.high = {type = "AddConstant", words = "source.high", constant = 2}
      modules.sums = {type = "ReportSums", tables = ["low", "high"]}
      source.type = "TwoRanges")");
  const Spy& spy = addSpy(job, device);
  job.run();

  EXPECT_THAT(job.warnings(), ElementsAre("sums: 10", "sums: 54"));
  std::map<const detail::Stream*, std::vector<std::string>> streams;
  for (const Spy::Call& call : spy.calls) streams[call.stream].push_back(call.what);
  ASSERT_EQ(streams.size(), 2U);
  for (const auto& [stream, calls] : streams)
    EXPECT_THAT(calls, ElementsAre("upload", "upload", "addConstant", "download"));
}

STREAM_TEST(Scenario, AThreadForEachDeviceTimesATranspose) {
  constexpr std::size_t side = 1024;
  const WordEvents matrix = randomWords(1, side * side, side * side);
  WordEvents expected = matrix;
  for (std::size_t i = 0; i < side * side; ++i)
    expected[0][i % side * side + i / side] = matrix[0][i];

  const auto twoRounds = [&](int ordinal) {
    TestJob job = makeJob(device, "modules.transpose = {type = 'Transpose', matrix = 'source'}");
    job.set(fmt::format("job.devices=[{}]", ordinal));
    job.feed<Words>("matrix", matrix);
    const WordEvents& output = job.keep<Words>("transpose");
    for (int round = 0; round < 2; ++round) {
      job.run();
      EXPECT_TRUE(output == expected);
      for (const char* step :
           {"upload of source.matrix", "transpose", "download of transpose.matrix"}) {
        EXPECT_GT(statsOf(job, step).deviceSeconds, 0) << step;
      }
    }
  };
  detail::Registry registry;
  registry.loadDefaults({});
  const int devices = device == "cuda" ? registry.device("cuda")->count() : 3;
  std::vector<std::future<void>> threads(std::max(devices, 3));
  for (int i = 0; i < std::ssize(threads); ++i)
    threads[i] = std::async(std::launch::async, twoRounds, i % devices);
  for (auto& thread : threads) thread.get();
}

STREAM_TEST(Scenario, EnqueueingReturnsWhileTheHostResultIsUntouched) {
  TestJob job = makeJob(device, R"(
      modules.a = {type = "Stalled", words = "source.a", addend = 1}
      modules.b = {type = "Stalled", words = "source.b", addend = 2})");
  Spy& spy = addSpy(job, device);
  const Gate gate(spy);
  const WordEvents input = randomWords(1, 4096, 4096);
  for (const char* label : {"a", "b"}) {
    gate.guard(job, label);
    job.feed<Words>(label, input);
  }
  const WordEvents& a = job.keep<Words>("a");
  const WordEvents& b = job.keep<Words>("b");
  job.run();

  std::vector<Spy::Call> downloads;
  spy.before = [](const Spy::Call& call) {
    if (call.what == "download") std::memset(call.target, 7, call.bytes);
  };
  spy.after = [&](const Spy::Call& call) {
    if (call.what == "download") downloads.push_back(call);
    if (downloads.size() < 2) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    for (const Spy::Call& download : downloads) {
      EXPECT_EQ(std::string(static_cast<const char*>(download.target), download.bytes),
                std::string(download.bytes, 7));
    }
    gate.open();
  };
  gate.close();
  job.run();

  ASSERT_EQ(downloads.size(), 2U);
  EXPECT_NE(downloads[0].stream, downloads[1].stream);
  EXPECT_EQ(a, stepped(input, {1}));
  EXPECT_EQ(b, stepped(input, {2}));
}

CONVOY_TEST(Scenario, EveryBlockAddsOneUnderTheLock) {
  for (const std::string form : {"plain", "try", "defer", "adopt"}) {
    TestJob job =
        makeJob(device, "job.threads = 2\nmodules.count = {type = 'CountUnderLock', form = '" +
                            form + "'}");
    job.feedHeaders({{}});
    const WordEvents& count = job.keep<Words>("count");
    job.run();
    EXPECT_EQ(count, WordEvents{{{262'144}}}) << form;
  }
}

TEST(Streams, AJobGoesOnWhileTheLegacyStreamIsStalled_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job =
      makeJob("cuda", "job.batch = 16\nmodules.hold.type = 'HoldLegacyStream'\n" + chainOf(3));
  const Gate gate(addDevice(job, openDevice("cuda")).backend());
  job.set(fmt::format("modules.hold.gate={}", gate.address()));
  const WordEvents input = randomWords(500, 100, 100);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step3");
  job.run();
  gate.close();
  job.run();
  gate.open();

  EXPECT_EQ(output, stepped(input, {1, 2, 3}));
  EXPECT_THAT(job.warnings(), ElementsAre("hold: still held"));
}

}  // namespace convoy::test
