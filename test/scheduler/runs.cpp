/// What sinks learn of runs and luminosity blocks.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {

struct Diarist : Sink {
  Input<Words> input{this, "words", "Any words"};
  std::string diary;

  void beginRun(RunAndBlock first) { diary += fmt::format("run{}(", first.run); }
  void beginBlock(RunAndBlock block) { diary += fmt::format("{}[", block.block); }
  void write(const Event& event) { diary += static_cast<char>('a' + event.number()); }
  void endBlock(RunAndBlock /*block*/) { diary += "]"; }
  void endRun(RunAndBlock last) { diary += fmt::format("){} ", last.run); }
  void endJob() override { warn(diary); }
};
CONVOY_MODULE(Diarist, "Notes each call");

namespace {

/// Events of run, block and words, with a block that has only rejected events, one that has only a
/// failed event, and a run that comes twice.
constexpr const char* eventsInBlocks =
    "event,run,block,word\n0,7,1,1\n1,7,1,2\n1,7,1,3\n2,7,2,5\n3,7,3,11\n4,8,3,13\n5,8,3,10\n"
    "6,8,4,6\n7,7,1,8\n";
constexpr const char* sourceOfBlocks = R"(
    job.on_error = "skip"
    source = {type = "CsvSource", files = ["in.csv"], table = "Words", event_column = "event", run_column = "run", block_column = "block"}
    modules.sound = {type = "FailMultiples", words = "source", of = 11}
    modules.some = {type = "NoWordIsMultiple", words = "sound", of = 5}
    modules.kept = {type = "FailMultiples", words = "sound", of = 1000, when = "some"}
    )";

}  // namespace

CONVOY_TEST(Runs, SinksAndReducersLearnOfEachBoundaryAtAnyBatchSize) {
  const Folder folder;
  for (const int batch : {1, 3, 100}) {
    TestJob job = makeJob(device, std::string(sourceOfBlocks) + R"(
        modules.diary = {type = "Diarist", words = "kept"}
        modules.sums = {type = "SumEachRun", words = "kept"})");
    job.set("source.files=" + folder.write("in.csv", eventsInBlocks));
    job.set(fmt::format("job.batch={}", batch));
    job.run();
    EXPECT_THAT(job.warnings(),
                testing::UnorderedElementsAre(
                    HasSubstr("failed on event 3"), "sums: 7 has 6", "sums: 8 has 19",
                    "sums: 7 has 8", "diary: run7(1[ab]2[])7 run8(3[e]4[g])8 run7(1[h])7 "))
        << batch;
  }
}

TEST(Runs, TheSummaryIsTheSameFromAStoredFileFromPiecesAndFromShards) {
  const Folder folder;
  folder.write("in.csv", eventsInBlocks);
  folder.write("store.toml", std::string(sourceOfBlocks) + R"(
      modules.store = {type = "Hdf5Writer", tables = ["sound"], file = "stored.h5"})");
  folder.write("count.toml", R"(
      source = {type = "Hdf5Source", files = ["stored.h5"]}
      [modules]
      late = {type = "Cut", where = "event.luminosityBlock >= 2"}
      big = {type = "Select", table = "source", where = "word > 5", when = "late"}
      copy = {type = "Hdf5Writer", tables = ["source"], file = "copy.h5"}
      runs = {type = "RunSummary", tables = ["source", "big"], file = "runs.csv"}
      blocks = {type = "RunSummary", per = "block", when = "late", file = "blocks.csv"})");
  const std::string
      runs = "run,events,source_events,source_rows,big_events,big_rows\n7,4,4,5,1,0\n8,3,3,3,3,3\n",
      blocks = "run,block,events\n7,1,0\n7,2,1\n8,3,2\n8,4,1\n";
  folder.must("convoy run store.toml --plugins $MODULES --device cpu");
  for (const char* command :
       {"convoy run count.toml", "convoy run count.toml --resume --set job.piece_events=2",
        "mv copy.h5 stored.h5 && for i in 0 1 2; do convoy run count.toml --shard $i/3 "
        "--output-dir s$i; done && "
        "convoy merge runs.csv s?/runs*.csv && convoy merge blocks.csv s?/blocks*.csv"}) {
    folder.must(std::string("rm -f runs.csv blocks.csv; ") + command);
    EXPECT_EQ(folder.read("runs.csv"), runs) << command;
    EXPECT_EQ(folder.read("blocks.csv"), blocks) << command;
  }
  folder.write("cut.csv", runs.substr(0, runs.size() - 3));
  EXPECT_THAT(folder.run("convoy merge all.csv runs.csv cut.csv").err,
              HasSubstr("cut.csv:3: this is no whole line"));
}

}  // namespace convoy::test
