/// What a batch module gets in place of an `Event` and a `ScopedContext`.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include <convoy/claim.hpp>

namespace convoy {

/// Event i of a batch has the rows from `offsets[i]` up to `offsets[i + 1]`, and the first is 0.
using Offsets = std::span<const std::int64_t>;

/// A table of a whole batch: each column of `rows` is one array over all events. The offsets are on
/// the host, wherever the rows are.
template <class Rows>
struct Columns {
  Rows rows;
  Offsets offsets;
};

/// The events of a batch that a module runs for, in input order. Those that a filter has rejected,
/// or that have failed, are not among them.
class EventBatch {
 public:
  explicit EventBatch(detail::EventLoop& loop) : loop_(&loop) {}
  EventBatch(const EventBatch&) = delete;
  EventBatch& operator=(const EventBatch&) = delete;

  int size() const { return static_cast<int>(loop_->end - loop_->next); }
  /// One event, for its number and weight, its conditions, and products that are not tables.
  Event operator[](int event) const { return loop_->eventAt<Event>(event); }

  template <Table T>
  Columns<typename T::ConstView> read(const Input<T>& input) const {
    const detail::PackedTable packed = loop_->batch.pack(input.links[0], detail::Place::Host);
    return {T::template convoyView<typename T::ConstView>(packed.table), packed.offsets};
  }
  Columns<AnyTable::ConstView> read(const Input<AnyTable>& input) const {
    return readAny(input.links[0]);
  }
  Columns<AnyTable::ConstView> read(const TableInputs& inputs, int index) const {
    return readAny(inputs.links[index]);
  }

  /// Makes a table for all events at once, with uninitialised rows.
  template <Table T>
  typename T::View create(const Output<T>& output, Offsets offsets) {
    return T::template convoyView<typename T::View>(loop_->batch.makePacked(output, offsets));
  }
  AnyTable::View create(const Output<AnyTable>& output, Offsets offsets) {
    if (output.made == nullptr) detail::refuseUnread(output);
    return {loop_->batch.makePacked(output, offsets), *output.made};
  }

  /// Fails one event. An exception from a batch module belongs to no event, and ends the job.
  void fail(int event, const std::string& cause) { loop_->batch.fail(loop_->next[event], cause); }

  /// The weight of each event. It may be empty instead, if all have the weight 1.
  std::span<const double> weights() const { return loop_->batch.weights(); }

 protected:
  detail::EventLoop& loop() const { return *loop_; }

 private:
  Columns<AnyTable::ConstView> readAny(const detail::Link& link) const {
    const detail::PackedTable packed = loop_->batch.pack(link, detail::Place::Host);
    return {{packed.table, *packed.schema}, packed.offsets};
  }

  detail::EventLoop* loop_;
};

/// The batch as a `BatchFilter` sees it on the host. An event passes unless it is rejected.
class FilterBatch : public EventBatch {
 public:
  using EventBatch::EventBatch;

  void rejectUnless(int event, bool passes) {
    using enum detail::Outcome;
    detail::Outcome& outcome = loop().outcomes[loop().next[event]];
    outcome = std::min(outcome, passes ? Passed : Rejected);
  }
};

/// The batch as a `BatchSource` sees it.
class SourceBatch : public EventBatch {
 public:
  using EventBatch::EventBatch;

  SourceEvent operator[](int event) const { return loop().eventAt<SourceEvent>(event); }
  /// Which of the range's events is the first of this batch. It is 0 unless memory has run short,
  /// and the range is run as several smaller batches.
  int first() const { return loop().firstInClaim; }
};

namespace detail {

template <class View>
class DeviceAnyView {
 public:
  explicit DeviceAnyView(const View& view) : view_(view) {}

  int size() const { return view_.size(); }
  const Schema& schema() const { return view_.schema(); }
  /// Calls `visitor` with a `DeviceArray` of the right type that holds the column's values.
  template <class Visitor>
  decltype(auto) visit(int column, const Visitor& visitor) const {
    return view_.visit(column, [&](auto* values) { return visitor(DeviceArray(values, size())); });
  }
  /// The host may pass its pointers on to kernels, and must not use them.
  const View& raw() const { return view_; }

 private:
  View view_;
};

}  // namespace detail

/// The rows of a table on the device, whose type is known only from the config.
using DeviceAnyTable = detail::DeviceAnyView<AnyTable::ConstView>;

/// Lets a kernel say how many of its rows each event uses; made by `BatchContext::resize`.
struct BatchSizes {
  detail::Counter* convoyCounters;
  const int* convoyEvents;

  /// They are the first of those that the offsets give the event.
  CONVOY_KERNEL void set(int event, int rows) const {
    convoyCounters[convoyEvents[event]].rows = rows;
  }
};

/// A `T` for each GPU, such as a library's handle or a model, which `BatchContext::state` gives.
/// It is made when its GPU first needs it, with that GPU current, and lives as long as the
/// module.
template <class T>
class CardState {
 public:
  explicit CardState(std::function<std::unique_ptr<T>()> make = std::make_unique<T>)
      : make_(std::move(make)) {}

 private:
  friend class BatchContext;
  struct OfGpu {
    std::mutex inUse;
    std::unique_ptr<T> value;
  };

  OfGpu& of(const void* gpu) const {
    const std::scoped_lock lock(mutex_);
    return gpus_[gpu];
  }

  std::function<std::unique_ptr<T>()> make_;
  mutable std::mutex mutex_;
  mutable std::map<const void*, OfGpu> gpus_;
};

/// A batch module's access to the device. A launch here is one launch, for the whole batch.
class BatchContext : public DeviceContext {
 public:
  explicit BatchContext(detail::EventLoop& loop)
      : DeviceContext(loop.device, loop.reportsCalls), loop_(&loop) {}

  /// Takes a `DeviceInput`, or the `Input` of a module that runs on either side. Gives a table as
  /// `Columns`, and any other product as a `DeviceArray` with an element for each event.
  template <template <class> class In, class T>
  auto read(const In<T>& input) {
    static_assert(!std::is_same_v<In<T>, DeviceInputs<T>>,
                  "a list is read as gpu.read(inputs, index)");
    return readAll<T>(input.links[0]);
  }
  template <class T>
  auto read(const DeviceInputs<T>& inputs, int index) {
    return readAll<T>(inputs.links[index]);
  }
  Columns<DeviceAnyTable> read(const TableInputs& inputs, int index) {
    const detail::PackedTable packed = packOnDevice(inputs.links[index]);
    return {DeviceAnyTable({packed.table, *packed.schema}), packed.offsets};
  }
  /// The product of one event, as conditions are best read.
  template <class T>
  auto read(const DeviceInput<T>& input, int event) const {
    return handleOf<T>(loop_->scope.inputs[input.links[0].index]->of(loop_->next[event]));
  }

  /// Makes a table for all events at once, with uninitialised rows. It takes a `DeviceOutput`, or
  /// the `Output` of a module that runs on either side.
  template <template <class> class Out, class T>
  auto create(const Out<T>& output, Offsets offsets) {
    if (output.made == nullptr) detail::refuseUnread(output);
    const detail::TableRef table = loop_->batch.makePacked(output, offsets);
    if constexpr (Table<T>) {
      return DeviceTable<typename T::View>(table);
    } else {
      return detail::DeviceAnyView(AnyTable::View(table, *output.made));
    }
  }
  /// Leaves each event with no rows of a table that has been created, until a kernel sets their
  /// number.
  BatchSizes resize(const detail::OutputSpec& output) {
    auto* counters = static_cast<detail::Counter*>(
        stage(nullptr, (loop_->end[-1] + 1) * sizeof(detail::Counter)));
    return {loop_->scope.outputs[output.index]->packed.counter = counters, events()};
  }
  /// A kernel argument with which to fail events, giving `message` as the cause. This module's own
  /// later kernels still run for them.
  BatchCheck check(const char* message) { return {device().alarm(message), events()}; }

  /// Makes a product that is not a table, as an uninitialised array with an element for each event.
  template <detail::Object T>
  DeviceArray<T> create(const DeviceOutput<T>& output) {
    std::vector<std::int64_t> offsets(loop_->end - loop_->next + 1);
    for (std::int64_t event = 0; std::int64_t& offset : offsets)
      offset = event++ * detail::wordsIn<T>;
    return arrayOf<T>(loop_->batch.makePacked(output, offsets));
  }

  /// The state of the batch's GPU. Until this module's function returns, no other batch has it.
  template <class T>
  T& state(const CardState<T>& state) {
    auto& own = state.of(device().selectDevice());
    if (!held_.contains(&own)) held_.emplace(&own, own.inUse);
    if (own.value == nullptr) own.value = state.make_();
    return *own.value;
  }

  /// For a reducer: the host's copy of an array, which has its values by the time of `add`.
  template <class T>
  std::span<const T> download(const DeviceArray<T>& array) {
    return {reinterpret_cast<const T*>(fetchArray(array)->data),
            static_cast<std::size_t>(array.size())};
  }

 private:
  friend class BatchFilter;

  BatchDecision decision() { return {device().maskWord(), events()}; }
  const int* events() {
    if (events_ == nullptr) events_ = upload(std::span(loop_->next, loop_->end)).raw();
    return events_;
  }
  detail::PackedTable packOnDevice(const detail::Link& link) {
    const detail::PackedTable packed = loop_->batch.pack(link, detail::Place::Device);
    endCall();
    return packed;
  }
  template <class T>
  auto readAll(const detail::Link& link) {
    const detail::PackedTable packed = packOnDevice(link);
    if constexpr (Table<T>) {
      using Rows = DeviceTable<typename T::ConstView>;
      return Columns<Rows>{Rows(packed.table), packed.offsets};
    } else if constexpr (detail::Object<T>) {
      return arrayOf<const T>(packed.table);
    } else {
      return Columns<DeviceAnyTable>{DeviceAnyTable({packed.table, *packed.schema}),
                                     packed.offsets};
    }
  }
  template <class T>
  DeviceArray<T> arrayOf(const detail::TableRef& words) const {
    static_assert(alignof(T) <= 16, "a product of a whole batch may be aligned to 16 at most");
    const auto events = static_cast<int>(loop_->end - loop_->next);
    if (words.capacity != events * detail::wordsIn<T>)
      throw Error("an optional input that some events lack has to be read event by event");
    return {detail::Scope::objectAt<T>(words), events};
  }

  detail::EventLoop* loop_;
  const int* events_ = nullptr;  ///< On the device: the index in the batch of each.
  std::map<const void*, std::unique_lock<std::mutex>> held_;
};

}  // namespace convoy
