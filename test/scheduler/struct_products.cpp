/// Products on the device that are not tables.
#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(StructProducts, AreMadeByKernelsAndReadOnBothSides) {
  const WordEvents events = randomWords(60, 0, 9);
  std::vector<WordRecord> records;
  std::vector<double> halves;
  for (const auto& words : events) {
    std::vector<std::uint32_t> low;
    for (const auto [word] : words) {
      if (word < 0xC0000000) low.push_back(word);
    }
    records.push_back({static_cast<int>(low.size()), low.empty() ? 0 : low.front(),
                       low.empty() ? 0 : low.back(), true});
    if (words.size() % 3 != 0) halves.push_back((records.back().last - records.back().first) / 2.0);
  }
  for (const char* batch : {"job.batch=1", "job.batch=7", "job.debug=true"}) {
    TestJob job = makeJob(device, R"(
        modules.low = {type = "KeepLow", words = "source"}
        modules.record = {type = "RecordWords", words = "low"}
        modules.span = {type = "SpanOfRecord", record = "record"}
        modules.some = {type = "SizeNotMultiple", words = "source"}
        modules.half = {type = "BatchHalve", number = "span", when = "some"})");
    job.set(batch);
    job.feed<Words>("words", events);
    const auto& foundRecords = job.keep<WordRecord>("record");
    const auto& foundHalves = job.keep<double>("half");
    job.run();
    EXPECT_EQ(foundRecords, records) << batch;
    EXPECT_EQ(foundHalves, halves) << batch;
  }
}

CONVOY_TEST(StructProducts, AreUploadedAndKeepTheirAlignment) {
  TestJob job = makeJob(device, R"(
      job.batch = 50
      modules.span = {type = "SpanOfRecord", record = "source"})");
  std::vector<WordRecord> records;
  std::vector<std::uint32_t> expected;
  for (std::uint32_t event = 0; event < 50; ++event) {
    records.push_back({2, event, 3 * event, true});
    expected.push_back(2 * event);
  }
  job.feed<WordRecord>("record", records);
  const auto& spans = job.keep<std::uint32_t>("span");
  job.run();

  EXPECT_EQ(spans, expected);
  EXPECT_EQ(statsOf(job, "span").launches, 1);
}

TEST(StructProducts, OfAnotherTypeAreRefusedBeforeTheFirstEvent) {
  TestJob job = makeJob("cpu", R"(modules.span = {type = "SpanOfRecord", record = "source"})");
  job.feed<double>("number", {1.0});
  EXPECT_THAT(errorOf(job),
              HasSubstr("needs convoy::test::WordRecord, but source.number is double"));
}

}  // namespace convoy::test
