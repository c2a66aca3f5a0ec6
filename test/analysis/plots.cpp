/// Histograms with more than a column and a range, and `convoy plot`.
#include <fmt/format.h>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;
using testing::StartsWith;

std::vector<double> columnOf(const std::string& csv, std::size_t index) {
  std::vector<double> values;
  for (const auto& bin : numbersIn(csv)) values.push_back(bin.at(index));
  return values;
}

/// Two files with the weights 3 and 1, and -2 and 6. The histogram has the edges 0, 2 and 6.
void writeScaledJob(const Folder& folder) {
  folder.write("a.csv", "word,w\n1,3\n2,1\n");
  folder.write("b.csv", "word,w\n1,-2\n5,6\n");
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["a.csv", "b.csv"], table = "Words", event_per = "row", weight_column = "w"}
      [modules]
      low = {type = "Cut", where = "source.word[0] != 2"}
      h = {type = "Histogram", when = "low", table = "source", column = "word", edges = [0, 2, 6], file = "h.csv", plot = "h.svg", cross_section = 4, luminosity = 100, per_bin_width = true, weight = "word", variations = {flat = 'pow(event.weight, 0)'}})");
}

/// What a picture shows as text.
std::string textsOf(const Folder& folder, const std::string& picture) {
  return folder.must(R"(xmllint --xpath "//*[local-name()='text']" )" + picture +
                     " | sed 's/<[^>]*>//g' | tr '\\n' '|'");
}

}  // namespace

CONVOY_TEST(Histogram, BinsTwoColumnsBetweenListedEdges) {
  for (const int copies : {1, 50}) {
    const Folder folder;
    TestJob job = makeJob(device, R"([modules]
        all = {type = "Select", table = "source"}
        h = {type = "Histogram", table = "all", column = "tiny", edges = [0, 1], y_column = "wide", y_edges = [0, 1, 10], file = "h.csv", plot = "h.svg"})");
    job.set("job.output_dir=" + folder / "");
    std::vector<Mixed::Row> rows;
    for (const auto& [x, y] : {std::pair(0, 0.5), {0, 1}, {0, 9}, {-1, 1}, {1, -1}, {0, NAN}})
      rows.insert(rows.end(), copies, {false, static_cast<std::int8_t>(x), 0, 0, 0, 0, y});
    job.feed<Mixed>("rows", {rows});
    job.run();
    const std::string csv = folder.readBins("h.csv");
    EXPECT_THAT(
        csv,
        StartsWith("low,high,y_low,y_high,sum_w,error,sum_w2,entries\n-inf,0,-inf,0,0,0,0,0\n"));
    EXPECT_THAT(columnOf(csv, 4),
                ElementsAre(0, 0, copies, 0, 0, copies, 2 * copies, copies, copies, 0, 0, 0));
    folder.must("cp h.svg g.svg; convoy merge sum.svg g.svg h.svg");
    EXPECT_THAT(folder.read("sum.svg"), HasSubstr(fmt::format("\n0,1,1,10,{},", 4 * copies)));
  }
}

CONVOY_TEST(Histogram, AWeightThatFailsKeepsItsEventFromEverySink) {
  const Folder folder;
  TestJob job = makeJob(device, R"(
      job.on_error = "skip"
      modules.h = {type = "Histogram", table = "source", column = "word", edges = [0, 9], file = "h.csv", weight = "12 / word", variations = {plain = "event.weight"}})");
  job.set("job.output_dir=" + folder / "");
  job.feed<Words>("words", {{{2}, {3}, {4}}, {{1}, {0}}, {{6}}});
  job.feedHeaders({{0, 0, 0.5}, {1}, {2, 0, -1}});
  const Kept<Words>& others = job.keep<Words>("source");
  job.run();
  EXPECT_THAT(others.numbers, ElementsAre(0, 2));
  EXPECT_THAT(numbersIn(folder.read("h.csv")).at(1),
              ElementsAre(0, 9, 4.5, std::sqrt(19.25), 19.25, 4, 0.5, std::sqrt(1.75), 1.75));
  EXPECT_THAT(job.warnings(),
              ElementsAre(HasSubstr(
                  "'weights of h' (Histogram) failed on event 1: in weight, '12 / word' divides")));
}

TEST(Histogram, IsScaledByTheWholeSampleAlsoFromPiecesShardsAndSkims) {
  const Folder folder;
  writeScaledJob(folder);
  folder.must(R"(
      convoy run job.toml --output-dir whole --set 'modules.skim={type = "Hdf5Writer", when = "low", tables = ["source"], file = "skim.h5"}'
      convoy run job.toml --resume --output-dir resumed
      for i in 0 1 2; do convoy run job.toml --shard $i/3 --output-dir s$i; done
      mkdir merged; convoy merge merged/h.csv s?/h.csv; convoy merge merged/h.svg s?/h.svg
      convoy run job.toml --set 'source={type = "Hdf5Source", files = ["whole/skim.h5"]}' --output-dir skimmed)");
  // An event stands for its weight times 4 pb * 100 / pb / 8.
  for (const std::string run : {"whole", "resumed", "merged", "skimmed"}) {
    const std::string csv = folder.readBins(run + "/h.csv");
    EXPECT_THAT(csv, StartsWith("low,high,sum_w,error,sum_w2,entries,sum_w:flat,error:flat,sum_w2:"
                                "flat,sample_sum_w,cross_section,luminosity,width\n"));
    EXPECT_THAT(columnOf(csv, 2), Pointwise(DoubleNear(1e-9), {0., 25., 375., 0.})) << run;
    EXPECT_THAT(columnOf(csv, 3), Pointwise(DoubleNear(1e-9), {0., 25 * std::sqrt(13.), 375., 0.}))
        << run;
    EXPECT_THAT(columnOf(csv, 6), Pointwise(DoubleNear(1e-9), {0., 50., 12.5, 0.})) << run;
    EXPECT_EQ(textsOf(folder, run + "/h.svg"), textsOf(folder, "whole/h.svg"));
  }
  EXPECT_THAT(folder
                  .run("convoy run job.toml --set modules.h.cross_section=5; convoy merge sum.csv "
                       "h.csv whole/h.csv")
                  .err,
              HasSubstr("it is scaled otherwise"));
  EXPECT_THAT(folder.run("convoy run job.toml --set modules.h.cross_section=sample").err,
              HasSubstr("the input has no cross-section"));
}

TEST(Histogram, TakesTheCrossSectionAndTheNamedWeightsOfAGenerator) {
  const Folder folder;
  std::string events = "HepMC::Asciiv3-START_EVENT_LISTING\nW Default\\|mu up\n";
  for (const char* number : {"1", "2"})
    events += fmt::format(
        "E {} 0 1\nU GEV MM\nW 2 3\nA 0 GenCrossSection 8 1 -1 -1\nP 1 0 22 1 0 0 1 0 1\n", number);
  folder.write("in.hepmc", events + "HepMC::Asciiv3-END_EVENT_LISTING\n");
  folder.write("job.toml", R"(
      source = {type = "HepMCSource", files = ["in.hepmc"]}
      modules.h = {type = "Histogram", table = "source", column = "px", edges = [0, 2], cross_section = "sample", variations = {up = "source.weights.mu_up"}, file = "h.csv", plot = "h.svg"})");
  folder.must("convoy run job.toml");
  EXPECT_THAT(numbersIn(folder.read("h.csv")).at(1),
              ElementsAre(0, 2, 8, std::sqrt(32), 32, 2, 12, std::sqrt(72), 72, 4, 8));
  EXPECT_THAT(textsOf(folder, "h.svg"), HasSubstr("|px [GeV]|σ [pb] / 2 GeV|"));
}

TEST(Histogram, KeysThatDoNotGoTogetherAreRefused) {
  const Folder folder;
  writeScaledJob(folder);
  const std::map<std::string, std::string> mistakes{
      {"min=0", "cannot be given together"},
      {"bins=3", "cannot be given together"},
      {"edges=[1,1]", "each above the one before"},
      {"edges=[]", "h.min: is required"},
      {"y_max=1", "h.y_column: is required"},
      {"y_column=word", "h.y_min: is required"},
      {"cross_section=0", "above 0"},
      {"cross_section=fb", "a number of pb"},
      {"weight=wrd", "h.weight: table Words has no column 'wrd'"},
      {"variations.a,b=1", "h.variations.a,b: a variation's name"}};
  for (const auto& [key, message] : mistakes)
    EXPECT_THAT(folder.run("convoy check job.toml --set 'modules.h." + key + "'").err,
                HasSubstr(message))
        << key;
}

TEST(Histogram, IntegersStandAboveTheirTicksAndNoNumberHasAnE) {
  const Folder folder;
  TestJob job = makeJob(
      "cpu",
      R"(modules.h = {type = "Histogram", table = "source", column = "word", min = 0, max = 3, file = "h.csv", plot = "h.svg"})");
  job.set("job.output_dir=" + folder / "");
  job.feed<Words>("words", std::vector(100, std::vector<Words::Row>{{1}}));
  job.feedHeaders(std::vector<TestJob::Header>(100, {.weight = 6e4}));
  job.run();
  EXPECT_THAT(textsOf(folder, "h.svg"), StartsWith("|word|Entries|0|1|2|0|2|4|6|8|×106|"));
  // The frame runs from 110 to 770, so the bin of 1 is its middle third.
  EXPECT_THAT(
      folder.read("h.svg"),
      AllOf(HasSubstr(R"(<text x="440.0" y="506.0" text-anchor="middle" font-size="19">1<)"),
            HasSubstr("H330.0V"), HasSubstr("H550.0V"), Not(HasSubstr("baseline-shift")),
            Not(HasSubstr("%"))));
}

TEST(Plot, OverlaysHistogramsWithALegendAndRatios) {
  const Folder folder;
  writeScaledJob(folder);
  folder.must(R"(
      convoy run job.toml --output-dir data --set 'modules.h.x_label=p_{T} <&>'
      convoy run job.toml --output-dir model --set modules.h.weight=2*word
      convoy run job.toml --output-dir coarse --set 'modules.h.edges=[0, 6]'
      convoy run job.toml --output-dir none --set modules.low.where=false
      sed 's/luminosity = 100, //' job.toml >pb.toml; convoy run pb.toml --output-dir pb
      for flag in --unit-area --y-label=Events; do convoy plot mixed.svg pb/h.csv data/h.csv $flag; done
      convoy plot zero.svg data/h.csv none/h.csv
      convoy plot both.svg data/h.svg model/h.csv
      for name in data model; do mkdir $name/out; cp $name/h.csv $name/out; done
      convoy plot deep.svg {data,model}/out/h.csv
      convoy plot named.svg data/h.csv coarse/h.csv --label '</text>' --no-ratio --unit-area --log-y --title T)");
  EXPECT_THAT(textsOf(folder, "both.svg"),
              AllOf(StartsWith("|pT &lt;&amp;&gt;|"), HasSubstr("|data|model|"),
                    HasSubstr("|1.0|1.5|2.0|Ratio|")));
  EXPECT_THAT(textsOf(folder, "named.svg"),
              AllOf(StartsWith("T||Probability density|"),
                    testing::EndsWith("|&lt;/text&gt;|coarse|Bands: envelopes of variations|")));

  EXPECT_THAT(textsOf(folder, "deep.svg"), HasSubstr("|data|model|"));
  EXPECT_THAT(textsOf(folder, "zero.svg"), HasSubstr("|0|0.5|1.0|Ratio|"));

  const std::map<std::string, std::string> refusals{
      {"out.svg data/h.csv coarse/h.csv", "add --no-ratio"},
      {"out.svg pb/h.csv data/h.csv", "scaled to pb"},
      {"out.svg a.csv", "cannot plot a.csv"},
      {"data/h.svg model/h.svg", "holds a histogram"},
      {"data/h.csv model/h.csv", "the .svg file to write"},
      {"out.svg data/h.csv --label a --label b", "more --label flags"},
      {"out.svg lost.csv", "does not exist"}};
  for (const auto& [arguments, message] : refusals) {
    const Outcome outcome = folder.run("convoy plot " + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_FALSE(folder.names().contains("out.svg"));
}

}  // namespace convoy::test
