#include <future>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(Awaiting, EachEventFetchesAsOftenAsItLikesAndTheBatchStillMerges) {
  TestJob job = makeJob(device, R"(
      job.batch = 40
      modules.low = {type = "KeepLow", words = "source"}
      modules.m = {type = "FetchAll", words = "low"})");
  WordEvents input = randomWords(40, 0, 20);
  job.feed<Words>("words", input);
  const auto& notes =
      job.keep<Note>("m.note");  // Made by nvcc's library, and read by this program.
  job.run();

  for (std::size_t event = 0; event < input.size(); ++event) {
    std::erase_if(input[event], [](Words::Row row) { return row.word >= 0xC0000000; });
    std::string expected = std::to_string(input[event].size());
    for (std::uint32_t round = 1; round <= event % 4 && !input[event].empty(); ++round) {
      expected += " " + std::to_string(examples::step(input[event][0].word, round));
    }
    EXPECT_EQ(notes[event].text, expected);
  }
  EXPECT_LE(statsOf(job, "m").launches, 9);
}

/// Its server answers nobody until eight events are waiting.
struct AskServer : Producer {
  Output<int> answer{this, "answer", "Twice the event's number"};
  mutable std::mutex mutex;
  mutable std::vector<std::pair<int, Pending<int>::Reply>> waiting;
  mutable std::vector<std::jthread> servers;

  Task produce(Event& event) const {
    Pending<int> pending;
    ask(static_cast<int>(event.number()), pending.reply());
    event.put(answer, co_await pending);
  }

  void ask(int number, const Pending<int>::Reply& reply) const {
    const std::scoped_lock lock(mutex);
    waiting.emplace_back(number, reply);
    if (waiting.size() < 8) return;
    servers.emplace_back([requests = std::exchange(waiting, {})]() mutable {
      for (const auto& [asked, to] : requests) {
        if (asked == 21) to.fail(std::make_exception_ptr(std::runtime_error("the server refused")));
        if (asked != 22) to.set(2 * asked);
      }
      requests.clear();
    });
  }
};
CONVOY_MODULE(AskServer, "Awaits another thread");

TEST(Awaiting, OutsideWorkHoldsNoWorker) {
  TestJob job = makeJob("cpu", R"(
      job = {threads = 1, batch = 4, on_error = "skip"}
      source = {type = "PacedSource", events = 24}
      modules.ask.type = "AskServer")");
  const Kept<int>& answers = job.keep<int>("ask");
  job.run();

  ASSERT_EQ(answers.size(), 22U);
  for (std::size_t i = 0; i < answers.size(); ++i) EXPECT_EQ(answers[i], 2 * answers.numbers[i]);
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("event 21: the server refused"),
                                          HasSubstr("event 22: an awaited reply was dropped")));
}

struct CountInSlot : Producer {
  SlotState<int> calls{this};
  Output<int> count{this, "count", "The events that this slot has had"};

  void produce(Event& event) const { event.put(count, ++event.state(calls)); }
};
CONVOY_MODULE(CountInSlot, "Keeps state");

TEST(SlotState, LastsFromBatchToBatchAndIsNotShared) {
  TestJob job = makeJob("cpu",
                        "job = {threads = 4, batch = 10}\nsource = {type = 'WordSource', events = "
                        "2000}\nmodules.m.type = 'CountInSlot'");
  const Kept<int>& counts = job.keep<int>("m");
  job.run();

  EXPECT_LE(std::ranges::count(counts, 1), 8);
  for (std::size_t i = 0; i < counts.size(); ++i) EXPECT_EQ((counts[i] - 1) % 10, i % 10);
}

}  // namespace convoy::test
