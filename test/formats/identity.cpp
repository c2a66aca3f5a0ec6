// Inputs in which several events have the same number.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test::identity {

/// Events with the numbers 0 to `cycle` - 1 over and over, as in generator files that were joined.
std::string hepmcOf(int events, int cycle) {
  std::string text = "HepMC::Asciiv3-START_EVENT_LISTING\n";
  for (int event = 0; event < events; ++event)
    text += fmt::format("E {} 0 1\nP 1 0 11 {} 2 3 4 0 1\n", event % cycle, event);
  return text + "HepMC::Asciiv3-END_EVENT_LISTING\n";
}

struct Inputs : Folder {
  Inputs() {
    write("a.hepmc", hepmcOf(40, 7));
    write("b.hepmc", hepmcOf(20, 20));
    write("copy.toml", R"(
        source.type = "HepMCSource"
        modules.h5 = {type = "Hdf5Writer", tables = ["source"], file = "out.h5"}
        modules.csv = {type = "CsvWriter", table = "source", file = "out.csv"})");
    must(R"(for f in a b; do
              convoy run copy.toml $f.hepmc && mv out.h5 $f.h5 && mv out.csv $f.csv
            done)");
  }

  /// The first random number of each event, with the flags of each shard in turn.
  std::vector<double> draws(const std::string& source,
                            const std::vector<std::string>& shards = {""}) const {
    write("draw.toml", "source = {" + source + R"(}
        modules.draw.type = "DrawUniform"
        modules.csv = {type = "CsvWriter", table = "draw", file = "draws.csv"})");
    std::vector<double> all;
    for (const std::string& flags : shards) {
      const Outcome outcome = run("convoy run draw.toml --plugins $MODULES " + flags);
      EXPECT_THAT(outcome.err, Not(HasSubstr("same random numbers")));
      EXPECT_EQ(outcome.status, 0) << outcome.err;
      for (const auto& row : numbersIn(read("draws.csv"))) all.push_back(row[1]);
    }
    return all;
  }
};

std::size_t distinct(const std::vector<double>& values) {
  return std::set(values.begin(), values.end()).size();
}

TEST(EventIdentity, EachEventHasItsOwnRandomNumbersHoweverTheJobIsRun) {
  const Inputs inputs;
  for (const char* source :
       {"type = 'HepMCSource', files = ['a.hepmc', 'b.hepmc']",
        "type = 'Hdf5Source', files = ['a.h5', 'b.h5']",
        "type = 'CsvSource', files = ['a.csv', 'b.csv'], table = 'Particles', event_per = 'row', "
        "event_column = 'event'"}) {
    SCOPED_TRACE(source);
    const std::vector<double> expected = inputs.draws(source);
    EXPECT_EQ(distinct(expected), 60U);
    EXPECT_EQ(inputs.draws(source, {"--threads 4 --batch 3"}), expected);
    EXPECT_EQ(inputs.draws(source, {"--shard 0/3", "--shard 1/3", "--shard 2/3"}), expected);
    EXPECT_EQ(inputs.draws(source, {"--resume --piece-events 9"}), expected);
    EXPECT_EQ(inputs.draws(source, {"--max-events 23", "--skip-events 23"}), expected);
  }
}

TEST(EventIdentity, WithUniqueNumbersTheNumberAloneDecides) {
  const Inputs inputs;
  EXPECT_EQ(inputs.draws("type = 'HepMCSource', files = ['b.hepmc']", {"--unique-numbers"}),
            inputs.draws("type = 'HepMCReplay', files = ['a.hepmc'], events = 20"));
  EXPECT_THAT(inputs
                  .run("convoy run draw.toml --plugins $MODULES --unique-numbers --set "
                       "\"source={type='HepMCSource', files=['a.hepmc', 'b.hepmc']}\"")
                  .err,
              HasSubstr("both get the same random numbers"));
}

TEST(EventIdentity, CsvFilesOfOneNameInTwoFoldersAreTwoEvents) {
  const Inputs inputs;
  inputs.must("mkdir x y; cp b.csv x/event1.csv; cp b.csv y/event1.csv");
  const std::string source =
      "type = 'CsvSource', files = ['x/event1.csv', 'y/event1.csv'], table = 'Particles', ";
  const std::vector<double> byFile = inputs.draws(source + "event_per = 'file'");
  EXPECT_EQ(distinct(byFile), 2U);
  EXPECT_EQ(inputs.draws(source + "event_per = 'file'", {"--shard 0/2", "--shard 1/2"}), byFile);
  inputs.must("sed -i s/,11$/,13/ y/event1.csv");
  EXPECT_EQ(distinct(inputs.draws(source + "event_column = 'event'")), 40U);
  EXPECT_EQ(distinct(inputs.draws(source + "event_per = 'row'")), 40U);
}

TEST(EventIdentity, ASourceThatDoesNotDistinguishItsEventsFailsAJobThatDraws) {
  TestJob job = makeJob("cpu", "modules.draw.type = 'DrawUniform'");
  job.feedHeaders({{1, 1}, {1, 2}, {2, 2}, {1, 2}, {1, 1}});
  job.watch<AnyTable>("draw", [](const Event&, const auto&) {});
  EXPECT_THAT(errorOf(job), HasSubstr("gives event 1 of run 2 twice"));
}

TEST(EventIdentity, CsvWhoseNumbersComeAgainIsNotReadAsOneEvent) {
  const Inputs inputs;
  const std::string command =
      "convoy run copy.toml --set source.type=CsvSource --set source.table=Particles --set "
      "source.event_column=event ";
  inputs.must("cp a.csv whole.csv; sed 's/,[^,]*$//' a.csv >without_series.csv");
  EXPECT_THAT(inputs.run(command + "whole.csv").err, HasSubstr("\n40 events in"));
  EXPECT_THAT(inputs.run(command + "without_series.csv").err,
              AllOf(HasSubstr("event 0 has rows earlier in the file"), Not(HasSubstr("sort"))));
}

}  // namespace convoy::test::identity
