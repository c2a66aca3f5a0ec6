/// The language that `Select`, `Define` and `Cut` share.
#include <fmt/format.h>
#include <ranges>

#include "analysis/expression_jobs.hpp"

namespace convoy::test {
namespace {

CONVOY_TABLE(Unsigneds, (std::uint64_t, value));

/// The values of an expression for each row of the first event.
template <class T = Reals>
auto valuesOf(const std::string& device, const std::string& expression) {
  TestJob job = jobOnMixedRows(device, "d = {type = 'Define', table = 'source'}");
  job.convoySetup().config.setText({"modules", "d", "columns", "value"},
                                   forDevice(device, expression));
  const auto& rows = job.keep<T>("d");
  job.run();
  EXPECT_EQ(statsOf(job, "d").launches > 0, device != "cpu");
  std::vector<decltype(T::Row::value)> values;
  for (const auto& row : rows.at(0)) values.push_back(row.value);
  return values;
}

std::string mistakeIn(const std::string& where, const std::string& keys = "type = 'Cut'") {
  TestJob job =
      jobOnMixedRows("cpu", "some = {type = 'Select', table = 'source'}\nc = {" + keys + "}");
  job.convoySetup().config.setText({"modules", "c", "where"}, where);
  try {
    job.check();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "no mistake";
}

}  // namespace

CONVOY_TEST(Expressions, AgreeWithNumpy) {
  const Folder folder;
  EXPECT_EQ(folder.must(fmt::format("$PYTHON -B '{}' {} {}",
                                    (testFolder() / "analysis/same_as_numpy.py").string(), device,
                                    device.size())),
            "320 columns and 20 selections agree\n");
}

TEST(Expressions, OperatorsBindAsDocumented) {
  const std::map<std::string, double> values{{"1 + 2 * 3 - 4 / 2.", 5},
                                             {"10 - 3 - 2", 5},
                                             {"-7 / 2", -3},
                                             {"-7 % 2", -1},
                                             {"2 * -3", -6},
                                             {"1 << 2 + 1", 8},
                                             {"6 & 2 == 2", 1},
                                             {"1 | 2 & 0", 1},
                                             {"true || false && false", 1},
                                             {"false ? 1 : false ? 2 : 3", 3},
                                             {"true ? false ? 1 : 2 : 3", 2},
                                             {"0x10 + 010 + .5e1", 31},
                                             {"(1 < 2) + (2 < 3)", 2},
                                             {"round(-2.5)", -3},
                                             {"abs(-3) / 2", 1},
                                             {"fabs(-3) / 2", 1.5},
                                             {"floor(3) / 2", 1.5},
                                             {" cos(\n\tpi ) ", -1},
                                             {"`wide`[2]", 4}};
  for (const auto& [expression, value] : values)
    EXPECT_EQ(valuesOf("cpu", expression).at(0), value) << expression;
}

CONVOY_TEST(Expressions, IntegersStayExact) {
  constexpr std::int64_t odd = (1LL << 53) + 1;
  EXPECT_THAT(valuesOf<Wholes>(device, "event.number + event.run * tiny"),
              ElementsAre(odd - 49, odd, odd + 21));
  EXPECT_THAT(valuesOf<Unsigneds>(device, "id | 2"), ElementsAre(UINT64_MAX, odd + 2, 2));
  EXPECT_THAT(valuesOf(device, "id == 9007199254740993 || id > 18446744073709551614"),
              ElementsAre(1, 1, 0));
  EXPECT_THAT(valuesOf(device, "id > tiny"), ElementsAre(1, 1, 0));
  EXPECT_THAT(valuesOf<Wholes>(device, "id >> 60"), ElementsAre(15, 0, 0));
}

// The CPU first tries doubles, which would get each of these wrong.
CONVOY_TEST(Expressions, IntegersAndNansAreNotMistakenForDoubles) {
  const std::map<std::string, std::vector<double>> expected{
      {"count * 900719925474099 + 3 - count * 900719925474099", {3, 3, 3}},
      {"sum(source.count * 200000000000000 + 1) % 10", {3, 3, 3}},
      {"1. / (tiny * 0) > 0 && 1. / -(tiny - tiny) > 0", {1, 1, 1}},
      {"pow(narrow, 0) + (narrow != narrow) + isnan(narrow)", {1, 3, 1}},
      {"narrow > 1 || !(narrow <= 1) ? 1 : narrow < 0 ? 2 : 3", {3, 1, 1}},
      {"small < 2 ? source.wide[small + 1] : 9", {9, -2, 4}}};
  for (const auto& [expression, values] : expected)
    EXPECT_EQ(valuesOf(device, expression), values) << expression;
}

CONVOY_TEST(Expressions, EachRowOfALargeBatchFindsItsEvent) {
  WordEvents input = randomWords(700, 0, 3);
  input[300] = randomWords(1, 600, 600)[0];
  TestJob job = jobOfModules(device, R"(
      d = {type = 'Define', table = 'source', columns = {value = 'word - source.word[0] + sum(source.word) + count(source) * event.number'}})");
  job.set("job.batch=700");
  job.feed<Words>("words", input);
  const auto& kept = job.keep<Wholes>("d");
  job.run();
  for (std::int64_t event = 0; event < std::ssize(input); ++event) {
    std::int64_t shared = std::ssize(input[event]) * event;
    for (const auto& row : input[event]) shared += row.word;
    ASSERT_EQ(kept.at(event).size(), input[event].size());
    for (std::size_t row = 0; row < input[event].size(); ++row)
      ASSERT_EQ(kept[event][row].value, shared + input[event][row].word - input[event][0].word);
  }
}

CONVOY_TEST(Expressions, AFloatEqualsTheNumberThatItIsWrittenAs) {
  EXPECT_THAT(valuesOf(device, "narrow >= 0.7 && -0.7 == -abs(narrow)"), ElementsAre(1, 0, 0));
  for (const std::string choice :
       {"max(narrow, 0)", "-max(-5, -narrow)", "(narrow < 1 ? narrow : -99.5)"})
    EXPECT_THAT(valuesOf(device, choice + " == 0.7"), ElementsAre(1, 0, 0)) << choice;
  // These are doubles, which the literal has to stay.
  for (const std::string other :
       {"min(narrow, 0.1)", "(narrow > 9 ? narrow : 0.1)", "min(narrow, 0.5) / 5"})
    EXPECT_EQ(valuesOf(device, other + " == 0.1")[0], 1) << other;
}

// The floats are 0.7, NaN and 3.
CONVOY_TEST(Expressions, ATotalOfAFloatAgainstANumberHeedsEdgesAndNans) {
  const std::map<std::string, int> counts{{"< 3", 1},  {"<= 3", 2},   {"> 0.7", 1}, {">= 0.7", 2},
                                          {"== 3", 1}, {"!= 0.7", 2}, {"!= 5", 3},  {"> 3", 0}};
  for (const auto& [test, count] : counts) {
    const int all = count + (count > 0 ? 10 : 0) + (count == 3 ? 100 : 0);
    EXPECT_THAT(valuesOf(device, fmt::format("count({0}) + 10 * any({0}) + 100 * all({0})",
                                             "source.narrow " + test)),
                ElementsAre(all, all, all))
        << test;
  }
  EXPECT_THAT(valuesOf(device, "sum(source.narrow > 1 ? 2 : source.tiny)"),
              ElementsAre(-5, -5, -5));
}

CONVOY_TEST(Expressions, ATotalGoesThroughTheTableThatItsArgumentNames) {
  EXPECT_THAT(valuesOf(device, "count / (1. * sum(count))"), ElementsAre(0.2, 0.4, 0.4));
  EXPECT_THAT(valuesOf(device, "count(source.wide > wide)"), ElementsAre(1, 2, 0));
  EXPECT_THAT(valuesOf(device, "sum(source.wide[source.small] * event.weight)"),
              ElementsAre(1.75, 1.75, 1.75));
  EXPECT_THAT(valuesOf(device, "count(flag) + 10 * count(count == max(count))"),
              ElementsAre(22, 22, 22));
  EXPECT_TRUE(std::isnan(valuesOf(device, "max(narrow)").at(0)));
}

CONVOY_TEST(Expressions, AFaultFailsItsEventAloneAndOnlyIfItIsReached) {
  const std::map<std::string, std::string> faults{
      {"source.wide[0]",
       "(position 1 of the input): in column v, 'source.wide[0]' has an index that is outside"},
      {"source.wide[count(source) - 1]", "has an index that is outside"},
      {"1 + (6 / count(source))", "'(6 / count(source))' divides an integer by zero"},
      {"sum(source.count % source.tiny)",
       "'source.count % source.tiny' divides an integer by zero"},
      {"max(source.count)", "'max(source.count)' has no value"},
      {"sum(source.id)", "too large for an integer"},
      {"event.number * event.number + count(source)", "too large for an integer"},
      {"event.number * 1024 + count(source)", "does not fit into a column of int64"},
      {"1 << count(source) - 1", "shifts by other than"},
      {"count(source) > 0 && source.wide[0] > 0", ""},
      {"count(source) == 0 ? 0 : max(source.count)", ""},
      {"any(source.count / source.tiny < 0)", ""},
      {"1. / count(source) + min(source.wide)", ""}};
  for (const auto& [expression, message] : faults) {
    TestJob job = jobOnMixedRows(
        device, "d = {type = 'Define', columns = {v = '" + expression + "', value = '1'}}");
    job.set("job.on_error=skip");
    job.set("job.batch=2");
    const auto& kept = job.keep<Wholes>("d");
    job.run();
    EXPECT_EQ(kept.size(), message.empty() ? 2U : 1U) << expression;
    if (!message.empty()) {
      EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr(forDevice(device, message))));
    }
  }
}

TEST(Expressions, AMistakeIsShownInItsPlace) {
  EXPECT_THAT(mistakeIn("wide > 40 && abs(eta) < 2.4", "type = 'Select', table = 'source'"),
              testing::EndsWith("c.where: table Mixed has no column 'eta'; its columns are flag, "
                                "tiny, small, count, id, narrow, wide\n"
                                "      wide > 40 && abs(eta) < 2.4\n"
                                "                       ^"));
  const std::map<std::string, std::string> mistakes{
      {"", "expected a value"},
      {"1 >", "expected a value"},
      {"(1 > 2", "expected ')'"},
      {"true ? true", "expected ':'"},
      {"some.", "expected a name"},
      {"1 = 1", "the comparisons are"},
      {"true and true", "write &&"},
      {"not true", "write &&"},
      {"2 ** 2 > 1", "pow(x, 2)"},
      {"2 ^ 2 > 1", "pow(x, 2)"},
      {"1 < 2,5", "decimal point"},
      {"1 < −2", "only ASCII"},
      {"1 < 2 < 3", "do not chain"},
      {"count(some)", "a condition is needed"},
      {"!count(some)", "a condition is needed"},
      {"1.5 & 1 == 1", "two integers"},
      {"1 > 0 & 2 > 0", "do not chain"},
      {"some.wide > 0", "as in some.wide[0]"},
      {"some.wide[0.5] > 0", "has to be an integer"},
      {"some.wide[-1] > 0", "counts from 0"},
      {"any(some.wide > source.wide)", "names some and source.rows"},
      {"sum(1) > 0", "only one value"},
      {"event.number[0] > 0", "only one value"},
      {"event.rho > 0", "source.event.rho"},
      {"rows_wide > 0", "is source.rows.wide here"},
      {"source.rows_wide > 0", "is source.rows.wide here"},
      {"wide > 0", "with its table"},
      {"some[0].wide > 0", "the index comes last"},
      {"some.size() > 0", "write count(jets)"},
      {"count(rows) > 0", "write source.rows"},
      {"count(smoe) > 0", "did you mean 'some'"},
      {"source.rows > 0", "is a table"},
      {"source.row > 0", "did you mean 'rows'"},
      {"count(c) > 0", "form a cycle"},
      {"system(1) > 0", "there is no function 'system'"},
      {"deltaR(1, 2) > 0", "takes 4 arguments"},
      {"18446744073709551616 > 0", "more than 64 bits"},
      {"1e999 > 0", "beyond the range"}};
  for (const auto& [where, message] : mistakes)
    EXPECT_THAT(mistakeIn(where), HasSubstr(message)) << where;
}

TEST(Expressions, HaveALimitOnLengthAndNesting) {
  const auto repeated = [](const std::string& part, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += part;
    return text;
  };
  EXPECT_EQ(valuesOf("cpu", "1" + repeated("+1", 2047)).at(0), 2048);
  EXPECT_EQ(valuesOf("cpu", repeated("flag?1:", 200) + "2").at(1), 2);
  EXPECT_EQ(valuesOf("cpu", repeated("1+(", 31) + "1" + repeated(")", 31)).at(0), 32);
  EXPECT_THAT(mistakeIn("1" + repeated("+1", 2048)), HasSubstr("longer than 4096 characters"));
  for (const std::string& deep : {repeated("(", 4000), repeated("!", 4000), repeated("abs(", 1000),
                                  repeated("1+2*(", 17) + "1" + repeated(")", 17) + ">0"})
    EXPECT_THAT(mistakeIn(deep), HasSubstr("nested more than 32 deep"));
}

TEST(Expressions, DoNotMakeAJobLookForAGpu) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "WordSource", events = 10}
      modules.many = {type = "Cut", where = "count(source) > 2"}
      modules.out = {type = "CsvWriter", when = "many", table = "source", file = "out.csv"})");
  EXPECT_THAT(folder.run("convoy run job.toml").err, HasSubstr("no module has kernels"));
}

CONVOY_TEST(Expressions, AProductIsExactForIntegersAndOneForNoRows) {
  EXPECT_EQ(valuesOf(device, "prod(wide)").at(0), -12);
  EXPECT_THAT(valuesOf(device, "prod(source.wide + wide)"), ElementsAre(-8.25, 4, 88));
  EXPECT_EQ(valuesOf<Wholes>(device, "prod(count * 10000 + 1)").at(0),
            100'001LL * 200'001 * 200'001);
  EXPECT_EQ(valuesOf<Wholes>(device, "prod(count * 100000 + 1)").at(0),
            1'000'001LL * 2'000'001 * 2'000'001);
  EXPECT_THROW(valuesOf<Wholes>(device, "prod(count * 1000000)"), Error);
  TestJob job =
      jobOnMixedRows(device, "d = {type = 'Define', columns = {value = 'prod(source.wide)'}}");
  const auto& products = job.keep<Reals>("d");
  job.run();
  EXPECT_THAT(products, ElementsAre(ElementsAre(Reals::Row{-12}), ElementsAre(Reals::Row{1})));
}

CONVOY_TEST(Expressions, RandomNumbersDifferByRowCallAndModuleAndRepeatInAnyBatch) {
  const auto draw = [](const std::string& on, const std::string& batch) {
    TestJob job = jobOfModules(on, R"toml(
        a = {type = "Define", table = "source", columns = {value = "uniform()"}}
        b = {type = "Define", table = "source", columns = {value = "uniform()"}}
        c = {type = "Define", table = "source", columns = {value = "(uniform() - uniform()) / 2 + 0.5"}}
        d = {type = "Define", columns = {value = "max(source.word * 0 + uniform())"}}
        e = {type = "Define", columns = {value = "uniform() + 0 * count(source)"}})toml");
    job.set("job.batch=" + batch);
    job.feed<Words>("words", randomWords(100, 1, 9));
    std::vector<const Kept<Reals>*> kept;
    for (const char* label : {"a", "b", "c", "d", "e"}) kept.push_back(&job.keep<Reals>(label));
    job.run();
    std::vector<double> all;
    for (const Kept<Reals>* events : kept) {
      for (const Reals::Row& row : *events | std::views::join) all.push_back(row.value);
    }
    return all;
  };
  const std::vector<double> all = draw("cpu", "1");
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), all.size());
  EXPECT_THAT(all, testing::Each(AllOf(testing::Ge(0), testing::Lt(1))));
  EXPECT_EQ(draw(device, "37"), all);
}

CONVOY_TEST(Expressions, GaussHasTheNormalMoments) {
  TestJob job = jobOfModules(
      device, "d = {type = 'Define', table = 'source', columns = {value = 'gauss()'}}");
  job.feed<Words>("words", randomWords(200, 100, 100));
  const auto& kept = job.keep<Reals>("d");
  job.run();
  for (const auto& [power, moment, spread] : {std::tuple(1, 0, 1.0), {2, 1, 1.5}, {4, 3, 10.0}}) {
    double sum = 0;
    for (const Reals::Row& row : kept | std::views::join) sum += std::pow(row.value, power);
    EXPECT_NEAR(sum / 20'000, moment, 4 * spread / std::sqrt(20'000)) << power;
  }
}

TEST(Expressions, OnlyThoseThatDrawRefuseEventsThatCannotBeToldApart) {
  for (const std::string value : {"1", "uniform()"}) {
    TestJob job =
        jobOnMixedRows("cpu", "d = {type = 'Define', columns = {value = '" + value + "'}}");
    job.feedHeaders({{.number = 5}, {.number = 5}});
    job.keep<Reals>("d");
    EXPECT_THAT(errorOf(job), HasSubstr(value == "1" ? "no error" : "random numbers"));
  }
}

}  // namespace convoy::test
