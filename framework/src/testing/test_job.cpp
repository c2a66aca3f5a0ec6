#include <fmt/format.h>

#include "device/selection.hpp"
#include "pieces/piecewise_job.hpp"
#include "testing/test_rig.hpp"

namespace convoy {

namespace detail {

namespace {

struct TestSource : Source {
  using Record = std::size_t;

  Next next(Record& record) {
    record = position++;
    return record < rig->events ? Next::Event : Next::End;
  }

  void produce(const Record& record, SourceEvent& event) const {
    if (!rig->headers.empty()) {
      event.setNumber(rig->headers[record].number);
      event.setRun(rig->headers[record].run);
      event.setWeight(rig->headers[record].weight);
    }
    for (const auto& fill : fillers) fill(event, record);
  }

  const TestRig* rig = nullptr;
  std::vector<std::function<void(Event&, std::size_t)>> fillers;
  std::size_t position = 0;
};

struct TestSink : Sink {
  void write(const Event& event) const { keep(event); }
  std::function<void(const Event&)> keep;
};

void setEvents(TestRig& rig, std::size_t events) {
  if (rig.events.value_or(events) != events)
    throw Error(fmt::format("{} events are fed here, and {} were before", events, *rig.events));
  rig.events = events;
  rig.config.set(R"(source={type="TestSource"})");
}

void prepare(const TestRig& rig, const std::string& label, Module& module) {
  if (auto* source = dynamic_cast<TestSource*>(&module)) {
    source->rig = &rig;
    for (const Feeder& feeder : rig.feeders) source->fillers.push_back(feeder(module));
  } else if (auto* sink = dynamic_cast<TestSink*>(&module)) {
    sink->keep = rig.keepers.at(label)(module);
  }
}

}  // namespace

std::optional<std::string> whyNoGpu() {
  try {
    Registry registry;
    registry.loadDefaults([](Level /*level*/, const std::string& /*message*/) {});
    openCudaCards(registry, {0});
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

bool gpuRequired() {
  const char* value = std::getenv("CONVOY_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace detail

using namespace detail;

TestJob::TestJob(const std::string& device, const std::string& config, bool isPath,
                 const Plugin& own)
    : rig_(std::make_unique<TestRig>()) {
  rig_->config = isPath ? Config::read(config) : Config::parse(config, "test.toml");
  rig_->config.setText({"job", "device"}, device);
  rig_->own = &own;
}

TestJob::TestJob(TestJob&& other) noexcept = default;
TestJob::~TestJob() = default;

void TestJob::set(const std::string& assignment) { rig_->config.set(assignment); }

void TestJob::feedHeaders(std::vector<Header> headers) {
  setEvents(*rig_, headers.size());
  rig_->headers = std::move(headers);
}

void TestJob::addFeeder(std::size_t events, Feeder feeder) {
  setEvents(*rig_, events);
  rig_->feeders.push_back(std::move(feeder));
}

void TestJob::addKeeper(const std::string& product, Keeper keeper) {
  const std::string label = fmt::format("keep-{}", rig_->keepers.size());
  rig_->config.setText({"modules", label, "type"}, "TestSink");
  rig_->config.setText({"modules", label, "product"}, product);
  rig_->keepers[label] = std::move(keeper);
}

void TestJob::run() {
  TestRig& rig = *rig_;
  rig.warnings.clear();
  std::mutex mutex;
  const Log log = [&](Level level, const std::string& message) {
    const std::scoped_lock lock(mutex);
    if (level == Level::Warning) rig.warnings.push_back(message);
  };
  const Plugin kit{.modules = {describeModule<TestSource>("TestSource", "Gives a test's events"),
                               describeModule<TestSink>("TestSink", "Keeps a product for a test")},
                   .devices = {}};
  Pipeline pipeline(rig.config, log,
                    {{&kit, rig.own}, [&](const std::string& label, Module& module) {
                       prepare(rig, label, module);
                     }});
  const Cards cards = rig.cards.empty() ? openCards(pipeline) : rig.cards;
  pipeline.warnOfDoubts();
  if (pipeline.options().inPieces() && !rig.keepers.empty())
    throw Error("a test job that keeps products cannot use shard, mpi or resume");
  rig.report = pipeline.options().inPieces() ? runInPieces(pipeline, cards, rig.control, nullptr)
                                             : runJob(pipeline, cards, rig.control);
}

const std::vector<std::string>& TestJob::warnings() const { return rig_->warnings; }

}  // namespace convoy
