// The weights with which a histogram is filled.
#include "report/json.hpp"
#include "support/samples.hpp"

namespace convoy::test::event_weights {

TEST(EventWeights, TheEventsWeightIsNeitherRepeatedNorDropped) {
  const BinningFolder folder("", R"(
      sf = {type = "Define", columns = {factor = "0.5", whole = "factor * event.weight"}}
      rows = {type = "Select", table = "sf"})");
  folder.write("weighted", toyHepMC({{0, "4 6"}, {1, "4 6"}}, "1 1", "Default Up"));
  folder.write("later", toyHepMC({{0, "1 1"}, {1, "4 6"}}, "1 1", "Default Up"));
  folder.write("plain", toyHepMC({{0, "1 3"}, {1, "1 3"}}, "1 1", "Default Up"));
  const auto with = [](const std::string& key, const std::string& text) {
    return fmt::format(" h.toml --set 'modules.h.{}=\"{}\"' ", key, text);
  };
  for (const std::string whole : {"event.weight * 0.9", "sf.whole", "sum(rows.whole)",
                                  "source.weights.Up", "px > 3 ? abs(event.weight) : 1"}) {
    EXPECT_THAT(folder.refusal("convoy check" + with("weight", whole) + "weighted"),
                HasSubstr("only a factor"))
        << whole;
    EXPECT_THAT(folder.refusal("convoy run" + with("weight", whole) + "later"),
                HasSubstr("only a factor"));
    EXPECT_THAT(folder.refusal("convoy check" + with("weight", whole) +
                               "plain --set modules.h.cross_section=1"),
                HasSubstr("only a factor"));
    folder.must("convoy run" + with("variations.up", whole) + "weighted");
  }
  for (const std::string factor : {"1.1", "sf.factor"}) {
    EXPECT_THAT(folder.refusal("convoy check" + with("variations.up", factor) + "weighted"),
                HasSubstr("write event.weight * (" + factor + ")"));
    EXPECT_THAT(folder.refusal("convoy run" + with("variations.up", factor) + "later"),
                HasSubstr("whole weight"));
    folder.must("convoy run" + with("variations.up", factor) + "plain");
  }
  folder.must("convoy run" + with("weight", "source.weights.Up / event.weight") + "weighted");
  EXPECT_EQ(folder.sumW(), 12);
}

CONVOY_TEST(EventWeights, AFactorThatIsNotFiniteFailsItsEvent) {
  for (const std::string factor : {"1.0 / (px - 20)", "sqrt(15 - px) * 0 - 0.1"}) {
    const BinningFolder folder("weight = '" + factor + "'");
    folder.write("in", toyHepMC({{0, "1", {10}}, {1, "1", {20}}}));
    const Outcome outcome = folder.run("convoy run h.toml in --on-error skip --device " + device);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("event 1"), HasSubstr("is infinite or NaN")));
    EXPECT_EQ(folder.sumW(), -0.1);
  }
}

TEST(EventWeights, TheCutFlowHasTheSameSumsInAnyBatch) {
  const BinningFolder folder("", R"(
      late = {type = "Cut", where = "event.number < 200 || event.number % 3 == 0"}
      all = {type = "Cut", when = "late", where = "count(source) > 0"}
      odd = {type = "Cut", when = "all", where = "event.number % 2 == 1"})");
  std::vector<ToyEvent> events;
  std::map<std::string, long double> sums;
  for (int number = 0; number < 400; ++number) {
    const double weight = number < 50 ? 1 : 1.0 / number;
    events.push_back({number, fmt::format("{}", weight)});
    const bool passes = number < 200 || number % 3 == 0;
    sums["all"] = sums["late"] += passes ? weight : 0;
    sums["odd"] += passes && number % 2 == 1 ? weight : 0;
  }
  folder.write("in", toyHepMC(events));
  for (const int batch : {1, 7, 400}) {
    folder.must(fmt::format("convoy run h.toml in --report r.json --batch {}", batch));
    std::map<std::string, double> found;
    for (const Report::Row& row : detail::readReport(folder / "r.json").rows)
      found[row.label] = row.stats.sumW;
    for (const auto& [label, sum] : sums)
      EXPECT_EQ(found[label], static_cast<double>(sum)) << label << batch;
  }
}

TEST(EventWeights, OnlyAWholeSampleFailsForWeightsThatCancel) {
  const BinningFolder folder("cross_section = 5");
  folder.write("zero", toyHepMC({{0, "0.1"}, {1, "0.2"}, {2, "-0.3"}}));
  folder.write("more", toyHepMC({{3, "2", {20}}}));
  for (const std::string flags : {"", "--resume --piece-events 1"})
    EXPECT_THAT(folder.refusal("convoy run h.toml zero " + flags), HasSubstr("cannot be scaled"));
  folder.must(
      R"(for i in 0 1; do convoy run h.toml zero more --shard $i/2 --piece-events 9 --output-dir $i; done
                 convoy merge all.csv {0,1}/h.csv)");
  EXPECT_NEAR(folder.sumW("all.csv"), 5, 1e-12);
}

}  // namespace convoy::test::event_weights
