/// `when`, with `&&`, `||` and `!`.
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// `a` is decided on the device and `b` on the host. `late` runs only where `a` has passed.
TestJob formulaJob(const std::string& device, const std::string& formula) {
  TestJob job = makeJob(device, R"([modules]
      there = {type = "OnDevice", table = "source"}
      a = {type = "Cut", where = "count(there) < 9 && event.number % 2 == 1"}
      b-2 = {type = "CountFilter", table = "source"}
      late = {type = "Cut", when = "a", where = "count(there) < 9 && event.number >= 4"}
      step = {type = "MultiplyAdd", words = "source", addend = 1})");
  job.convoySetup().config.setText({"modules", "step", "when"}, formula);
  job.feed<Words>("words", {{}, {}, {{1}}, {{1}}, {}, {}, {{1}}, {{1}}});
  return job;
}

}  // namespace

CONVOY_TEST(When, CombinesFiltersAndCountsOneThatDidNotRunAsNotPassed) {
  const std::map<std::string, std::vector<std::int64_t>> passing{
      {"a && b-2", {3, 7}},
      {"a||b-2", {1, 2, 3, 5, 6, 7}},
      {"!a", {0, 2, 4, 6}},
      {" ( a ) ", {1, 3, 5, 7}},
      {"!(a || b-2)", {0, 4}},
      {"late || !a && b-2", {2, 5, 6, 7}},
      {"(late || !a) && b-2", {2, 6, 7}},
      {"!(a && late)", {0, 1, 2, 3, 4, 6}},
      {"a && !a", {}}};
  for (const auto& [formula, numbers] : passing) {
    TestJob job = formulaJob(device, formula);
    job.set("job.batch=3");
    const Kept<Words>& kept = job.keep<Words>("step");
    job.run();
    EXPECT_EQ(kept.numbers, numbers) << formula;
  }
}

CONVOY_TEST(When, AnEventThatFailsInAFilterDoesNotPassItsNegation) {
  TestJob job = formulaJob(device, "!a&&!late");
  job.set("modules.a.where=count(there) < 9 && 6 / event.number > 2");
  job.set("job.on_error=skip");
  job.keep<Words>("step");
  job.run();
  EXPECT_EQ(statsOf(job, "!a && !late").passed, 5);
  EXPECT_EQ(statsOf(job, "step").passed, 5);
}

TEST(When, AMistakeIsNamed) {
  const std::map<std::string, std::string> mistakes{
      {"a &&", "expected a filter's label at the end"},
      {"a & late", "expected && or || before '& late'"},
      {"(a", "expected ')'"},
      {"a && lat", "did you mean 'late'"},
      {"!source", "is not a filter"},
      {"a || step", "form a cycle"},
      {"count(source) > 1", "a Cut does the rest"},
      {std::string(1000, '(') + "a", "which is the limit"}};
  for (const auto& [formula, message] : mistakes) {
    TestJob job = formulaJob("cpu", formula);
    EXPECT_THAT(errorOf(job), AllOf(HasSubstr("step.when: "), HasSubstr(message))) << formula;
  }
}

}  // namespace convoy::test
