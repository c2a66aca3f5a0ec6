#include "job/memory_modules.hpp"

#include <algorithm>

#include <convoy/services/coverage.hpp>

namespace convoy::detail {

namespace {

struct FedSource : Source {
  using Record = std::size_t;

  void beginJob() override {
    if (std::ranges::all_of(setup->fedHeaders,
                            [](const Job::Header& each) { return each.weight == 1; }))
      inputFactsOf(*this).weights = InputFacts::Weights::None;
  }

  Next next(Record& record) {
    record = position++;
    return record < setup->fedEvents ? Next::Event : Next::End;
  }

  void produce(const Record& record, SourceEvent& event) const {
    if (!setup->fedHeaders.empty()) {
      const Job::Header& header = setup->fedHeaders[record];
      event.setNumber(header.number);
      event.setRun(header.run);
      event.setLuminosityBlock(header.luminosityBlock);
      event.setWeight(header.weight);
    }
    for (const auto& fill : fillers) fill(event, record);
  }

  const JobSetup* setup = nullptr;
  std::vector<std::function<void(Event&, std::size_t)>> fillers;
  std::size_t position = 0;
};

struct WatchingSink : Sink {
  void write(const Event& event) const try { watch(event); } catch (...) {
    callbacks->failWith(std::current_exception());
    throw;
  }

  Callbacks* callbacks = nullptr;
  std::function<void(const Event&)> watch;
};

}  // namespace

const Plugin& memoryModules() {
  static const Plugin plugin{
      .modules = {describeModule<FedSource>("FedSource", "Gives the events that a program feeds"),
                  describeModule<WatchingSink>("WatchingSink", "Shows a product to a program")},
      .devices = {}};
  return plugin;
}

void prepareMemoryModule(JobSetup& setup, const std::string& label, Module& module) {
  if (auto* source = dynamic_cast<FedSource*>(&module)) {
    source->setup = &setup;
    for (const Feeder& feeder : setup.feeders) source->fillers.push_back(feeder(module));
  } else if (auto* sink = dynamic_cast<WatchingSink*>(&module)) {
    sink->callbacks = &setup.callbacks;
    sink->watch = setup.watchers.at(label)(module);
  }
}

}  // namespace convoy::detail
