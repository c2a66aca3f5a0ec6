/// A reader takes the columns that it declares, by name, from a table that may have others.
#include <fmt/format.h>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

CONVOY_TABLE(Reordered, (double, wide), (std::int8_t, tiny));
CONVOY_TABLE(Widened, (double, narrow, .unit = "mm"), (std::int64_t, count), (float, small), (int, flag), (int, absent, .optional = true));
CONVOY_TABLE(WideWords, (float, other), (std::int64_t, word));
CONVOY_TABLE(Rounded, (float, wide));
CONVOY_TABLE(Truncated, (int, narrow));
CONVOY_TABLE(InMetres, (float, narrow, .unit = "m"));
CONVOY_TABLE(Misspelt, (double, wide), (int, cuont));
CONVOY_TABLE(Signed, (std::int64_t, id));
CONVOY_TABLE(Floating, (float, count));

TestJob mixedJob(const std::string& device, const std::vector<Mixed::Row>& rows) {
  TestJob job = makeJob(device, "modules.flagged = {type = 'AppendFlagged', rows = 'source'}");
  std::vector<std::vector<Mixed::Row>> events;
  events.reserve(rows.size());
  for (const Mixed::Row& row : rows) events.push_back({row});
  job.feed<Mixed>("rows", events);
  return job;
}

template <class T>
std::string refusalOf() {
  TestJob job = mixedJob("cpu", {});
  job.keep<T>("source");
  return errorOf(job);
}

struct WideOffsets : Conditions {
  Output<WideWords> offsets{this, "offsets", "The run's number, in another type than Words has"};

  RunRange load(Event& event) const {
    event.create(offsets, 1).store(0, {0.5F, event.run()});
    return {event.run(), event.run()};
  }
};
CONVOY_MODULE(WideOffsets, "Conditions that have to be converted");

}  // namespace

CONVOY_TEST(Columns, MatchByNameInAnyOrderAndWidenExactly) {
  for (const std::string product : {"source", "flagged"}) {
    TestJob job = mixedJob(device, {{true, -5, 65535, INT32_MIN, 1, 0.1F, 0.3}});
    const auto& reordered = job.keep<Reordered>(product);
    const auto& widened = job.keep<Widened>(product);
    job.run();

    EXPECT_THAT(reordered.at(0), ElementsAre(Reordered::Row{0.3, -5}));
    EXPECT_THAT(widened.at(0), ElementsAre(Widened::Row{0.1F, INT32_MIN, 65535, 1, 0}));
  }
}

CONVOY_TEST(Columns, AnIntegerThatDoesNotFitFailsItsEventByName) {
  const auto rowWith = [](int count, std::uint64_t id) {
    return Mixed::Row{true, 0, 0, count, id, 0, 0};
  };
  for (const std::string product : {"source", "flagged"}) {
    TestJob job = mixedJob(device, {rowWith(1 << 30, INT64_MAX), rowWith(0, std::uint64_t{1} << 63),
                                    rowWith((1 << 24) + 1, 0)});
    job.set("job.on_error=skip");
    const auto& ids = job.keep<Signed>(product);
    const auto& counts = job.keep<Floating>(product);
    job.run();

    EXPECT_THAT(ids, ElementsAre(std::vector<Signed::Row>{{INT64_MAX}}));
    EXPECT_THAT(counts, ElementsAre(std::vector<Floating::Row>{{0x1p30F}}));
    ASSERT_EQ(job.report().skipped.size(), 2U);
    EXPECT_THAT(job.report().skipped[0].message,
                HasSubstr("column 'id' has a value that is no int64"));
    EXPECT_THAT(job.report().skipped[1].message,
                HasSubstr("column 'count' has a value that is no float"));
  }
}

CONVOY_TEST(Columns, AreConvertedForKernelsAndOnlyForTheEventsThatReachThem) {
  TestJob job = makeJob(device, R"(
      modules.some = {type = "CountFilter", table = "source", max_rows = 1}
      modules.step = {type = "MultiplyAdd", words = "source", when = "some", addend = 1})");
  job.feed<WideWords>("words", {{{0, UINT32_MAX}}, {{0, -1}, {0, -1}}, {{0, 7}}});
  const WordEvents& output = job.keep<Words>("step");
  job.run();
  EXPECT_EQ(output, stepped({{{UINT32_MAX}}, {{7}}}, {1}));

  job.set("modules.some.max_rows=2");
  EXPECT_THAT(errorOf(job),
              AllOf(HasSubstr("event 1"), HasSubstr("'word' has a value that is no uint32")));
}

CONVOY_TEST(Columns, OfConditionsMatchInTheSameWay) {
  TestJob job = makeJob(device, R"(
      job.on_error = "skip"
      modules.offsets.type = "WideOffsets"
      modules.sum = {type = "AddPair", a = "source", b = "offsets"})");
  job.feedHeaders({{0, 10}, {1, -1}, {2, 20}, {3, 10}});
  job.feed<Words>("words", WordEvents(4, {{1}}));
  const WordEvents& output = job.keep<Words>("sum");
  job.run();
  EXPECT_EQ(output, (WordEvents{{{11}}, {{21}}, {{11}}}));
  EXPECT_THAT(job.report().skipped.at(0).message, HasSubstr("column 'word'"));
}

TEST(Columns, WhatCannotMatchIsRefusedByNameBeforeTheFirstEvent) {
  EXPECT_THAT(refusalOf<Rounded>(), HasSubstr("column 'wide' as double, which float cannot hold"));
  EXPECT_THAT(refusalOf<Truncated>(),
              HasSubstr("column 'narrow' as float, which int32 cannot hold"));
  EXPECT_THAT(refusalOf<InMetres>(), HasSubstr("column 'narrow' in mm and not in m"));
  EXPECT_THAT(refusalOf<Misspelt>(), AllOf(HasSubstr("no column 'cuont'"), HasSubstr("count")));
}

}  // namespace convoy::test
