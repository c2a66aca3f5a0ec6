// CSV files of many blocks, which the workers parse ahead, and columns that no module reads.
#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "support/jobs.hpp"

namespace convoy::test::csv_blocks {

CONVOY_TABLE(EnergyAndPy, (double, energy), (double, py));

using Settings = std::vector<std::string>;

/// A file's text and the events that it stands for, which have up to nine rows each.
struct Sample {
  /// In `pattern`, the arguments 0 to 2 are the event's number, and the whole parts of px and
  /// energy.
  void addEvents(int count, const std::string& pattern, double fraction = 0) {
    for (int i = 0; i < count; ++i) {
      const std::size_t number = events.size();
      auto& rows = events.emplace_back();
      for (auto left = 1 + random() % 9; left > 0; --left) {
        const auto px = static_cast<double>(random() % 99'999);
        const auto energy = static_cast<double>(random() % 99'999);
        text += fmt::format(fmt::runtime(pattern), number, px, energy);
        rows.push_back({px + fraction, 2, 3, energy, 11});
      }
    }
  }
  std::int64_t nextLine() const { return std::ranges::count(text, '\n') + 1; }

  std::string text = "event,px,py,pz,energy,pdg_id,note\n";
  std::vector<std::vector<Particles::Row>> events{};
  Random random{5};
};

constexpr const char* plainRow = "{0},{1},2,3,{2},11,a note that makes the file longer\n";
constexpr int eventsOfSomeBlocks = 2500;

TestJob jobFor(const std::string& file, const Settings& settings = {}) {
  TestJob job("cpu", "[source]\ntype = 'CsvSource'\ntable = 'Particles'\nfiles = ['" + file + "']");
  if (std::ranges::count(settings, "source.event_per=row") == 0)
    job.set("source.event_column=event");
  for (const std::string& setting : settings) job.set(setting);
  return job;
}

/// Calls `check` with jobs for the plain and the gzip form, on one thread and on several.
void forEachWayToRead(const std::string& text, const std::function<void(TestJob&)>& check) {
  const Folder folder;
  folder.write("in.csv", text);
  folder.must("mkdir gzip; gzip -1 <in.csv >gzip/in.csv");
  for (const std::string name : {"in.csv", "gzip/in.csv"}) {
    for (const Settings& settings : {Settings{"job.threads=1", "job.batch=64"},
                                     {"job.threads=2", "job.batch=7"},
                                     {"job.threads=8", "job.batch=3000"}}) {
      SCOPED_TRACE(name + " " + settings[0]);
      TestJob job = jobFor(folder / name, settings);
      check(job);
    }
  }
}

void expectEvents(const Sample& sample, const std::vector<std::string>& warnings = {}) {
  forEachWayToRead(sample.text, [&](TestJob& job) {
    const auto& events = job.keep<Particles>("source");
    ASSERT_EQ(errorOf(job), "no error");
    EXPECT_TRUE(events == sample.events);
    EXPECT_EQ(events.numbers.back(), std::ssize(events) - 1);
    ASSERT_EQ(job.warnings().size(), warnings.size());
    for (std::size_t i = 0; i < warnings.size(); ++i)
      EXPECT_THAT(job.warnings()[i], HasSubstr(warnings[i]));
  });
}

TEST(CsvBlocks, QuotesCanSpanTheEdgesOfBlocks) {
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, "{0},{1},2,3,{2},11,\"a\n7,1,2,3,4,5,b\n7,1,2,3,4,5,c\"\n");
  // Whole blocks inside this cell would pass for rows.
  Sample inner;
  inner.addEvents(2 * eventsOfSomeBlocks, plainRow);
  sample.text += fmt::format("{},1,2,3,4,11,\"{}\"\n", sample.events.size(), inner.text);
  sample.events.push_back({{1, 2, 3, 4, 11}});
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  expectEvents(sample);
}

TEST(CsvBlocks, AHeaderDeepInAFileHoldsFromThereOn) {
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  sample.text += "event,energy,py,pz,px,pdg_id,note\n";
  sample.addEvents(eventsOfSomeBlocks, "{0},{2},2,3,{1},11,a note that makes the file longer\n");
  expectEvents(sample);
}

TEST(CsvBlocks, ARowThatLooksLikeACommentDeepInAFileIsRefusedWithItsTrueLine) {
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  const std::int64_t line = sample.nextLine();
  sample.addEvents(eventsOfSomeBlocks, std::string("#{0},1,2,3,4,5,hidden\n") + plainRow);
  forEachWayToRead(sample.text, [&](TestJob& job) {
    EXPECT_THAT(errorOf(job),
                HasSubstr(fmt::format("in.csv:{}: the line has the cells of a row", line)));
  });
}

TEST(CsvBlocks, ALateFirstDecimalCommaHoldsForTheRestOfTheFile) {
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  sample.addEvents(1, "{0},\"{1},5\",2,3,{2},11,\n", 0.5);
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  sample.addEvents(1, "{0},\"{1},125\",2,3,{2},11,\n", 0.125);
  expectEvents(sample);
}

TEST(CsvBlocks, AnErrorDeepInAFileHasItsTrueLine) {
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  sample.addEvents(1, "{0},\"{1},5\",2,3,{2},11,\n");
  sample.addEvents(eventsOfSomeBlocks, plainRow);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"9999,1.5,2,3,4,5,\n", "column 2 (px): '1.5' has a point, but earlier cells have"},
      {"3,1,2,3,4,5,\"two\nlines\"\n", "column 'event': event 3 has rows earlier"},
      {"9999,1,2,3,4,5,\"open\n\n", "a quote is opened and never closed"}};
  for (const auto& [row, cause] : cases) {
    const std::string message = fmt::format("in.csv:{}: {}", sample.nextLine(), cause);
    forEachWayToRead(sample.text + row,
                     [&](TestJob& job) { EXPECT_THAT(errorOf(job), HasSubstr(message)); });
  }
}

TEST(CsvBlocks, EachFileHasItsOwnHeaderAndDecimalMark) {
  const Folder folder;
  Sample sample;
  sample.addEvents(eventsOfSomeBlocks, "{0},{1}.5,2,3,{2},11,a note to make it longer\n", 0.5);
  folder.write("1.csv", std::exchange(sample.text, "event,energy,py,pz,px,pdg_id,note\n"));
  sample.addEvents(eventsOfSomeBlocks, "{0},{2},2,3,{1},11,a note to make it longer\n");
  sample.addEvents(1, "{0},{2},2,3,\"{1},5\",11,\n", 0.5);
  folder.write("2.csv", sample.text);
  TestJob job = jobFor(folder / "*.csv", {"job.threads=4"});
  const auto& events = job.keep<Particles>("source");
  job.run();
  EXPECT_TRUE(events == sample.events);
}

TEST(CsvBlocks, AnEventInWhichAPipePausesKeepsAllItsRows) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["-"], table = "Particles", event_column = "event"}
      modules.out = {type = "CsvWriter", table = "source", file = "out.csv"})");
  folder.write("in.csv",
               "event,px,py,pz,energy,pdg_id\n1,1,0,0,0,0\n2,2,0,0,0,0\n2,3,0,0,0,0\n2,4,0,0,0,0\n"
               "3,5,0,0,0,0\n");
  folder.must("while read line; do echo $line; sleep 0.05; done <in.csv | convoy run job.toml");
  EXPECT_EQ(folder.read("out.csv"), folder.read("in.csv"));
}

TEST(CsvBlocks, ABatchAboveTheMemoryBudgetGivesTheSameEvents) {
  const Folder folder;
  Sample sample;
  sample.addEvents(8000, plainRow);
  TestJob job =
      jobFor(folder.write("in.csv", sample.text), {"job.batch=8000", "job.memory_budget=256KiB"});
  const auto& events = job.keep<Particles>("source");
  job.run();
  EXPECT_GT(job.report().reruns, 0);
  EXPECT_TRUE(events == sample.events);
  EXPECT_EQ(events.numbers.back(), 7999);
}

TEST(CsvColumns, OneThatNoModuleReadsIsNotConverted) {
  const Folder folder;
  const std::string file =
      folder.write("in.csv", "px,py,pz,energy,event\nn.a.,2,,4,7\n\"1,234\",\"6,5\",1.5,8,7\n");
  TestJob job = jobFor(file);
  const auto& events = job.keep<EnergyAndPy>("source");
  job.run();
  EXPECT_THAT(events.numbers, ElementsAre(7));
  EXPECT_THAT(events, ElementsAre(ElementsAre(EnergyAndPy::Row{4, 2}, EnergyAndPy::Row{8, 6.5})));

  TestJob withoutReaders = jobFor(file);
  EXPECT_THAT(errorOf(withoutReaders), HasSubstr("in.csv:2: column 1 (px): 'n.a.'"));
}

TEST(CsvColumns, OneThatNoModuleReadsMustStillBeInTheHeader) {
  const Folder folder;
  TestJob job = jobFor(folder.write("in.csv", "event,py,pz,energy\n1,2,3,4\n"));
  job.keep<EnergyAndPy>("source");
  EXPECT_THAT(errorOf(job), HasSubstr("has no column 'px'"));
}

TEST(CsvColumns, OneThatNoModuleReadsCanStillDecideTheDecimalMark) {
  const Folder folder;
  TestJob job = jobFor(folder.write("in.csv", "event\tpx\tpy\tpz\tenergy\n1\t0,5\t1,125\t3\t4\n"));
  const auto& events = job.keep<EnergyAndPy>("source");
  job.run();
  EXPECT_THAT(events, ElementsAre(ElementsAre(EnergyAndPy::Row{4, 1.125})));
}

CONVOY_TABLE(CodeAlone, (std::int32_t, pdg_id));

TEST(CsvColumns, ALaterHeaderIsNoRowEvenIfNoCellIsRead) {
  const Folder folder;
  const std::string part = "px,py,pz,energy\n1,2,3,4\n";
  TestJob job =
      jobFor(folder.write("in.csv", part + part + "n.a.,2,3,4\n"), {"source.event_per=row"});
  const auto& events = job.keep<CodeAlone>("source");
  job.run();
  EXPECT_THAT(events.numbers, ElementsAre(0, 1, 2));
}

}  // namespace convoy::test::csv_blocks
