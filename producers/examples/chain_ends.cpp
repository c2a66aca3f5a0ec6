/// Where the chain workload's events come from, and how they are checked.
#include <algorithm>

#include <convoy/producer.hpp>

#include "words.hpp"

namespace convoy::examples {

class WordSource : public Source {
 public:
  using Record = std::int64_t;

  void configure() override {
    if (minWords_->value_or(0) > *words_) minWords_.reject("is above words");
  }

  void beginJob() override {
    pool_.resize(poolEvents * *words_);
    std::ranges::generate(pool_,
                          [word = 1U]() mutable { return word = step(word ^ word >> 15, 1); });
  }

  Next next(Record& number) {
    if (next_ == *events_) return Next::End;
    number = next_++;
    return Next::Event;
  }

  void produce(const Record& number, SourceEvent& event) const {
    int size = *words_;
    if (*minWords_) size -= static_cast<int>(Random(number)() % (size - **minWords_ + 1));
    std::copy_n(pool_.data() + number % poolEvents * *words_, size,
                event.create(output_, size).word);
  }

  std::int64_t skip(std::int64_t events) override {
    events = std::min(events, *events_ - next_);
    next_ += events;
    return events;
  }
  std::optional<double> progress() const override {
    return static_cast<double>(next_) / static_cast<double>(std::max<std::int64_t>(*events_, 1));
  }
  std::vector<std::optional<std::int64_t>> parts() const override { return {*events_}; }

 private:
  static constexpr std::int64_t poolEvents = 64;

  Parameter<std::int64_t> events_{
      this, "events", 1'000'000, "The number of events", {.atLeast = 0}};
  Parameter<int> words_{this, "words", 1024, "Words in an event", {.atLeast = 0, .atMost = 1e7}};
  Parameter<std::optional<int>> minWords_{this,
                                          "min_words",
                                          std::nullopt,
                                          "If set, sizes are uniform from this to words",
                                          {.atLeast = 0}};
  Output<Words> output_{this, "words", "Random words, copied from a pool of 64 events"};
  std::vector<std::uint32_t> pool_;
  /// In a cache line of its own: it changes with each event, while other threads read the rest.
  alignas(64) std::int64_t next_ = 0;
};
CONVOY_MODULE(WordSource, "Example: makes events of random words");

/// A filter and not a sink, so that it runs in parallel.
struct CheckWords : Filter {
  Input<Words> first{this, "first", "The words before the chain"};
  Input<Words> last{this, "last", "The words after it"};
  Parameter<std::vector<std::uint32_t>> addends{this, "addends", required,
                                                "Those of the chain's modules, in order"};

  bool accept(const Event& event) const {
    const Words::ConstView before = event.read(first), after = event.read(last);
    if (before.size() != after.size()) throw Error("the chain has changed the number of words");
    if (before.size() == 0) return true;
    const auto i = static_cast<std::uint32_t>(event.number()) % before.size();
    std::uint32_t word = before.word[i];
    for (const std::uint32_t addend : *addends) word = step(word, addend);
    if (after.word[i] != word) throw Error("word " + std::to_string(i) + " is wrong");
    return true;
  }
};
CONVOY_MODULE(CheckWords,
              "Example: fails an event unless one of its words has been through the chain");

struct CheckOrder : Sink {
  void write(const Event& event) {
    if (expected.value_or(event.number()) != event.number())
      throw Error("event " + std::to_string(*expected) + " was to come next");
    expected = event.number() + 1;
  }
  std::optional<std::int64_t> expected;
};
CONVOY_MODULE(CheckOrder,
              "Example: fails the job unless each event's number is one above the last");

}  // namespace convoy::examples
