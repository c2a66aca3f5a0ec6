#include <fmt/format.h>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

TestJob histogramJob(const Folder& folder) {
  TestJob job("cpu",
              "modules.h = {type = 'Histogram', table = 'source', column = 'value', bins = 2, min "
              "= 0, max = 1, file = 'h.csv', plot = 'h.svg'}");
  job.set("job.output_dir=" + folder / "");
  return job;
}

}  // namespace

TEST(Histogram, SumsWeightsWithTheirErrorsAndLosesNoValue) {
  const Folder folder;
  TestJob job = histogramJob(folder);
  job.feed<Reals>("values", {{{0}, {0.5}, {1}}, {{0.49}, {-1}, {NAN}}});
  job.feedHeaders({{.weight = 3}, {.number = 1, .weight = -4}});
  job.run();

  EXPECT_EQ(folder.readBins("h.csv"),
            "low,high,sum_w,error,sum_w2,entries\n-inf,0,-4,4,16,1\n0,0.5,-1,5,25,2\n0.5,1,3,3,9,"
            "1\n1,inf,-1,5,25,2\n");
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("1 values were NaN")));
}

CONVOY_TEST(Histogram, RepeatsBitForBitAndCountsNoFailedOrRepeatedEvent) {
  const WordEvents words = randomWords(600, 0, 400);
  std::vector<TestJob::Header> headers;
  Random random(3);
  headers.reserve(words.size());
  for (int event = 0; event < std::ssize(words); ++event)
    headers.push_back({event, 0, random.normal() * std::exp(10 * random.normal())});
  const auto fill = [&](const std::string& on, const std::vector<std::string>& settings) {
    const Folder folder;
    TestJob job = makeJob(on, R"(
        job.on_error = "skip"
        [modules]
        step = {type = "MultiplyAdd", words = "source", addend = 1}
        bad = {type = "Misbehave", words = "source", how = "check", at = [5, 300]}
        sink = {type = "PacedSink", table = "bad"}
        h = {type = "Histogram", table = "step", column = "word", min = 0, max = 4.3e9, bins = 1000, file = "h.csv"})");
    job.set("job.output_dir=" + folder / "");
    for (const std::string& setting : settings) job.set(setting);
    job.feed<Words>("words", words);
    job.feedHeaders(headers);
    job.run();
    EXPECT_EQ(job.report().reruns > 0, settings.back().starts_with("job.memory_budget"));
    return folder.read("h.csv");
  };

  const std::string serial = fill("cpu", {"job.threads=1", "job.batch=1"});
  double entries = 0, sum = 0, expectedEntries = 0, expectedSum = 0;
  for (const auto& bin : numbersIn(serial)) sum += bin[2], entries += bin[5];
  for (std::size_t event = 0; event < words.size(); ++event) {
    const double rows = event == 5 || event == 300 ? 0 : static_cast<double>(words[event].size());
    expectedEntries += rows;
    expectedSum += rows * headers[event].weight;
  }
  EXPECT_EQ(entries, expectedEntries);
  EXPECT_NEAR(sum / expectedSum, 1, 1e-10);
  EXPECT_TRUE(fill(device, {"job.threads=4", "job.batch=3"}) == serial);
  EXPECT_TRUE(fill(device, {"job.threads=3", "job.batch=250"}) == serial);
  EXPECT_TRUE(fill(device, {"job.batch=600", "job.memory_budget=400KiB"}) == serial);
}

TEST(Histogram, ASumOfWeightsIsExact) {
  const Folder folder;
  TestJob job = histogramJob(folder);
  job.feed<Reals>("values", std::vector(3, std::vector<Reals::Row>(8, {0.1})));
  job.feedHeaders({{.weight = 1e100}, {.weight = -0.25}, {.weight = -1e100}});
  for (const std::string bins : {"2", "100"}) {  // With many bins, rows are added one by one.
    job.set("modules.h.bins=" + bins);
    job.run();
    EXPECT_EQ(numbersIn(folder.read("h.csv")).at(bins == "2" ? 1 : 11)[2], -2);
  }
}

// A batch whose events have one weight counts only its entries.
CONVOY_TEST(Histogram, EqualWeightsGiveTheSameSumsAsOthers) {
  std::vector<TestJob::Header> headers(90, {.weight = 0.1});
  for (int event = 30; event < 90; ++event) headers[event].weight = event < 40 ? 1 : -1 / 3.0;
  const auto fill = [&](const std::string& batch) {
    const Folder folder;
    TestJob job = makeJob(device, chainOf(1) + R"(
        modules.h = {type = "Histogram", table = "step1", column = "word", min = 0, max = 4e9, bins = 3, file = "h.csv"})");
    job.set("job.output_dir=" + folder / "");
    job.set("job.batch=" + batch);
    job.feed<Words>("words", randomWords(90, 0, 50));
    job.feedHeaders(headers);
    job.run();
    return folder.read("h.csv");
  };
  const std::string mixed = fill("90");
  EXPECT_LT(numbersIn(mixed).at(1)[2], 0);
  EXPECT_EQ(fill("10"), mixed);
  EXPECT_EQ(fill("1"), mixed);
}

TEST(Histogram, CountsOddValuesAnywhereInALongUnweightedColumn) {
  const Folder folder;
  TestJob job = histogramJob(folder);
  job.set("modules.h.bins=10");
  // Arithmetic puts the value just below 0.9 into the bin above it.
  const std::vector<double> odd{NAN, HUGE_VAL, -HUGE_VAL, -1e300, 0, 1, std::nextafter(0.9, 0)};
  std::vector<Reals::Row> rows;
  for (int round = 0; round < 111; ++round) {
    for (const double value : odd) rows.push_back({value});
  }
  job.feed<Reals>("values", {rows});
  job.run();

  std::vector<double> entries;
  for (const auto& bin : numbersIn(folder.read("h.csv"))) entries.push_back(bin[5]);
  EXPECT_THAT(entries, ElementsAre(222, 111, 0, 0, 0, 0, 0, 0, 0, 111, 0, 333));
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("111 values were NaN")));
}

STREAM_TEST(Histogram, IsFilledOnTheDeviceIfItsColumnLiesThere) {
  const Folder folder;
  TestJob job = makeJob(device, chainOf(1) + R"(
      job.batch = 100
      modules.h = {type = "Histogram", table = "step1", column = "word", min = 0, max = 5e9, bins = 1, file = "h.csv"})");
  job.set("job.output_dir=" + folder / "");
  job.feed<Words>("words", randomWords(100, 1000, 1000));
  job.run();

  EXPECT_EQ(numbersIn(folder.read("h.csv")).at(1)[5], 100'000);
  EXPECT_THROW(statsOf(job, "download of step1.words"), std::runtime_error);
  EXPECT_LT(statsOf(job, "h").bytes, 4000);
}

TEST(Histogram, AValueOnAnEdgeIsInTheBinAbove) {
  const Folder folder;
  for (const auto& [first, bins, per] :
       {std::tuple(0, 100, 100.0), {1, 8, 10.0}, {-1, 8, 10.0}, {-314, 777, 100.0}}) {
    TestJob job = histogramJob(folder);
    job.set(fmt::format("modules.h.bins={}", bins));
    job.set(fmt::format("modules.h.min={}", first / per));
    job.set(fmt::format("modules.h.max={}", (first + bins) / per));
    std::vector<Reals::Row> edges(bins);
    for (int i = 0; i < bins; ++i) edges[i].value = (first + i) / per;
    job.feed<Reals>("values", {edges});
    job.run();

    const auto counts = numbersIn(folder.read("h.csv"));
    for (int i = 1; i <= bins; ++i) EXPECT_EQ(counts[i][2], 1) << first << " + " << i;
  }
}

TEST(Histogram, ADamagedOneIsNotMerged) {
  const Folder folder;
  TestJob job = histogramJob(folder);
  job.feed<Reals>("values", {{{0.1}}});
  job.run();
  for (const std::string damage :
       {"s/^0,0.5/7,0.5/", "s/0.5,/nan,/", "s/^-inf/0/", "s/,1,$/,9223372036854775807,/",
        "s/sample:1/sample:2/", "/^1,inf/d"}) {
    for (const std::string file : {"h.csv", "h.svg"}) {
      const Outcome outcome =
          folder.run(fmt::format("sed '{}' {} >bad; convoy merge sum bad", damage, file));
      EXPECT_EQ(outcome.status, 1) << damage;
      EXPECT_THAT(outcome.err, HasSubstr("cannot add the histogram bad: "));
    }
  }
}

TEST(Histogram, TicksOfANarrowRangeFarFromZeroDiffer) {
  const Folder folder;
  TestJob job = histogramJob(folder);
  job.set("modules.h.min=1000000");
  job.set("modules.h.max=1000100");
  job.feed<Reals>("values", {{{0.1}}});
  job.run();
  EXPECT_THAT(folder.read("h.svg"), AllOf(HasSubstr(">1000020<"), HasSubstr(">1000100<")));
}

TEST(Histogram, LabelsStayTextAndOddDataStillDraws) {
  const Folder folder;
  for (const double weight : {1.0, -1.0, 0.0, 1e300, 1e-300}) {
    for (const char* scale : {"modules.h.log_y=true", "modules.h.log_y=false"}) {
      TestJob job = histogramJob(folder);
      job.set(scale);
      job.set("modules.h.title=</text><script>a & b</script> ]]> \xb5p_{T");
      job.feed<Reals>("values", {{{0.1}}});
      job.feedHeaders({{.weight = weight}});
      job.run();

      EXPECT_EQ(folder.must(R"sh(xmllint --xpath "string(//*[local-name()='text'])" h.svg)sh"),
                "</text><script>a & b</script> ]]> p_{T\n");
      const std::string picture = folder.read("h.svg");
      EXPECT_THAT(picture.substr(picture.find("</metadata>")),
                  AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
    }
  }
}

CONVOY_TEST(Histogram, AFloatOnAnEdgeIsInTheBinAboveItAsADoubleIs) {
  for (const int copies : {1, 20}) {
    const Folder folder;
    TestJob job = makeJob(device, R"(
        modules.kept = {type = "AppendFlagged", rows = "source"}
        modules.h = {type = "Histogram", table = "kept", column = "narrow", bins = 10, min = 0, max = 1, file = "h.csv"})");
    job.set("job.output_dir=" + folder / "");
    std::vector<Mixed::Row> rows(std::size_t{10} * copies);
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i] = {true, 0, 0, 0, 0, static_cast<float>(static_cast<double>(i % 10) / 10), 0};
    job.feed<Mixed>("rows", {rows});
    job.run();
    const auto bins = numbersIn(folder.read("h.csv"));
    for (int bin = 1; bin <= 10; ++bin) EXPECT_EQ(bins.at(bin).back(), copies) << bin;
    EXPECT_EQ(bins[8][0], 0.7);
  }
}

TEST(Histogram, AnyTextGivesValidSvg) {
  const Folder folder;
  const std::vector<std::string> parts{"_{",
                                       "^{",
                                       "}",
                                       "<",
                                       "&",
                                       "]]>",
                                       "--",
                                       "\"",
                                       "\x01",
                                       "\x7f",
                                       "\xff",
                                       "\xc3",
                                       "\xef\xbf\xbe",
                                       "\xef\xbf\xbf",
                                       "\xed\xa0\x80",
                                       "\xf4\x90\x80\x80",
                                       "\xc2\x85",
                                       "μ",
                                       "\n",
                                       "a"};
  Random random(5);
  for (int round = 0; round < 20; ++round) {
    std::string text = "a";
    for (int part = 0; part < 30; ++part) text += parts[random() % parts.size()];
    TestJob job = histogramJob(folder);
    job.convoySetup().config.setText({"modules", "h", "title"}, text);
    job.feed<Reals>("values", {{{0.5}}});
    job.run();
    folder.must("xmllint --noout h.svg");
  }
}

}  // namespace convoy::test
