#include <ranges>

#include "analysis/expression_jobs.hpp"
#include "support/samples.hpp"

namespace convoy::test {

CONVOY_TEST(Select, SortsStablyWithNanLastAndKeepsTheFirstRows) {
  const auto order = [&](const std::string& keys) {
    TestJob job = jobOnMixedRows(device, "s = {type = 'Select', table = 'source', " + keys + "}");
    const auto& rows = job.keep<Mixed>("s");
    job.run();
    std::vector<double> wide;
    for (const Mixed::Row& row : rows.at(0)) wide.push_back(row.wide);
    EXPECT_TRUE(rows.at(1).empty());
    return wide;
  };
  EXPECT_THAT(order("sort_by = 'narrow'"), ElementsAre(4, 1.5, -2));
  EXPECT_THAT(order("sort_by = 'narrow', ascending = true"), ElementsAre(1.5, 4, -2));
  EXPECT_THAT(order("sort_by = 'count', first = 2"), ElementsAre(-2, 4));
  EXPECT_THAT(order("where = 'flag', sort_by = '6 / tiny'"), ElementsAre(4, 1.5));
  EXPECT_THAT(order("first = 1"), ElementsAre(1.5));
}

CONVOY_TEST(Select, ChainsOnLargeEventsForAnyBatchAndWithLittleMemory) {
  WordEvents words = randomWords(60, 0, 700);
  words[9] = randomWords(1, 30'000, 30'000)[0];
  WordEvents expected = words;
  for (auto& rows : expected) {
    std::erase_if(rows, [](const Words::Row& row) { return row.word % 3 == 0; });
    std::ranges::stable_sort(rows, std::greater(),
                             [](const Words::Row& row) { return row.word % 100; });
  }
  std::erase_if(expected, [](const auto& rows) { return rows.size() % 2 == 1; });
  expected = stepped(expected, {1});
  for (const char* setting :
       {"job.batch=1", "job.batch=7", "job.memory_budget=4MiB", "job.debug=true"}) {
    TestJob job = jobOfModules(device, R"(
        some = {type = "Select", table = "source", where = "word % 3 != 0"}
        even = {type = "Cut", where = "count(some) % 2 == 0"}
        keyed = {type = "Define", when = "even", table = "some", columns = {key = "word % 100"}}
        sorted = {type = "Select", table = "keyed", sort_by = "key"}
        step = {type = "MultiplyAdd", words = "sorted", addend = 1})");
    job.set(setting);
    job.feed<Words>("words", words);
    const WordEvents& output = job.keep<Words>("step");
    job.run();
    EXPECT_TRUE(output == expected) << setting;
  }
}

CONVOY_TEST(Select, ALargeFirstBatchTakesMemoryInProportionToItsRows) {
  TestJob job = jobOfModules(device, R"(
      some = {type = "Select", table = "source", where = "word % 2 == 0"}
      any = {type = "Cut", where = 'any(some.word > 5)'})");
  job.set("job.batch=4096");
  job.feed<Words>("words", randomWords(4096, 2, 2));
  job.run();
  const Report& report = job.report();
  // Each of the two streams begins by expecting a kilobyte of arguments an event, on both sides.
  EXPECT_LT(report.peakHostBytes + report.peakPinnedBytes + report.peakDeviceBytes, 4096 * 6000);
}

TEST(Define, KeepsTheWrittenOrderAndTheTypesOfStoredValues) {
  const Folder folder;
  TestJob job = jobOnMixedRows("cpu", R"toml(
      d = {type = "Define", columns = {z = "count(source)", a = "z > 0", m = "a ? source.narrow[0] : max(source.narrow)", one = 1}}
      out = {type = "CsvWriter", table = "d", file = "out.csv"})toml");
  job.set("job.output_dir=" + folder / "");
  job.set("modules.d.columns.b=z / 2.");
  job.set("modules.d.columns.a=z > 1");
  job.run();
  EXPECT_EQ(folder.read("out.csv"),
            "event,z,a,m,one,b,weight\n9007199254740993,3,1,0.7,1,1.5,0.5\n2,0,0,-inf,1,0,1\n");
}

TEST(Define, ATableOfOneRowIsStillOneAfterHdf5) {
  const Folder folder;
  TestJob writer =
      jobOnMixedRows("cpu",
                     "sums = {type = 'Define', columns = {n = 'count(source)'}}\nout = "
                     "{type = 'Hdf5Writer', tables = ['sums'], file = '" +
                         folder / "in.h5" + "'}");
  writer.run();
  TestJob job("cpu", "source = {type = 'Hdf5Source', files = ['" + folder / "in.h5" +
                         "']}\nmodules.d = {type = 'Define', columns = {value = 'source.sums.n'}}");
  const auto& values = job.keep<Wholes>("d");
  job.run();
  EXPECT_THAT(values, ElementsAre(ElementsAre(Wholes::Row{3}), ElementsAre(Wholes::Row{0})));
}

TEST(Define, OnlyTheColumnsInUseAreReadThroughAChain) {
  TestJob job = makeJob("cpu", R"(
      source = {type = "WideSource", events = 4, columns = 50}
      modules.some = {type = "Select", table = "source", where = "c7 > 9"}
      modules.more = {type = "Define", table = "some", columns = {value = "c1 + 0"}})");
  const auto& values = job.keep<Wholes>("more");
  job.run();
  EXPECT_EQ(values.at(3), std::vector<Wholes::Row>(3, {4}));
  EXPECT_THAT(job.warnings(), ElementsAre("source: 2 columns are in use"));
}

STREAM_TEST(Expressions, OnTablesOfTheHostMoveNothingToTheDevice) {
  const Folder folder;
  TestJob job = makeJob(device, R"([modules]
      some = {type = "Select", table = "source", where = "word % 2 == 0"}
      many = {type = "Cut", where = "count(some) > 2"}
      half = {type = "Define", when = "many", table = "some", columns = {value = "word / 2."}}
      h = {type = "Histogram", table = "half", column = "value", min = 0, max = 5e9, bins = 1, file = "h.csv"})");
  job.set("job.output_dir=" + folder / "");
  job.feed<Words>("words", randomWords(100, 0, 9));
  job.run();
  EXPECT_GT(statsOf(job, "h").seen, 0);
  for (const Report::Row& row : job.report().rows)
    EXPECT_EQ(row.stats.launches + row.stats.bytes, 0) << row.label;
  EXPECT_EQ(job.report().peakDeviceBytes, 0);
}

CONVOY_TEST(Define, ReplacesAColumnForLaterColumnsAndModules) {
  TestJob job = jobOnMixedRows(device, R"toml(
      d = {type = "Define", table = "source", columns = {narrow = "2 * narrow", wide = "wide + source.narrow[0] - narrow[0]", count = "-count"}}
      high = {type = "Select", table = "d", where = "narrow > 1.3"})toml");
  const auto& rows = job.keep<Mixed>("high");
  job.run();
  const double shift = static_cast<double>(0.7F) - static_cast<double>(1.4F);
  EXPECT_THAT(rows.at(0), ElementsAre(Mixed::Row{true, -7, 2, -10, UINT64_MAX, 1.4F, 1.5 + shift},
                                      Mixed::Row{true, 3, 1, -20, 0, 6, 4 + shift}));
}

TEST(Define, AReplacedColumnStaysRealAndAnInnerTotalNeverTakesTheWrongRow) {
  const BinningFolder folder(
      "", R"(d = {type = "Define", table = "source", columns = {px = "1", py = "px / 2"}}
      out = {type = "CsvWriter", table = "d", file = "-"})");
  folder.write("in", toyHepMC({{0, "1", {10, 20}}}));
  const std::string command = "convoy run h.toml in ";
  EXPECT_THAT(folder.must(command), HasSubstr("\n0,1,0.5,"));
  const std::string rank = "count(source.energy > energy)";
  EXPECT_THAT(folder.must(command + "--set 'modules.d.columns.py=" + rank + "'"),
              HasSubstr("\n0,1,1,"));
  EXPECT_THAT(folder.refusal(command + "--set 'modules.d.columns.py=sum(energy * " + rank + ")'"),
              HasSubstr("cannot see the outer row"));
}

TEST(Define, DoesNotReadAColumnThatItOnlyReplaces) {
  TestJob job = makeJob("cpu", R"(
      source = {type = "WideSource", events = 4, columns = 50}
      modules.d = {type = "Define", table = "source", columns = {c1 = "c3"}}
      modules.e = {type = "Define", table = "d", columns = {value = "c1"}})");
  const auto& values = job.keep<Wholes>("e");
  job.run();
  EXPECT_EQ(values.at(3), std::vector<Wholes::Row>(3, {6}));
  EXPECT_THAT(job.warnings(), ElementsAre("source: 1 columns are in use"));
}

}  // namespace convoy::test
