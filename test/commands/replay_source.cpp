#include "support/jobs.hpp"

namespace convoy::test {

TEST(ReplaySource, RepeatsTheEventsOfAnotherSourceAtAnyBatchSizeAndInPieces) {
  const Folder folder;
  folder.write("in.csv", "event,run,word\n5,1,10\n5,1,11\n6,2,20\n7,2,30\n");
  folder.write("job.toml", R"(
      job.report = "report.json"
      source = {type = "CsvSource", files = ["in.csv"], table = "Words", event_column = "event", run_column = "run"}
      modules.out = {type = "CsvWriter", table = "source.words", file = "out.csv"}
      modules.runs = {type = "RunSummary", file = "runs.csv"})");
  const std::string replay =
      "convoy run job.toml --set 'source={type=\"ReplaySource\", config=\"job.toml\", events=5, "
      "distinct_events=2}' ";
  for (const char* flags : {"", "--batch 1", "--batch 3", "--resume --set job.piece_events=3"}) {
    folder.must(replay + flags);
    EXPECT_EQ(folder.read("out.csv"),
              "event,word\n0,10\n0,11\n1,20\n2,10\n2,11\n3,20\n4,10\n4,11\n")
        << flags;
    EXPECT_EQ(folder.read("runs.csv"), "run,events\n1,3\n2,2\n") << flags;
  }
  folder.write("in.csv", "event,run,word\n");
  EXPECT_THAT(folder.run(replay).err, HasSubstr("the source of job.toml has no events"));
  folder.write("loop.toml", "source = {type = 'ReplaySource', config = 'loop.toml', events = 1}");
  EXPECT_THAT(folder.run("convoy check loop.toml").err,
              HasSubstr("source.config: must name a config whose source is of another type"));
}

}  // namespace convoy::test
