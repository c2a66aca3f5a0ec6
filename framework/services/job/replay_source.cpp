#include "job/replay_source.hpp"

#include <cstring>

#include <convoy/services/coverage.hpp>

#include "job/job_runner.hpp"

namespace convoy::detail {

namespace {

/// One table of all the events in memory, as columns with offsets.
class RecordedTable {
 public:
  explicit RecordedTable(const Output<AnyTable>& output)
      : output_(&output), columns_(schema().columns().size()) {}

  void append(const AnyTable::ConstView& table) {
    for (int column = 0; column < std::ssize(columns_); ++column) {
      const auto* values = static_cast<const std::byte*>(
          table.data(table.schema().column(schema().columns()[column].name)));
      columns_[column].insert(columns_[column].end(), values,
                              values + table.size() * widthAt(column));
    }
    offsets_.push_back(offsets_.back() + table.size());
  }

  /// The batch begins with the recorded event `first`, and goes on with the first after the last.
  void fill(SourceBatch& batch, std::size_t first) const {
    const std::size_t events = offsets_.size() - 1;
    std::vector<std::int64_t> offsets(batch.size() + 1);
    for (std::size_t index = 0, event = first; index + 1 < offsets.size(); ++index) {
      offsets[index + 1] = offsets[index] + offsets_[event + 1] - offsets_[event];
      if (++event == events) event = 0;
    }
    const AnyTable::View table = batch.create(*output_, offsets);
    for (std::int64_t done = 0, from = offsets_[first]; done < table.size(); from = 0) {
      const std::int64_t rows = std::min(table.size() - done, offsets_.back() - from);
      for (int column = 0; column < std::ssize(columns_); ++column) {
        const std::size_t width = widthAt(column);
        std::memcpy(static_cast<std::byte*>(table.data(column)) + done * width,
                    columns_[column].data() + from * width, rows * width);
      }
      done += rows;
    }
  }

 private:
  const Schema& schema() const { return *output_->columnsInUse(); }
  std::size_t widthAt(int column) const { return widthOf(schema().columns()[column].type); }

  const Output<AnyTable>* output_;
  std::vector<std::vector<std::byte>> columns_;
  std::vector<std::int64_t> offsets_{0};
};

class ReplaySource : public BatchSource {
 public:
  using Range = std::int64_t;  ///< The position of its first event.

  void configure() override {
    try {
      setUpReading();
    } catch (const Error& error) {
      config_.reject(error.what());
    }
    const JobRunner original(reading_.convoySetup());
    for (const OutputSpec* output : original.source().convoyOutputs) {
      if (output->type.schema != nullptr)
        outputs_.emplace_back(this, output->name, output->description,
                              schemas_.emplace_back(*output->type.schema));
    }
    InputFacts &own = inputFactsOf(*this), &given = inputFactsOf(original.source());
    own.lacksNumber = true;
    std::tie(own.weights, own.weightColumns, own.lacksRun, own.lacksBlock) =
        std::tie(given.weights, given.weightColumns, given.lacksRun, given.lacksBlock);
    if (outputs_.empty()) config_.reject("its source makes no table");
  }

  void beginJob() override {
    const auto first = std::ranges::find_if(outputs_, &Output<AnyTable>::columnsInUse);
    reading_.watch<AnyTable>(
        "source." + (first != outputs_.end() ? *first : outputs_[0]).name,
        [this](const Event& event, const auto& /*table*/) {
          headers_.push_back({0, event.run(), event.weight(), event.luminosityBlock()});
        });
    for (const Output<AnyTable>& output : outputs_) {
      if (output.columnsInUse() == nullptr) continue;
      reading_.watch<AnyTable>(
          "source." + output.name,
          [&recorded = tables_.emplace_back(output)](const Event& /*event*/, const auto& table) {
            recorded.append(table);
          });
    }
    reading_.run();
    for (const std::string& warning : reading_.warnings()) warn(warning);
    if (headers_.empty()) throw Error("the source of " + config_->path + " has no events");
  }

  Next claim(Range& first, Claim& claim) {
    first = next_;
    claim.add(static_cast<int>(skip(claim.room())));
    return next_ < *events_ ? Next::Event : Next::End;
  }

  void fill(const Range& first, SourceBatch& batch) const {
    forEach(first, batch,
            [](SourceEvent event, const Job::Header& own) { event.setWeight(own.weight); });
    for (const RecordedTable& table : tables_)
      table.fill(batch, (first + batch.first()) % headers_.size());
  }

  void identify(const Range& first, SourceBatch& batch) const {
    forEach(first, batch, [](SourceEvent event, const Job::Header& own) {
      event.setRun(own.run);
      event.setLuminosityBlock(own.luminosityBlock);
    });
  }

  std::int64_t skip(std::int64_t events) override {
    const std::int64_t skipped = std::min(events, *events_ - next_);
    next_ += skipped;
    return skipped;
  }
  std::vector<std::optional<std::int64_t>> parts() const override { return {*events_}; }
  std::optional<double> progress() const override {
    return static_cast<double>(next_) / static_cast<double>(*events_);
  }

  const JobSetup* outer = nullptr;

 private:
  template <class Set>
  void forEach(Range first, SourceBatch& batch, const Set& set) const {
    std::size_t at = (first + batch.first()) % headers_.size();
    for (int index = 0; index < batch.size(); ++index) {
      set(batch[index], headers_[at]);
      if (++at == headers_.size()) at = 0;
    }
  }

  /// Leaves the other config with its source and its plugins alone.
  void setUpReading() {
    Config config = Config::read(config_->path);
    const Value* source = config.root().find("source");
    if (const Value* type = source != nullptr ? source->find("type") : nullptr;
        type != nullptr && type->scalar.text == "ReplaySource")
      throw Error("must name a config whose source is of another type");
    if (const Value* job = config.root().find("job")) {
      for (const Value& key : std::vector(job->children)) {
        if (key.key != "plugins") config.remove("job", key.key);
      }
    }
    config.set("modules={}");
    config.set("job.device=cpu");
    config.set("job.max_events=" + std::to_string(*distinct_));
    JobSetup& setup = reading_.convoySetup();
    if (outer != nullptr) {
      setup.own = outer->own;
      for (const std::string& plugin : outer->config.addedPlugins()) config.addPlugin(plugin);
    }
    setup.config = std::move(config);
  }

  Parameter<InputFile> config_{this, "config", required, "The config whose source is read, once"};
  Parameter<std::int64_t> events_{
      this, "events", required, "How many events to give, numbered from 0", {.atLeast = 1}};
  Parameter<std::int64_t> distinct_{this,
                                    "distinct_events",
                                    10'000,
                                    "The most events to read and keep in memory",
                                    {.atLeast = 1}};

  Job reading_{""};
  std::deque<Schema> schemas_;
  std::deque<Output<AnyTable>> outputs_;
  std::deque<RecordedTable> tables_;
  std::vector<Job::Header> headers_;
  alignas(64) std::int64_t next_ = 0;  ///< Apart from what the other threads read.
};

}  // namespace

const Plugin& replaySource() {
  static const Plugin plugin{
      .modules = {describeModule<ReplaySource>(
          "ReplaySource",
          "Repeats the events of any source from memory, to time a pipeline without its input")},
      .devices = {}};
  return plugin;
}

void prepareReplaySource(const JobSetup& setup, Module& module) {
  if (auto* source = dynamic_cast<ReplaySource*>(&module)) source->outer = &setup;
}

}  // namespace convoy::detail
