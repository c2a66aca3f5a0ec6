/// Optional inputs, and lists of inputs on the device.
#include <fmt/format.h>

#include <convoy/batch.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

struct JoinOnHost : BatchProducer {
  Input<Words> words{this, "words", "A table", {.optional = true}};
  Input<Note> note{this, "note", "An object", {.optional = true}};
  Output<Note> output{this, "note", "What was there"};

  void produce(EventBatch& batch) const {
    const Offsets offsets = batch.read(words).offsets;
    for (int index = 0; index < batch.size(); ++index) {
      Event event = batch[index];
      event.put(output,
                {fmt::format("{} {} {}", event.has(words), offsets[index + 1] - offsets[index],
                             event.has(note) && !event.read(note).text.empty())});
    }
  }
};
CONVOY_MODULE(JoinOnHost, "Says which of its inputs an event has");

struct LateInput : Producer {
  std::optional<Input<Words>> input;
  void configure() override { input.emplace(this, "words", "Too late"); }
  void produce(Event& event) const { event.read(*input); }
};
CONVOY_MODULE(LateInput, "Declares an input in configure");

namespace {

bool hasMultiple(const std::vector<Words::Row>& words, std::uint32_t of) {
  return std::ranges::any_of(words, [&](const Words::Row& row) { return row.word % of == 0; });
}

std::uint32_t sumPlusOne(const std::vector<Words::Row>& words) {
  std::uint32_t sum = 1;
  for (const auto [word] : words) sum += word;
  return sum;
}

}  // namespace

CONVOY_TEST(Rejoining, BranchesBehindFiltersOnEitherSideMeetAgain) {
  const WordEvents events = randomWords(150, 0, 7), once = stepped(events, {1}),
                   twice = stepped(events, {1, 1});
  WordEvents expected;
  for (std::size_t event = 0; event < events.size(); ++event) {
    const bool onHost = events[event].size() % 3 != 0, onDevice = !hasMultiple(events[event], 5);
    if (onDevice && hasMultiple(twice[event], 31)) continue;
    expected.push_back({{onHost ? sumPlusOne(once[event]) : 0},
                        {onDevice ? sumPlusOne(twice[event]) : 0},
                        {onDevice ? sumPlusOne(once[event]) : 0},
                        {sumPlusOne(events[event])},
                        {0},
                        {onDevice ? static_cast<std::uint32_t>(events[event].size()) + 1 : 0}});
  }
  for (const char* batch : {"job.batch=1", "job.batch=16", "job.debug=true"}) {
    TestJob job = makeJob(device, R"(
        job = {on_error = "skip", max_errors = 150, threads = 4}
        [modules]
        onHost = {type = "SizeNotMultiple", words = "source"}
        onDevice = {type = "NoWordIsMultiple", words = "source", of = 5}
        never = {type = "SizeNotMultiple", words = "source", of = 1}
        a = {type = "MultiplyAdd", words = "source", when = "onHost"}
        b1 = {type = "Stalled", words = "source", when = "onDevice", seconds = 0.0005}
        b2 = {type = "MultiplyAdd", words = "b1"}
        b = {type = "FailMultiples", words = "b2", of = 31}
        c = {type = "PacedProducer", words = "source", when = "onDevice"}
        none = {type = "MultiplyAdd", words = "b1", when = "never"}
        record = {type = "RecordWords", words = "b1"}
        sums = {type = "SumBranches", branches = ["a", "b", "c", "source", "none"], record = "record"})");
    job.set(batch);
    job.feed<Words>("words", events);
    const WordEvents& sums = job.keep<Words>("sums");
    job.run();
    EXPECT_EQ(sums, expected) << batch;
  }
}

CONVOY_TEST(Rejoining, AModuleOnTheHostLearnsWhatEachEventHas) {
  const WordEvents events = randomWords(40, 0, 7);
  TestJob job = makeJob(device, R"(
      [modules]
      onHost = {type = "SizeNotMultiple", words = "source"}
      onDevice = {type = "NoWordIsMultiple", words = "source", of = 5}
      words = {type = "MultiplyAdd", words = "source", when = "onDevice"}
      note = {type = "Annotate", when = "onHost"}
      joined = {type = "JoinOnHost", words = "words", note = "note"})");
  job.feed<Words>("words", events);
  const auto& joined = job.keep<Note>("joined");
  job.run();

  std::vector<Note> expected;
  for (const auto& words : events) {
    const bool passes = !hasMultiple(words, 5);
    expected.push_back(
        {fmt::format("{} {} {}", passes, passes ? words.size() : 0, words.size() % 3 != 0)});
  }
  EXPECT_EQ(joined, expected);
}

CONVOY_TEST(Rejoining, AnOptionalKeyMayBeLeftOut) {
  TestJob job =
      makeJob(device, "modules = {sums.type = 'SumBranches', joined.type = 'JoinOnHost'}");
  job.feed<Words>("words", WordEvents(3));
  const WordEvents& sums = job.keep<Words>("sums");
  const auto& joined = job.keep<Note>("joined");
  job.run();

  EXPECT_EQ(sums, WordEvents(3, {{0}}));
  EXPECT_EQ(joined, std::vector<Note>(3, {"false 0 false"}));
}

TEST(Rejoining, AnInputDeclaredInConfigureIsRefusedByTheCheck) {
  TestJob job = makeJob("cpu", "modules.late.type = 'LateInput'");
  job.feed<Words>("words", WordEvents(1));
  EXPECT_THAT([&] { job.check(); }, testing::ThrowsMessage<ConfigError>(
                                        HasSubstr("input 'words' is declared in configure")));
}

}  // namespace convoy::test
