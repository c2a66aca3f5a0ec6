// Plain HepMC files of many blocks, read whole and in slices.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "support/jobs.hpp"

namespace convoy::test::hepmc_blocks {

CONVOY_TABLE(CodeAndEnergy, (std::int32_t, pdg_id), (double, energy));

using Settings = std::vector<std::string>;

/// Events numbered from `first`, with up to `most` particles each. Half of those are final.
std::string listing(int version, int first, int events, int most) {
  const std::string name = version == 3 ? "Asciiv3" : "IO_GenEvent";
  std::string text = "HepMC::Version 3.02.05\nHepMC::" + name + "-START_EVENT_LISTING\n";
  Random random(first);
  for (int number = first; number < first + events; ++number) {
    const auto particles = random() % (most + 1);
    text += version == 3 ? fmt::format("E {} 1 {}{}\n", number, particles,
                                       number % 2 == 0 ? "" : " @ 0 0 1 2")
                         : fmt::format("E {} 0 -1 -1 -1 0 0 1 0 0 0 0\nV -1 0 0 0 0 0 0 {} 0\n",
                                       number, particles);
    for (std::uint64_t i = 1; i <= particles; ++i) {
      text +=
          fmt::format("P {}{} {} {} 2 3 {} 0.1 {}{}\n", i, version == 3 ? " 0" : "", random() % 999,
                      random.normal(), random.uniform(), 1 + i % 2, version == 3 ? "" : " 0 0 0 0");
    }
  }
  return text + "HepMC::" + name + "-END_EVENT_LISTING\n";
}

std::string withLineEnds(const std::string& text, const std::string& end) {
  return boost::replace_all_copy(text, "\n", end);
}

/// Puts `line` below the E line of an event, and returns its number in the file.
std::int64_t insertLine(std::string& text, int event, const std::string& line) {
  const std::size_t at = text.find('\n', text.find(fmt::format("\nE {} ", event)) + 1) + 1;
  text.insert(at, line + "\n");
  return 1 + std::ranges::count(text.substr(0, at), '\n');
}

// If an earlier test has loaded the test modules, a job that did not know them would take them for
// a helper that draws random numbers. Each slice would then read the slices before it.
TestJob jobFor(const std::string& file, const Settings& settings = {}) {
  TestJob job = makeJob("cpu", "source = {type = 'HepMCSource', files = ['" + file + "']}");
  for (const std::string& setting : settings) job.set(setting);
  return job;
}

/// All that a user gets from some jobs.
struct Result {
  void add(TestJob job) {
    const auto& kept = job.keep<Particles>("source");
    if (const std::string error = errorOf(job); error != "no error") {
      errors.push_back(error);
      return;
    }
    numbers.insert(numbers.end(), kept.numbers.begin(), kept.numbers.end());
    events.insert(events.end(), kept.begin(), kept.end());
    for (const std::string& warning : job.warnings()) {
      if (warning.find("footer") != std::string::npos) footerWarnings.push_back(warning);
    }
    for (const Report::Skipped& event : job.report().skipped)
      errors.push_back(fmt::format("{} {}", event.number, event.message));
  }
  bool operator==(const Result&) const = default;

  std::vector<std::int64_t> numbers;
  std::vector<std::vector<Particles::Row>> events;
  std::vector<std::string> footerWarnings, errors;
};

Result readWhole(const std::string& file, const Settings& settings = {}) {
  Result result;
  result.add(jobFor(file, settings));
  return result;
}

Result readSlices(const std::string& file, int slices, const Settings& settings = {}) {
  Result result;
  for (int slice = 0; slice < slices; ++slice) {
    TestJob job = jobFor(file, settings);
    job.set("job.part=0");
    job.set(fmt::format("job.slice={}/{}", slice, slices));
    result.add(std::move(job));
  }
  return result;
}

TEST(HepMCBlocks, APlainFileEqualsItsGzipFormForAnyBatchThreadsAndLineEnds) {
  const Folder folder;
  const std::string text = listing(3, 0, 300, 100) + listing(2, 300, 2, 20'000);
  folder.write("plain", text);
  folder.must("gzip -1 <plain >packed");
  const Result expected = readWhole(folder / "packed");
  ASSERT_EQ(expected.numbers.size(), 302U);
  for (const char* end : {"\n", "\r\n", "\r"}) {
    folder.write("plain", "\xEF\xBB\xBF" + withLineEnds(text, end));
    for (const Settings& settings : {Settings{"job.threads=1", "job.batch=7"},
                                     {"job.threads=2", "job.batch=1"},
                                     {"job.threads=8", "job.batch=100"}})
      EXPECT_TRUE(readWhole(folder / "plain", settings) == expected) << settings[0];
  }
}

TEST(HepMCBlocks, ALargeFileThatIsPackedInAnyWayIsUnpacked) {
  const Folder folder;
  const Result expected = readWhole(folder.write("plain", listing(3, 0, 400, 100)));
  for (const std::string pack :
       {"zstd", "(gzip -1 | gzip -1)", R"((printf 'P*M\030\0\0\0\0'; zstd))"}) {
    folder.must(pack + " <plain >packed");
    ASSERT_GT(fs::file_size(folder / "packed"), 256U << 10);
    EXPECT_TRUE(readWhole(folder / "packed") == expected) << pack;
  }
}

TEST(HepMCBlocks, DamagedEventsDeepInAFileFailAloneWithTheirTrueLines) {
  const Folder folder;
  std::string text = listing(3, 0, 400, 100);
  const std::int64_t first = insertLine(text, 250, "W abc");
  const std::int64_t second = insertLine(text, 390, "U TEV");
  const Settings settings{"job.on_error=skip", "job.threads=4", "job.batch=64"};
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string file = folder.write("bad", withLineEnds(text, end));
    const Result whole = readWhole(file, settings);
    EXPECT_EQ(whole.numbers.size(), 398U);
    EXPECT_THAT(whole.errors,
                ElementsAre(HasSubstr(fmt::format("250 {}:{}: the weight", file, first)),
                            HasSubstr(fmt::format("390 {}:{}: the unit", file, second))));
    EXPECT_TRUE(readSlices(file, 7, settings) == whole);
  }
}

TEST(HepMCBlocks, ALineMayReachTheLimitButNotPassIt) {
  const Folder folder;
  std::string text = listing(3, 0, 200, 100);
  const std::int64_t line = insertLine(text, 150, std::string(16 << 20, '#'));
  EXPECT_EQ(readWhole(folder.write("in", text)).numbers.size(), 200U);
  text.insert(text.find('#'), "#");
  EXPECT_THAT(readWhole(folder.write("in", text)).errors,
              ElementsAre(HasSubstr(fmt::format("in:{}: the line is longer than 16 MiB", line))));
}

TEST(HepMCBlocks, AFileThatShrinksWhileItIsReadIsAnError) {
  const Folder folder;
  const std::string file = folder.write("in", listing(3, 0, 1000, 100));
  TestJob job = jobFor(file, {"job.threads=1", "job.batch=1"});
  job.watch<Particles>("source", [&](const Event&, const auto&) { fs::resize_file(file, 1000); });
  EXPECT_THAT(errorOf(job), testing::ContainsRegex("in:[0-9]+: the file has become shorter"));
}

TEST(HepMCBlocks, AReaderOfSomeColumnsGetsThemByName) {
  const Folder folder;
  const Result all = readWhole(folder.write("in", listing(3, 0, 20, 30)));
  std::vector<std::vector<CodeAndEnergy::Row>> expected;
  for (const auto& event : all.events) {
    expected.emplace_back();
    for (const Particles::Row& row : event) expected.back().push_back({row.pdg_id, row.energy});
  }
  TestJob job = jobFor(folder / "in");
  const auto& some = job.keep<CodeAndEnergy>("source");
  job.run();
  EXPECT_TRUE(some == expected);
}

TEST(HepMCBlocks, AJobWithoutAReaderStillChecksTheEvents) {
  const Folder folder;
  std::string text = listing(3, 0, 5, 10);
  const std::int64_t line = insertLine(text, 3, "W abc");
  TestJob job = jobFor(folder.write("in", text));
  EXPECT_THAT(errorOf(job), HasSubstr(fmt::format("in:{}: the weight", line)));
}

TEST(HepMCBlocks, ABatchAboveTheMemoryBudgetGivesTheSameEvents) {
  const Folder folder;
  const std::string file = folder.write("in", listing(3, 0, 800, 200));
  TestJob job = jobFor(file, {"job.batch=800", "job.memory_budget=256KiB"});
  const auto& events = job.keep<Particles>("source");
  job.run();
  EXPECT_GT(job.report().reruns, 0);
  const Result expected = readWhole(file);
  EXPECT_EQ(events.numbers, expected.numbers);
  EXPECT_TRUE(events == expected.events);
}

TEST(HepMCSlices, EachEventOfJoinedListingsIsInExactlyOne) {
  const Folder folder;
  const std::string text =
      listing(3, 0, 150, 100) + listing(2, 150, 2, 12'000) + listing(3, 152, 50, 100);
  const Result expected = readWhole(folder.write("in", text));
  ASSERT_EQ(expected.numbers.size(), 202U);
  for (const int slices : {1, 2, 3, 23})
    EXPECT_TRUE(readSlices(folder / "in", slices) == expected) << slices;
}

TEST(HepMCSlices, AnEdgeCanBeAtAnyByteAndOnlyTheLastEventLacksItsFooter) {
  const Folder folder;
  const std::string mark = "\xEF\xBB\xBF";
  std::string text = mark + listing(3, 0, 2, 1) + mark + listing(2, 2, 2, 1);
  text.erase(text.rfind("HepMC::"));
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string file = folder.write("in", withLineEnds(text, end));
    const Result sliced =
        readSlices(file, static_cast<int>(fs::file_size(file)) + 9, {"job.threads=1"});
    EXPECT_THAT(sliced.numbers, ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(sliced.footerWarnings, ElementsAre(HasSubstr("after event 3")));
    EXPECT_TRUE(sliced == readWhole(file));
  }
}

TEST(HepMCSlices, ABannerIsPassedOverAndDamageIsMetByExactlyOne) {
  const Folder folder;
  const std::string first = listing(3, 0, 3, 1), second = listing(3, 10, 3, 1);
  const Settings settings{"job.on_error=skip", "job.threads=1"};
  const auto expectErrors = [&](const std::string& text, const auto& errors) {
    const std::string file = folder.write("in", text);
    EXPECT_THAT(readWhole(file, settings).errors, errors);
    for (const int slices : {2, 61}) EXPECT_THAT(readSlices(file, slices, settings).errors, errors);
  };
  expectErrors(first + "E = 13 TeV\nP Y T H I A\n" + second, ElementsAre());
  const std::string line = std::to_string(std::ranges::count(first, '\n') + 1);
  expectErrors(first + "P 1 0 11 1 2 3 4 0 1\n" + second,
               ElementsAre(HasSubstr("in:" + line + ": expected the E line")));
  expectErrors(first + boost::replace_first_copy(second, "E 11", "E x"),
               ElementsAre(HasSubstr("the event number must be")));
}

}  // namespace convoy::test::hepmc_blocks
