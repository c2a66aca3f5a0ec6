/// Modules without kernels, which the host's compiler builds.
#include <any>
#include <fstream>
#include <mutex>
#include <thread>

#include <convoy/producer.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

namespace {
void pause(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }
}  // namespace

struct PacedSource : Source {
  using Record = std::int64_t;

  Parameter<std::int64_t> events{this, "events", 10, "The number of events"};
  Parameter<double> seconds{this, "seconds", 0, "How long each takes to read"};
  Parameter<std::int64_t> throwInNext{this, "throw_in_next", -1, "An event's number"};
  Parameter<std::int64_t> throwInProduce{this, "throw_in_produce", -1, "An event's number"};
  Output<Words> output{this, "words", "The event's number"};
  std::int64_t position = 0;

  Next next(Record& number) {
    pause(*seconds);
    if (position == *throwInNext) throw std::logic_error("as asked");
    number = position++;
    return number < *events ? Next::Event : Next::End;
  }
  void produce(const Record& number, SourceEvent& event) const {
    if (number == *throwInProduce) throw std::logic_error("as asked");
    event.create(output, 1).word[0] = static_cast<std::uint32_t>(number);
  }
};
CONVOY_MODULE(PacedSource, "A source that may be slow, or throw");

/// Has four parts of one event each. Its estimate of the cross-section is the number of parts read.
struct RefiningSource : Source {
  using Record = int;

  Output<Words> output{this, "words", "No words"};
  Parameter<std::optional<InputFile>> scale{this, "scale", std::nullopt,
                                            "A file with a factor for it"};
  int position = 0, end = 4;

  std::vector<std::optional<std::int64_t>> parts() const override { return {1, 1, 1, 1}; }
  void openPart(int part) override { position = part, end = part + 1; }
  Next next(Record& /*record*/) {
    if (position == end) return Next::End;
    ++position;
    return Next::Event;
  }
  void produce(const Record& /*record*/, SourceEvent& event) const { event.create(output, 0); }
  std::optional<SampleTotals> describeSample(const SampleTotals& read) override {
    double factor = 1;
    if (*scale) std::ifstream((*scale)->path) >> factor;
    return {{read.events, read.sumW, read.sumW2, {{factor * position, 0}}}};
  }
};
CONVOY_MODULE(RefiningSource, "A generator that refines its cross-section");

struct PacedProducer : Producer {
  Input<Words> input{this, "words", "The words"};
  Output<Words> output{this, "words", "As MultiplyAdd makes them"};
  Parameter<std::uint32_t> addend{this, "addend", 1, "What is added"};
  Parameter<double> seconds{this, "seconds", 0, "How long each event takes"};

  void produce(Event& event) const {
    pause(*seconds);
    const Words::ConstView in = event.read(input);
    const Words::View out = event.create(output, in.size());
    for (int i = 0; i < in.size(); ++i) out.word[i] = examples::step(in.word[i], *addend);
  }
};
CONVOY_MODULE(PacedProducer, "MultiplyAdd on the host");

struct PacedSink : Sink {
  Input<AnyTable> input{this, "table", "Any table"};
  Parameter<double> seconds{this, "seconds", 0, "How long each event takes"};
  Parameter<std::int64_t> throwAt{this, "throw_at", -1, "An event's number"};

  void write(const Event& event) const {
    pause(*seconds);
    if (event.number() == *throwAt) throw std::logic_error("as asked");
  }
};
CONVOY_MODULE(PacedSink, "A sink that may be slow, or throw");

struct SizeNotMultiple : Filter {
  Input<Words> input{this, "words", "The words"};
  Parameter<int> of{this, "of", 3, "The divisor"};

  bool accept(const Event& event) const { return event.read(input).size() % *of != 0; }
};
CONVOY_MODULE(SizeNotMultiple, "Passes events by their size");

struct Drift : Producer {
  Output<Reals> output{this, "values", "1, or from event 5 on something else in each job"};
  double salt = 0;

  void beginJob() override {
    salt = 1 + Random(std::chrono::steady_clock::now().time_since_epoch().count()).uniform();
  }
  void produce(Event& event) const {
    event.create(output, 1).value[0] = event.number() < 5 ? 1 : salt;
  }
};
CONVOY_MODULE(Drift, "Is not reproducible");

struct Fickle : Filter {
  Parameter<bool> throws{this, "throws", false, "Whether it fails the event, or rejects it"};
  bool firstJob = false;

  void beginJob() override {
    static std::atomic<int> jobs = 0;
    firstJob = jobs++ == 0;
  }
  bool accept(const Event& event) const {
    if (firstJob || event.number() != 6) return true;
    if (*throws) throw std::logic_error("as asked");
    return false;
  }
};
CONVOY_MODULE(Fickle, "Passes event 6 only in the first job of a process");

struct Annotate : Producer {
  Output<Note> note{this, "note", "Always the same"};

  void produce(Event& event) const { event.put(note, {"text"}); }
};
CONVOY_MODULE(Annotate, "Makes a product that is no table");

struct AwaitForever : Producer {
  Output<Words> output{this, "words", "None"};
  mutable std::mutex mutex;
  mutable std::vector<std::any> unanswered;

  Task produce(Event& event) const {
    event.create(output, 0);
    if (event.number() == 0) {
      pause(0.5);  // For the next event to get under way.
      throw std::logic_error("as asked");
    }
    Pending<int> pending;
    {
      const std::scoped_lock lock(mutex);
      unanswered.emplace_back(pending.reply());
    }
    co_await pending;
  }
};
CONVOY_MODULE(AwaitForever, "Fails event 0, and never ends any other");

CONVOY_TABLE(Uniforms, (double, value));

struct DrawUniform : Producer {
  Output<Uniforms> output{this, "value", "The event's first random number"};
  void produce(Event& event) const { event.create(output, 1).value[0] = event.random().uniform(); }
};
CONVOY_MODULE(DrawUniform, "Draws a random number on the host");

struct RunCommand : Filter {
  Parameter<std::string> command{this, "command", required, "A line for the shell"};
  mutable std::once_flag once;

  bool accept(const Event& /*event*/) const {
    std::call_once(once, [this] {
      // NOLINTNEXTLINE(bugprone-command-processor): the test gives the command
      if (std::system(command->c_str()) != 0) throw Error("the command has failed");
    });
    return true;
  }
};
CONVOY_MODULE(RunCommand, "Runs a command when the first event comes");

}  // namespace convoy::test
