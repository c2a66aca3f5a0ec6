/// Random pipelines, each run serially on the CPU and then in other ways that must give the same.
#include <fmt/format.h>
#include <random>

#include "support/jobs.hpp"

namespace convoy::test {

namespace {

class RandomPipeline {
 public:
  explicit RandomPipeline(int seed) : random_(seed) {
    const int events = pick({1, 40, 300, 1500});
    input_ = randomWords(events, 0, pick({1, 6, 70}), seed);
    const int blockEvents = pick({1, 3, 500});
    for (int event = 0; event < events; ++event)
      headers_.push_back({7 + event, event / (5 * blockEvents), 1, event / blockEvents});
    for (int count = 2 + pick(9); count > 0; --count) pick(3) == 0 ? addFilter() : addProducer();
    for (const char* label : {"sumA", "sumB"})
      add(label, fmt::format("type = 'SumEachRun', words = '{}'", anyTable()));
  }

  int pick(std::size_t below) { return static_cast<int>(random_() % below); }
  int pick(std::initializer_list<int> values) { return values.begin()[pick(values.size())]; }

  /// All that the job's sinks get, and its failures. Empty if the config is refused.
  std::string run(const std::string& device, const std::vector<std::string>& settings) const {
    TestJob job = makeJob(device, "job = {on_error = 'skip', max_errors = 9999}\n" + config);
    for (const std::string& setting : settings) job.set(setting);
    job.feed<Words>("words", input_);
    job.feedHeaders(headers_);
    std::map<std::string, std::string> seen;
    for (const std::string& table : watched_) {
      job.watch<Words>(table, [&text = seen[table]](const Event& event, Words::ConstView words) {
        text += fmt::format(" {}:", event.number());
        for (int row = 0; row < words.size(); ++row) text += fmt::format("{},", words.word[row]);
      });
    }
    try {
      job.run();
    } catch (const ConfigError&) {
      return "";
    }
    for (const std::string& warning : job.warnings()) {
      if (warning.starts_with("sum")) seen[warning.substr(0, 4)] += warning;
    }
    for (const auto& skipped : job.report().skipped)
      seen["skipped"] += fmt::format(" {}", skipped.position);
    std::string all;
    for (const auto& [name, text] : seen) all += fmt::format("{}:{}\n", name, text);
    return all;
  }

  std::string config;

 private:
  const std::string& anyOf(const std::vector<std::string>& labels) {
    return labels[pick(labels.size())];
  }
  const std::string& anyTable() { return anyOf(tables_); }

  void add(const std::string& label, const std::string& keys) {
    std::string when;
    if (!filters_.empty() && pick(3) == 0) {
      when = anyOf(filters_);
      if (pick(3) == 0) when += anyOf({" && ", " || ", " && !"}) + anyOf(filters_);
      when = ", when = '" + when + "'";
    }
    config += fmt::format("modules.{} = {{{}{}}}\n", label, keys, when);
  }

  /// In the keys, {0} and {1} stand for tables, and {2} for a number.
  void addOneOf(const std::vector<std::string>& kinds, std::vector<std::string>& labels) {
    const std::string label = fmt::format("m{}", tables_.size() + filters_.size()),
                      first = anyTable(), second = anyTable(), keys = anyOf(kinds);
    add(label, fmt::format(fmt::runtime(keys), first, second, pick({2, 7, 31})));
    labels.push_back(label);
  }

  void addProducer() {
    addOneOf({"type = 'MultiplyAdd', words = '{0}', addend = {2}",
              "type = 'PacedProducer', words = '{0}'", "type = 'BatchMultiplyAdd', words = '{0}'",
              "type = 'HostBatchMultiplyAdd', words = '{0}', fail_at = {2}",
              "type = 'KeepLow', words = '{0}'", "type = 'FetchAll', words = '{0}'",
              "type = 'FailMultiples', words = '{0}', of = {2}1",
              "type = 'Misbehave', words = '{0}', how = 'before', at = [{2}, 9]",
              "type = 'Misbehave', words = '{0}', how = 'await', at = [{2}]",
              "type = 'SumBranches', branches = ['{0}', '{1}']",
              "type = 'Select', table = '{0}', where = 'word % {2} > 0'",
              "type = 'Select', table = '{0}', sort_by = 'word / (word % {2}1)', first = {2}",
              "type = 'Define', table = '{0}', columns = {{n{2} = 'word + count({1})'}}"},
             tables_);
    if (pick(2) == 0) watched_.push_back(tables_.back());
  }

  void addFilter() {
    addOneOf({"type = 'SizeNotMultiple', words = '{0}', of = {2}",
              "type = 'NoWordIsMultiple', words = '{0}', of = {2}7",
              "type = 'Cut', where = 'sum({0}.word) % {2} > 0'",
              "type = 'Cut', where = '{0}.word[0] % 3 != event.number % {2}'"},
             filters_);
  }

  std::mt19937 random_;
  WordEvents input_;
  std::vector<Job::Header> headers_;
  std::vector<std::string> tables_{"source"}, filters_, watched_{"source"};
};

}  // namespace

CONVOY_TEST(RandomPipelines, GiveWhatASerialRunOnTheCpuGives) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  constexpr int seeds = 24;  // Each takes twenty times as long there.
#else
  constexpr int seeds = 120;
#endif
  int accepted = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    RandomPipeline pipeline(seed);
    const std::string expected = pipeline.run("cpu", {"job.threads=1", "job.batch=1"});
    if (expected.empty()) continue;
    ++accepted;
    std::vector<std::string> settings{fmt::format("job.threads={}", pipeline.pick({1, 4})),
                                      fmt::format("job.seed={}", seed)};
    if (const int batch = pipeline.pick({0, 5, 64, 2000}); batch > 0)
      settings.push_back(fmt::format("job.batch={}", batch));
    if (pipeline.pick(3) == 0) settings.emplace_back("job.memory_budget=200000");
    ASSERT_TRUE(pipeline.run(device, settings) == expected)
        << "seed " << seed << ", " << testing::PrintToString(settings) << "\n"
        << pipeline.config;
  }
  EXPECT_GT(accepted, seeds * 7 / 12);
}

CONVOY_TEST(RandomPipelines, AReducerFollowsThousandsOfBlocksInOneBatch) {
  TestJob job =
      makeJob(device, "job.batch = 3000\nmodules.sum = {type = 'SumEachRun', words = 'step1'}\n" +
                          chainOf(1));
  const WordEvents input = randomWords(3000, 1, 1);
  std::vector<Job::Header> headers(input.size());
  std::uint32_t sum = 0;
  for (int event = 0; const auto& words : stepped(input, {1})) {
    headers[event].luminosityBlock = event;
    sum += words[0].word;
    ++event;
  }
  job.feed<Words>("words", input);
  job.feedHeaders(headers);
  job.run();
  EXPECT_THAT(job.warnings(), ElementsAre(fmt::format("sum: 0 has {}", sum)));
}

}  // namespace convoy::test
