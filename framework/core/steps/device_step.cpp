#include "steps/device_step.hpp"

#include <fmt/format.h>

#include "plan/columns.hpp"

namespace convoy::detail {

DeviceStep::DeviceStep(Batch& batch, int node)
    : ModuleStep(batch, node),
      recorder_(batch.streamOf(node)),
      streamsByDevice_(batch.job.devices.size()) {
  for (const OutputSpec* output : module.convoyOutputs) {
    appended_[output].overflow = {
        node, fmt::format("a kernel went past the capacity of table '{}'; reserve more rows",
                          output->name)};
  }
}

// The states give their memory back to the streams.
DeviceStep::~DeviceStep() { freeMemory(); }

bool DeviceStep::advance(int round) {
  if (round == 0) {
    if (!begin()) return true;
    asynchronous = batch.device().traits().asynchronous;
    native_ = false;
    fetchMaps_.clear();
    checkSites_.clear();
    for (auto& [output, table] : appended_) table.counters = nullptr;
    joinStream();
    if (mustAwaitEarlierKernels()) {
      phase_ = Phase::AwaitingEarlierKernels;
      awaitStream(recorder_);
      return false;
    }
  } else if (phase_ == Phase::AwaitingOwnKernels) {
    dropMaskedEvents();
    return true;
  } else if (phase_ == Phase::AwaitingEarlierKernels) {
    dropMaskedEvents();
    recorder_.setMask(batch.workOf(node).mask = nullptr);
  }

  phase_ = Phase::Calling;
  awaitsStream_ = false;
  recorder_.recordMark();
  recorder_.endMerging();
  const bool ended = runRound();
  if (batch.halted()) return true;
  Heartbeat& heartbeat = batch.job.workers.heartbeat();
  events.size() == 1 ? heartbeat.moveTo(*this, events[0]) : heartbeat.enter(node);
  recorder_.recordMark();
  if (!ended) {
    awaitsStream_ ? awaitStream(recorder_) : recorder_.submit();
    return false;
  }
  finish();
  if (!mustAwaitOwnKernels()) return true;
  phase_ = Phase::AwaitingOwnKernels;
  awaitStream(recorder_);
  return false;
}

/// An object on the host may own memory that the module's kernels are filling. Its readers are not
/// in this stream, and no mask reaches them.
bool DeviceStep::mustAwaitOwnKernels() const {
  return streams_ != nullptr &&
         (streams_->hasUnfinishedCalls() || batch.workOf(node).mask != nullptr) &&
         std::ranges::any_of(module.convoyOutputs, [](const OutputSpec* output) {
           return output->place == Place::Host && output->type.object != nullptr;
         });
}

/// Whether the module can be called only once the host knows what earlier kernels have done. The
/// mask does not reach a library call, a launch for the whole batch, or code on the host.
bool DeviceStep::mustAwaitEarlierKernels() {
  const bool needsSizes = type.calling == Calling::WholeBatch && packer.fetchSizes();
  // An event that is masked must not fail for the memory that this module would take for it.
  const bool ignoresMask = planned.ignoresMask || batch.extent().hasAllMemory;
  return needsSizes || (ignoresMask && batch.workOf(node).mask != nullptr) ||
         (planned.needsDecisions && !planned.openFilters.empty());
}

bool DeviceStep::runRound() {
  if (type.onFiber && streams_ == nullptr) {
    std::unique_ptr<EventStreams>& made = streamsByDevice_[batch.extent().device];
    const RunSettings& settings = batch.job.settings;
    if (made == nullptr) {
      made = batch.device().backend().makeEventStreams(
          *this, type, settings.mergesPlainCalls && !settings.debug);
    }
    streams_ = made.get();
  }
  bool ended = true;
  const auto callThrough = [&](DeviceScope* device) {
    try {
      ended = callModule(device);
    } catch (...) {
      afterThrow();
      batch.failures.recordException(node, Failure::unknownEvent, false);
    }
  };
  if (streams_ == nullptr) {
    callThrough(this);
    return ended;
  }
  streams_->beginRound();
  // The CUDA calls of another task would be taken for those of the event that is running.
  isolate([&] { callThrough(streams_); });
  streams_->endRound();
  return ended;
}

void DeviceStep::finish() {
  if (type.kind == Kind::Filter) {
    MaskWord* decisions = ensureMask();
    if (asynchronous) {
      const std::size_t bytes = batch.extent().size * sizeof(MaskWord);
      auto* onHost = reinterpret_cast<MaskWord*>(recorder_.fetched.allocateForAll(bytes));
      recorder_.recordTransfer(Space::Pinned, onHost, decisions, bytes);
      decisions = onHost;
    }
    batch.events.expectDecisions(node, decisions);
  }
  endNode();
  if (asynchronous) return;
  // The kernels have run, and no download will follow that could notice what they have found.
  if (!checkSites_.empty() || !appended_.empty()) dropMaskedEvents();
  batch.events.applyDecisions(node);
}

void DeviceStep::drained() {
  frames.unwind();
  if (streams_ != nullptr) streams_->drained();
}

std::size_t DeviceStep::endBatch() {
  return streams_ != nullptr ? std::exchange(streams_, nullptr)->endBatch() : 0;
}

void DeviceStep::beforeEvent(int event) {
  event_ = event;
  recorder_.beginEvent(event);
  if (native_) recorder_.useStream().native();  // A coroutine may have moved to another thread.
}

void DeviceStep::afterEvent() {
  if (!native_) return;
  recorder_.useStream().checkNativeCalls();
  if (batch.job.settings.debug) recorder_.useStream().synchronize();
}

bool DeviceStep::atAwait(bool /*forReply*/) {
  afterEvent();
  return true;
}

void DeviceStep::afterThrow() noexcept {
  if (planned.seesStream) recorder_.useStream().forgetNativeError();
}

void* DeviceStep::record(const KernelInfo& kernel, const Grid& grid, const Counter* counter) {
  return batch.allocateFor(node, event_,
                           [&] { return recorder_.recordLaunch(kernel, grid, counter); });
}

void DeviceStep::afterCall() {
  afterEvent();  // Otherwise our own launch would be blamed for an error in the module's.
  flush();
  if (batch.job.settings.debug) recorder_.useStream().synchronize();
}

void DeviceStep::requireCudaProducer(const char* function) const {
  if (planned.seesStream) return;
  throw Error(
      fmt::format("a producer that calls {}() must derive from convoy::{}", function,
                  type.calling == Calling::WholeBatch ? "CudaBatchProducer" : "CudaProducer"));
}

CUstream_st* DeviceStep::stream() {
  requireCudaProducer("stream");
  afterCall();
  native_ = true;
  if (realStream().native() == nullptr) realStream().synchronize();
  return realStream().native();
}

CUstream_st* DeviceStep::mergedStream() {
  requireCudaProducer("mergedStream");
  return stream();
}

bool DeviceStep::suspend() {
  awaitsStream_ = true;
  // This marks the stream as busy, so that the step takes a hold and frees its worker.
  recorder_.useStream();
  return frames.suspend();
}

void DeviceStep::flush() {
  batch.allocateFor(node, event_, [this] { recorder_.submit(); });
}

void DeviceStep::noteUnmerged(std::string_view call, const char* reason) {
  auto& noted = batch.workOf(node).traffic.unmerged;
  auto known = noted.find(call);
  if (known == noted.end()) known = noted.try_emplace(std::string(call)).first;
  known->second.insert(reason);
}

const void* DeviceStep::selectDevice() {
  recorder_.useStream().native();
  return &batch.device();
}

void* DeviceStep::scratch(std::int64_t count, std::size_t bytesEach) {
  const std::size_t bytes = checkedSize(count) * bytesEach;
  Arena& arena = batch.products[planned.scratch].arena;
  return batch.allocateFor(node, event_, [&] {
    return event_ == wholeBatch ? arena.allocateForAll(bytes) : arena.allocate(bytes);
  });
}

void DeviceStep::zero(void* memory, int bytes) {
  const Bytes range{static_cast<std::byte*>(memory)};
  batch.allocateFor(node, event_, [&] { recorder_.recordOwn(range, bytes); });
}

void* DeviceStep::stage(const void* data, std::size_t bytes) {
  countMoved(bytes);
  return batch.allocateFor(node, event_, [&] { return recorder_.stage(data, bytes); });
}

void DeviceStep::countMoved(std::size_t bytes) {
  if (asynchronous) batch.workOf(node).traffic.bytes += static_cast<std::int64_t>(bytes);
}

Alarm DeviceStep::alarm(const char* message) {
  auto site = checkSites_.find(message);
  if (site == checkSites_.end())
    site = checkSites_.emplace(message, AlarmCause{node, message}).first;
  return {batch.events.alarm(std::max(event_, 0)), &site->second, maskWord()};
}

MaskWord* DeviceStep::maskWord() {
  MaskWord* mask = ensureMask();
  if (event_ != wholeBatch) return mask + event_;
  recorder_.setMask(nullptr);
  return mask;
}

Counter* DeviceStep::counterOf(const OutputSpec& output) {
  Appended& table = appended_.at(&output);
  if (table.counters == nullptr) stageCounters(table);
  return table.counters + event_;
}

[[gnu::noinline]] void DeviceStep::stageCounters(Appended& table) {
  MaskWord* mask = ensureMask();
  const std::size_t bytes = (events.back() + 1) * sizeof(Counter);
  const StreamRecorder::Staged room = batch.allocateFor(
      node, Failure::unknownEvent, [&] { return recorder_.reserveStaged(bytes); });
  auto* counters = reinterpret_cast<Counter*>(room.pinned);
  for (const int event : events)
    counters[event] = {0, {batch.events.alarm(event), &table.overflow, mask + event}};
  table.counters = reinterpret_cast<Counter*>(room.device);
  countMoved(bytes);
}

const TableRef* DeviceStep::fetch(const TableRef& table, const Schema& schema) {
  const std::size_t bytes = static_cast<std::size_t>(table.capacity) * schema.rowBytes();
  const ColumnMap*& map = fetchMaps_[&schema];
  TableRef* copy = batch.allocateFor(node, event_, [&] {
    if (map == nullptr) map = recorder_.stageMap(mapColumns(schema, schema));
    return new (recorder_.fetched.allocate(sizeof(TableRef)))
        TableRef{recorder_.fetched.allocate(bytes), nullptr, 0, table.capacity};
  });
  recorder_.recordTableCopy({table, *copy, map, &copy->capacity},
                            bytes > 0 ? table.capacity : std::min(table.capacity, 1));
  countMoved(bytes + sizeof(int));
  awaitsStream_ = true;
  // A launch of the module's own that follows must not overtake the copy.
  if (native_ || batch.job.settings.debug) afterCall();
  return copy;
}

}  // namespace convoy::detail
