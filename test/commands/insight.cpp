/// The summary, the report, the trace, the graph and the comparison.
#include <boost/json.hpp>
#include <fmt/format.h>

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

CONVOY_TEST(Compare, TheShippedPipelinesAgreeWithTheCpu) {
  const Folder folder;
  for (const std::string config : {"jets", "dimuon", "pixels"}) {
    EXPECT_THAT(
        folder.must(fmt::format("convoy compare $CONFIG/{}.toml --device {}", config, device)),
        HasSubstr("All tables agree"));
  }
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST(Compare, NamesTheFirstEventAndModuleThatDiverge) {
  const Folder folder;
  folder.write(
      "job.toml",
      "source.type = 'PacedSource'\nmodules.steady.type = 'Noise'\nmodules.drift.type = 'Drift'");
  const std::string command = "convoy compare job.toml --plugins $MODULES --device cpu";
  const Outcome outcome = folder.run(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("first diverge in event 5"), HasSubstr("module 'drift'"),
                                 testing::ContainsRegex("drift.values.value .* 5\n"),
                                 testing::ContainsRegex("steady.values.value +0 +0 +0\n")));
  EXPECT_EQ(folder.run(command + " --absolute 1").status, 0);

  const std::string failing =
      command + " --on-error skip --set source.throw_in_produce=0 --max-events ";
  EXPECT_THAT(folder.must(failing + "2"), HasSubstr("1 events failed in both runs"));
  EXPECT_EQ(folder.run(failing + "1").status, 1);
}

}  // namespace convoy::test
