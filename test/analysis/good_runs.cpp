#include "support/jobs.hpp"

namespace convoy::test::good_runs {

/// Its events have the runs 7, 8 and 9, each with the blocks 0 to 9, and are numbered 70 to 99.
struct Listed : Folder {
  Listed() {
    std::string rows = "event,run,block,px,py,pz,energy,pdg_id\n";
    for (int event = 70; event < 100; ++event)
      rows += std::to_string(event) + "," + std::to_string(event / 10) + "," +
              std::to_string(event % 10) + ",1,2,3,4,11\n";
    write("in.csv", rows);
    write("job.toml", R"(
        source = {type = "CsvSource", files = ["in.csv"], table = "Particles", event_column = "event", run_column = "run"}
        modules.good = {type = "GoodRuns", file = "good.json"}
        modules.out = {type = "CsvWriter", when = "good", table = "source", file = "-"})");
  }

  std::string passing(const std::string& list) const {
    write("good.json", list);
    return must(
        "convoy run job.toml --set source.block_column=block | tail -n +2 | cut -d, -f1 | xargs");
  }
  std::string refusal(const std::string& list,
                      const std::string& flags = "--set source.block_column=block") const {
    write("good.json", list);
    const Outcome outcome = run("convoy check job.toml " + flags);
    EXPECT_EQ(outcome.status, 2) << list;
    return outcome.err;
  }
};

TEST(GoodRuns, PassesTheListedBlocksWithBothEndsInAnyOrderOfRanges) {
  const Listed folder;
  EXPECT_EQ(folder.passing(R"({"7": [[2, 4.0], [9, 9]], "9": [[0, 0]], "12": [[0, 99]]})"),
            "72 73 74 79 90\n");
  EXPECT_EQ(
      folder.passing("\xEF\xBB\xBF{\r\n\"9\": [],\r\n\"8\": [[3, 4], [1, 7], [2, 2]],\r\n}\r\n"),
      "81 82 83 84 85 86 87\n");
}

TEST(GoodRuns, RefusesAListThatWouldLoseEvents) {
  const Listed folder;
  const std::map<std::string, std::string> refusals{
      {R"({"7": [[1, 2]], "7": [[5, 6]]})", "lists a run twice"},
      {R"({"7": [[1, 2]]} {"8": [[5, 6]]})", "not JSON of the form"},
      {R"({"7": [[1, 2])", "not JSON of the form"},
      {R"({"7": [1, 2]})", "run 7 needs a list of first and last blocks"},
      {R"({"7": [[4, 2]]})", "run 7 needs a list"},
      {R"({"7": [[1, 2.5]]})", "run 7 needs a list"},
      {R"({"run7": [[1, 2]]})", "'run7' is not the number of a run"},
      {"{}", "no event would pass"}};
  for (const auto& [list, message] : refusals)
    EXPECT_THAT(folder.refusal(list), HasSubstr(message));
  EXPECT_THAT(folder.refusal(R"({"7": [[0, 2]]})", ""),
              HasSubstr("the input has no luminosity block"));
}

}  // namespace convoy::test::good_runs
