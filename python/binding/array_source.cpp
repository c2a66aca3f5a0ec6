#include "array_source.hpp"

#include <deque>
#include <fmt/format.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "coverage/digest.hpp"
#include "io/event_keys.hpp"
#include "io/limits.hpp"
#include "strided_copy.hpp"
#include "view.hpp"

namespace convoy::python {

namespace {

template <class T>
using HostValues = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Adds the number of values, and some from all over the array. `stride` counts in values, each of
/// which has `width` bytes.
void addSamplesOf(const void* values, std::size_t count, std::int64_t stride, std::size_t width,
                  detail::Digest& digest) {
  constexpr std::size_t most = 1 << 14;
  std::string bytes = fmt::format("{} ", count);
  for (std::size_t index = 0; index < count; index += count / most + 1) {
    const std::int64_t offset = stride * static_cast<std::int64_t>(index * width);
    bytes.append(static_cast<const char*>(values) + offset, width);
  }
  digest.add(bytes);
}

struct FedTable {
  explicit FedTable(nb::handle table)
      : offsets(nb::cast<std::optional<HostValues<std::int64_t>>>(table.attr("offsets"))),
        schema(readSchema(table)) {}

  std::int64_t firstRowOf(std::int64_t event) const { return offsets ? (*offsets)(event) : event; }
  void checkLengths(std::int64_t events) const {
    for (std::int64_t event = 0; offsets && event < events; ++event) {
      if (const auto rows = firstRowOf(event + 1) - firstRowOf(event); rows > limits::eventRows)
        throw Error(fmt::format("the event at position {} has {} rows in {}, and the limit is {}",
                                event, rows, schema.name(), limits::eventRows));
    }
  }

  std::optional<HostValues<std::int64_t>> offsets;
  std::vector<ForeignArray> columns;
  Schema schema;

 private:
  Schema readSchema(nb::handle table) {
    std::vector<Column> named;
    for (const auto [name, values] : nb::cast<nb::dict>(table.attr("columns"))) {
      const ForeignArray& array = columns.emplace_back(nb::cast<ForeignArray>(values));
      named.push_back({nb::cast<std::string>(name), columnTypeOf(array.dtype()).value()});
    }
    return {nb::cast<std::string>(table.attr("name")), std::move(named), {.oneRow = !offsets}};
  }
};

struct Feed {
  explicit Feed(nb::handle feed)
      : events(nb::cast<std::int64_t>(feed.attr("events"))),
        numbers(nb::cast<decltype(numbers)>(feed.attr("number"))),
        runs(nb::cast<decltype(runs)>(feed.attr("run"))),
        blocks(nb::cast<decltype(blocks)>(feed.attr("luminosity_block"))),
        weights(nb::cast<decltype(weights)>(feed.attr("weight"))),
        weightName(nb::cast<std::string>(feed.attr("weight_name"))),
        weightColumn(nb::cast<std::string>(feed.attr("weight_column"))),
        sumW(nb::cast<decltype(sumW)>(feed.attr("sum_w"))) {
    for (const nb::handle table : feed.attr("tables")) tables.emplace_back(table);
  }

  /// Arrays are known as a file is, by their size and some of their contents.
  std::uint64_t digest() const {
    detail::Digest all;
    const auto add = [&](const auto& given) {
      if (given) addSamplesOf(given->data(), given->size(), 1, given->itemsize(), all);
    };
    for (const FedTable& table : tables) {
      add(table.offsets);
      for (const ForeignArray& array : table.columns)
        addSamplesOf(array.data(), array.size(), array.stride(0), array.itemsize(), all);
    }
    add(numbers);
    add(runs);
    add(blocks);
    add(weights);
    return all.value();
  }

  std::int64_t events;
  std::optional<HostValues<std::int64_t>> numbers, runs, blocks;
  std::optional<HostValues<double>> weights;
  std::string weightName, weightColumn;
  std::optional<double> sumW;
  std::deque<FedTable> tables;
};

class ArraySource : public BatchSource, public CoveringSource {
 public:
  using Range = std::int64_t;  ///< The first event.

  explicit ArraySource(std::shared_ptr<const Feed> feed) : feed_(std::move(feed)) {
    for (const FedTable& table : feed_->tables)
      outputs_.emplace_back(this, table.schema.name(), "From Python", table.schema);
  }

  void configure() override {
    using enum InputFacts::Weights;
    InputFacts& facts = inputFactsOf(*this);
    facts.weights = feed_->weights ? Some : None;
    facts.weightName = feed_->weightName;
    facts.weightColumns = {feed_->weightColumn, "event.genWeight"};
    facts.lacksNumber = !feed_->numbers;
    facts.lacksRun = !feed_->runs;
    facts.lacksBlock = !feed_->blocks;
    for (const FedTable& table : feed_->tables) table.checkLengths(feed_->events);
  }

  Coverage cover(const SampleTotals& read) override {
    Coverage coverage{read};
    if (next_ > first_) coverage.spans.push_back({digest_, first_, next_});
    if (!feed_->sumW || read.events == 0) return coverage;
    const double share = static_cast<double>(read.events) / static_cast<double>(feed_->events);
    coverage.sample = {read.events, share * *feed_->sumW, NAN};
    coverage.job = digest_;  // It is the total of these arrays, so it cannot be that of others too.
    return coverage;
  }

  void beginJob() override {
    keys_.beginFile(inputFactsOf(*this).keyOfFile(digest_));
    if (!feed_->numbers || !jobDrawsRandom()) return;
    for (std::int64_t event = 0; event < feed_->events; ++event)
      ofEvents_.push_back(
          keys_.next(feed_->runs ? (*feed_->runs)(event) : 0, (*feed_->numbers)(event)));
  }

  std::int64_t skip(std::int64_t events) override {
    events = advance(events);
    first_ = next_;
    return events;
  }
  std::optional<double> progress() const override {
    return static_cast<double>(next_) / std::max(static_cast<double>(feed_->events), 1.0);
  }
  Next claim(Range& first, Claim& claim) {
    first = next_;
    claim.add(static_cast<int>(advance(claim.room())));
    return next_ < feed_->events ? Next::Event : Next::End;
  }

  void fill(const Range& claimed, SourceBatch& batch) const {
    const std::int64_t first = claimed + batch.first();
    for (int index = 0; feed_->weights && index < batch.size(); ++index)
      batch[index].setWeight((*feed_->weights)(first + index));
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      if (outputs_[index].columnsInUse() != nullptr)
        fillTable(feed_->tables[index], outputs_[index], first, batch);
    }
  }

  void identify(const Range& claimed, SourceBatch& batch) const {
    const std::int64_t first = claimed + batch.first();
    for (int index = 0; index < batch.size(); ++index) {
      SourceEvent event = batch[index];
      if (feed_->numbers) event.setNumber((*feed_->numbers)(first + index));
      if (feed_->runs) event.setRun((*feed_->runs)(first + index));
      if (feed_->blocks) event.setLuminosityBlock((*feed_->blocks)(first + index));
      event.distinguish(ofEvents_.empty() ? keys_.file() : ofEvents_[first + index]);
    }
  }

 private:
  std::int64_t advance(std::int64_t events) {
    events = std::min(events, feed_->events - next_);
    next_ += events;
    return events;
  }

  static void fillTable(const FedTable& table, const Output<AnyTable>& output, std::int64_t first,
                        SourceBatch& batch) {
    const std::int64_t firstRow = table.firstRowOf(first);
    std::vector<std::int64_t> offsets(batch.size() + 1);
    for (std::int64_t event = first; std::int64_t& offset : offsets)
      offset = table.firstRowOf(event++) - firstRow;
    const AnyTable::View rows = batch.create(output, offsets);

    std::vector<StridedCopy> copies;
    for (int index = 0; const Column& column : rows.schema().columns()) {
      const ForeignArray& array = table.columns[table.schema.column(column.name)];
      const std::int64_t step = array.stride(0) * static_cast<int>(array.itemsize());
      copies.push_back({static_cast<const std::byte*>(array.data()) + firstRow * step,
                        static_cast<std::byte*>(rows.data(index++)), column.type, step});
    }
    copyOnHost(copies, rows.size());
  }

  std::shared_ptr<const Feed> feed_;
  std::deque<Output<AnyTable>> outputs_;
  std::uint64_t digest_ = feed_->digest();
  EventKeys keys_;
  std::vector<std::uint64_t> ofEvents_;  ///< Their keys, if a number may repeat.
  std::int64_t first_ = 0, next_ = 0;
};

}  // namespace

detail::ModuleType arraySourceType(nb::handle feed) {
  detail::ModuleType type{.name = "ArraySource",
                          .description = "Gives the arrays of a Python program",
                          .mayDrawRandom = &detail::libraryDrawsRandom};
  BatchSource::convoyDescribe<ArraySource>(type);
  type.make = [arrays = std::make_shared<const Feed>(feed)] {
    return std::make_unique<ArraySource>(arrays);
  };
  return type;
}

}  // namespace convoy::python
