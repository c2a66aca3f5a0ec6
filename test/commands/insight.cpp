/// The summary, the report, the trace and the graph.
#include <boost/json.hpp>

#include "support/jobs.hpp"

namespace convoy::test {

STREAM_TEST(Insight, TheSummaryAndTheReportAccountForEachModule) {
  const Folder folder;
  const Outcome outcome = folder.run(
      "convoy run $CONFIG/jets.toml --batch 100 --report report.json --device " + device);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              AllOf(testing::ContainsRegex("\njets +100 +100 "), HasSubstr("100 events in"),
                    HasSubstr("limited by"), HasSubstr("wrote jets.csv")));

  const boost::json::value report = boost::json::parse(folder.read("report.json"));
  EXPECT_EQ(report.at_pointer("/events/read"), 100);
  EXPECT_EQ(report.at_pointer("/events/failed"), 0);
  EXPECT_EQ(report.at("device"), device.c_str());
  EXPECT_GT(report.at("seconds").as_double(), 0);
  EXPECT_EQ(report.at_pointer("/modules/jets/launches"), report.at("batches"));
  EXPECT_GT(report.at_pointer("/modules/jets/gpu_seconds").as_double(), 0);
  EXPECT_EQ(report.at_pointer("/modules/multijet/passed"),
            report.at_pointer("/modules/csv/events"));
  EXPECT_GT(report.at_pointer("/transfers/upload of source.particles/bytes_moved").as_int64(),
            56'000 * 36);
  EXPECT_GT(report.at_pointer("/peak_bytes/device").as_int64(), 0);
}

TEST(Insight, TheReportListsSkippedEvents) {
  const Folder folder;
  folder.write("job.toml", "source = {type = 'PacedSource', throw_in_produce = 4}");
  folder.must("convoy run job.toml --plugins $MODULES --on-error skip --report report.json");
  const boost::json::value report = boost::json::parse(folder.read("report.json"));
  EXPECT_EQ(report.at_pointer("/events/failed"), 1);
  EXPECT_EQ(report.at("skipped"),
            boost::json::parse(
                R"([{"event": 4, "position": 4, "module": "source", "message": "as asked"}])"));
}

TEST(Insight, ProgressIsABarOnATerminalLinesElsewhereAndNothingIfQuiet) {
  const Folder folder;
  folder.write("job.toml", "source = {type = 'PacedSource', events = 1000, seconds = 0.01}");
  const std::string command = "convoy run job.toml --plugins $MODULES --max-events ";
  EXPECT_THAT(folder.must("script -qec \"" + command + "60\" /dev/null"),
              testing::ContainsRegex("\r.*\\[#+ +\\] [0-9]+%, .* a second, .* left"));
  EXPECT_THAT(folder.run(command + "250").err,
              AllOf(testing::ContainsRegex("convoy: [0-9]+%, .* left\n"), Not(HasSubstr("\r"))));
  EXPECT_EQ(folder.run(command + "1 --quiet").err, "");
}

STREAM_TEST(Insight, TheTraceHasTracksForThreadsAndStreams) {
  const Folder folder;
  folder.must("convoy run $CONFIG/jets.toml --batch 10 --trace trace.json --device " + device);
  const boost::json::value trace = boost::json::parse(folder.read("trace.json"));
  std::set<std::string> tracks;
  std::int64_t onDevice = 0;
  for (const boost::json::value& entry : trace.at("traceEvents").as_array()) {
    if (entry.at("name") == "thread_name")
      tracks.emplace(entry.at_pointer("/args/name").as_string());
    if (entry.at("name") == "jets" && entry.at("pid") == 1)
      onDevice += entry.at_pointer("/args/events").as_int64();
  }
  EXPECT_THAT(tracks, AllOf(testing::Contains(testing::StartsWith("thread")),
                            testing::Contains("stream 0")));
  EXPECT_EQ(onDevice, 100);
}

TEST(Insight, TheGraphIsValidDotWithTheImpliedTransfers) {
  const Folder folder;
  EXPECT_THAT(folder.must("convoy graph $CONFIG/jets.toml | dot -Tplain"),
              AllOf(HasSubstr(" upload "), HasSubstr(" download "), HasSubstr("ClusterJets"),
                    HasSubstr("when")));
  EXPECT_THAT(folder.must("convoy graph $CONFIG/jets.toml --device cpu"), Not(HasSubstr("upload")));
}

TEST(Insight, EventsThatWereSoughtPastAreNoProgress) {
  TestJob job = makeJob("cpu", R"(
      job = {skip_events = 990, batch = 1, threads = 1}
      source = {type = "WordSource", events = 1000}
      modules.sink = {type = "PacedSink", table = "source", seconds = 0.03})");
  int calls = 0;
  job.onProgress([&](const Progress& progress) {
    ++calls;
    EXPECT_NEAR(progress.share.value_or(0), static_cast<double>(progress.events) / 10, 1e-9);
  });
  job.run();
  EXPECT_GT(calls, 0);
}

}  // namespace convoy::test
