#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(BatchProducers, MixWithPerEventOnesOnBothSidesForAnyBatchSize) {
  const WordEvents input = randomWords(90, 0, 700);
  for (const std::string batch : {"1", "7", "auto"}) {
    TestJob job = makeJob(device, R"(
        [modules]
        a = {type = "BatchMultiplyAdd", words = "source", addend = 1}
        b = {type = "MultiplyAdd", words = "a", addend = 2}
        c = {type = "BatchMultiplyAdd", words = "b", addend = 3}
        d = {type = "HostBatchMultiplyAdd", words = "c", addend = 4}
        e = {type = "HostMultiplyAdd", words = "d", addend = 5}
        f = {type = "HostBatchMultiplyAdd", words = "e", addend = 6}
        g = {type = "MultiplyAdd", words = "f", addend = 7})");
    job.set("job.batch=" + batch);
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("g");
    job.run();

    EXPECT_EQ(output, stepped(input, {1, 2, 3, 4, 5, 6, 7})) << batch;
  }
}

CONVOY_TEST(BatchProducers, GetOnlyTheRowsInUseOfTheEventsThatPassed) {
  TestJob job = makeJob(device, R"(
      [modules]
      some = {type = "SizeNotMultiple", words = "source"}
      low = {type = "KeepLow", words = "source"}
      all = {type = "BatchMultiplyAdd", words = "low", when = "some"})");
  WordEvents expected = randomWords(200, 0, 300);
  job.feed<Words>("words", expected);
  const WordEvents& output = job.keep<Words>("all");
  job.run();

  std::erase_if(expected, [](const auto& words) { return words.size() % 3 == 0; });
  for (auto& words : expected)
    std::erase_if(words, [](Words::Row row) { return row.word >= 0xC0000000; });
  EXPECT_EQ(output, stepped(expected, {1}));
}

CONVOY_TEST(BatchFilters, DecideWhereTheirInputLies) {
  const WordEvents input = randomWords(200, 0, 9);
  WordEvents expected = input;
  std::erase_if(expected,
                [](const auto& words) { return words.size() % 3 == 0 || words.size() % 2 == 1; });
  for (const std::string side : {"Host", ""}) {
    TestJob job = makeJob(device, fmt::format(R"([modules]
        some = {{type = "SizeNotMultiple", words = "source"}}
        a = {{type = "{}MultiplyAdd", words = "source", addend = 1}}
        even = {{type = "EvenSize", words = "a", when = "some"}}
        b = {{type = "MultiplyAdd", words = "a", addend = 2, when = "even"}})",
                                              side));
    job.set("job.batch=30");
    job.feed<Words>("words", input);
    const WordEvents& output = job.keep<Words>("b");
    job.run();

    EXPECT_EQ(output, stepped(expected, {1, 2})) << side;
    EXPECT_EQ(statsOf(job, "even").launches > 0, side.empty() && device != "cpu") << side;
  }
}

CONVOY_TEST(BatchProducers, PassTheirTablesOnWithNoCopy) {
  TestJob job = makeJob(device, "job.batch = 50\n" + chainOf(3, "BatchMultiplyAdd"));
  job.feed<Words>("words", randomWords(50, 1, 10));
  job.keep<Words>("step3");
  job.run();

  EXPECT_EQ(statsOf(job, "step2").launches, 1);
  EXPECT_EQ(statsOf(job, "step3").launches, 1);
}

STREAM_TEST(BatchProducers, HaveOneStateForEachGpu) {
  TestJob job =
      makeJob(device, "job = {batch = 1, threads = 4}\n" + chainOf(1, "BatchMultiplyAdd"));
  job.set(device == "cuda" ? "job.devices=[0, 0]" : "job.devices=[0, 1]");
  const WordEvents input = randomWords(200, 1, 10);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("step1");
  job.run();

  EXPECT_EQ(output, stepped(input, {1}));
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("state is made"), HasSubstr("state is made")));
}

TEST(BatchProducers, CanFailOneEventButAnExceptionEndsTheJob) {
  TestJob job = makeJob("cpu", R"(
      job = {batch = 4, on_error = "skip"}
      modules.m = {type = "HostBatchMultiplyAdd", words = "source", fail_at = 2})");
  job.feed<Words>("words", randomWords(4, 1, 5));
  const Kept<Words>& output = job.keep<Words>("m");
  job.run();
  EXPECT_THAT(output.numbers, ElementsAre(0, 1, 3));

  job.set("modules.m.how=forget");
  job.run();
  EXPECT_THAT(job.report().skipped.at(3).message, HasSubstr("product 'words' was not made"));
  job.set("modules.m.how=throw");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("'m' (HostBatchMultiplyAdd)"), HasSubstr("as asked")));
  job.set("modules.m.how=''");
  for (const std::string offsets : {"0, 1, 2, 30", "1, 1, 2, 3, 30", "0, 2, 1, 3, 30",
                                    "0, 9223372036854775807, -9223372036854775807, -1, 30"}) {
    job.set("modules.m.offsets=[" + offsets + "]");
    EXPECT_THAT(errorOf(job), HasSubstr("product 'words' needs 5 offsets")) << offsets;
  }
}

TEST(BatchProducers, TheCublasExampleBoostsEveryParticle_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job("cuda", fmt::format(R"(
      source = {{type = "HepMCSource", files = ["{}"]}}
      modules.boost = {{type = "BoostParticles", particles = "source", rapidity = 0.5}})",
                                  ttbarSample().string()));
  job.convoySetup().config.addPlugin(detail::installationRoot() / "lib/lorentz_boost.so");
  const auto &before = job.keep<Particles>("source"), &after = job.keep<Particles>("boost");
  job.run();

  ASSERT_EQ(after.size(), 100U);
  for (std::size_t event = 0; event < after.size(); ++event) {
    ASSERT_EQ(after[event].size(), before[event].size());
    for (std::size_t i = 0; i < after[event].size(); ++i) {
      const Particles::Row in = before[event][i], out = after[event][i];
      ASSERT_TRUE(out.px == in.px && out.py == in.py && out.pdg_id == in.pdg_id);
      ASSERT_NEAR(out.energy + out.pz, std::exp(0.5) * (in.energy + in.pz), 1e-12 * in.energy);
      ASSERT_NEAR(out.energy - out.pz, std::exp(-0.5) * (in.energy - in.pz), 1e-12 * in.energy);
    }
  }
}

CONVOY_TEST(BatchSources, ATableOf900ColumnsReachesTheDeviceFromAFile) {
  const Folder folder;
  makeJob("cpu", fmt::format(R"(
      source = {{type = "WideSource", events = 30, columns = 900}}
      modules.h5 = {{type = "Hdf5Writer", tables = ["source"], file = "{}"}})",
                             folder / "wide.h5"))
      .run();
  TestJob job = makeJob(device, fmt::format(R"(
      source = {{type = "Hdf5Source", files = ["{}"]}}
      modules.sums = {{type = "SumColumns", table = "source"}})",
                                            folder / "wide.h5"));
  const auto& sums = job.keep<Reals>("sums");
  job.run();

  ASSERT_EQ(sums.size(), 30U);
  for (int event = 0; event < 30; ++event)
    EXPECT_EQ(sums[event], std::vector<Reals::Row>(event % 4, {900.0 * event + 899 * 450}));
}

CONVOY_TABLE(TwoOfMany, (double, c8), (std::int16_t, c3));

TEST(BatchSources, FillOnlyTheColumnsThatSomeModuleReads) {
  const Folder folder;
  TestJob job = makeJob("cpu", fmt::format(R"(
      source = {{type = "WideSource", events = 3, columns = 50}}
      modules.count = {{type = "CountFilter", table = "source"}}
      modules.h = {{type = "Histogram", when = "count", table = "source", column = "c41", min = 42, max = 44, bins = 2, file = "{}"}})",
                                           folder / "h.csv"));
  const auto& two = job.keep<TwoOfMany>("source");
  job.run();

  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("3 columns are in use")));
  EXPECT_EQ(two.at(2), std::vector<TwoOfMany::Row>(2, {10, 5}));
  EXPECT_THAT(folder.read("h.csv"), AllOf(HasSubstr("\n42,43,1,"), HasSubstr("\n43,44,2,")));
}

namespace {

/// Events that the sink of that number has written.
std::array<std::atomic<int>, 2> writtenBy;  // NOLINT(*-global-variables)

struct RacingSink : Sink {
  Parameter<int> place{this, "place", required,
                       "0 for the sink that waits for the other, or else 1"};

  void beginJob() override { writtenBy.at(*place) = 0; }
  void write(const Event& event) const {
    if (*place == 0 && !eventually([] { return writtenBy[1] >= 3; })) throw Error("it was held up");
    if (writtenBy.at(*place)++ != event.number()) throw Error("an event is out of order");
  }
};
CONVOY_MODULE(RacingSink, "One of two sinks, of which the first waits until the second is ahead");

}  // namespace

TEST(Sinks, EachHasItsOwnOrderedQueue) {
  TestJob job = makeJob("cpu", R"(
      job = {batch = 1, threads = 4}
      source = {type = "PacedSource", events = 50}
      modules.behind = {type = "RacingSink", place = 0}
      modules.ahead = {type = "RacingSink", place = 1})");
  job.run();
  EXPECT_EQ(writtenBy[0], 50);
  EXPECT_EQ(writtenBy[1], 50);
}

}  // namespace convoy::test
