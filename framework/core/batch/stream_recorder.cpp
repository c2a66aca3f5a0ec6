#include "batch/stream_recorder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fmt/format.h>

#include "base/text.hpp"

namespace convoy::detail {

using Form = KernelInfo::Form;

std::string kernelName(const KernelInfo& kernel) {
  if (kernel.isPlain()) return kernel.signature;
  std::string_view name = kernel.signature;
  constexpr std::string_view lead = "Kernel = ";
  if (const auto start = name.find(lead); start != std::string_view::npos)
    name.remove_prefix(start + lead.size());
  name = name.substr(0, name.rfind(']'));
  const std::size_t scope = name.find_last_of(":&", name.find('<', 1));
  return std::string(name.substr(scope + 1));
}

void StreamRecorder::open(PooledDevice& device, Forecasts& forecasts, int events) {
  device_ = &device;
  events_ = events;
  traits_ = &device.traits();
  const Space pinned = traits_->asynchronous ? Space::Pinned : Space::Host;
  fetched.open(device.memory(), pinned, forecasts.fetched, events);
  stagedPinned_.open(device.memory(), pinned, forecasts.staged, events);
  stagedDevice_.open(device.memory(), Space::Device, forecasts.staged, events);
}

std::size_t StreamRecorder::close() noexcept {
  abandon();
  stream_.reset();
  busy_ = false;
  for (const MemoryBlock& block : spares) device_->memory().give(block);
  spares.clear();
  return fetched.close() + stagedPinned_.close() + stagedDevice_.close();
}

void StreamRecorder::beginNode(int node, Traffic& traffic) {
  endMerging();
  node_ = node;
  traffic_ = &traffic;
  mask_ = nullptr;
}

void StreamRecorder::setMask(MaskWord* mask) {
  mask_ = mask;
  for (std::size_t call = floor_; call < count_; ++call) calls_[call].launch.table.mask = mask;
}

StreamRecorder::Call& StreamRecorder::addCall() {
  if (count_ == calls_.size()) calls_.emplace_back();
  Call& call = calls_[count_++];
  call.node = node_;
  call.launch = {};
  call.entries = {};
  call.room = 0;
  return call;
}

void StreamRecorder::checkGrid(const KernelInfo& kernel, const Grid& grid) const {
  const auto refuse = [&](int given, const char* what, const std::string& valid) {
    throw Error(fmt::format("kernel {} is launched with {} {}; it may have {}", kernelName(kernel),
                            given, what, valid));
  };
  if (grid.blocks < 0) refuse(grid.blocks, "blocks", "0 or more");
  if (grid.threads < 32 || grid.threads > 1024 || grid.threads % 32 != 0) {
    refuse(grid.threads, "threads a block", "a multiple of 32 up to 1024");
  }
  if (grid.sharedBytes < 0 || grid.sharedBytes > traits_->maxSharedBytes) {
    refuse(grid.sharedBytes, "bytes of shared memory",
           fmt::format("up to {} on this device", traits_->maxSharedBytes));
  }
}

void StreamRecorder::prepareCall(const KernelInfo& kernel, const Grid& grid) {
  if (kernel.form == Form::Launch) checkGrid(kernel, grid);
  // Either limit keeps the number of teams within an int.
  const std::int64_t mostExtents = kernel.form == Form::ForEach ? std::int64_t{1} << 40 : INT32_MAX;
  const auto accepts = [&](const Call& call) {
    return call.launch.kernel == &kernel && call.launch.grid.threads == grid.threads &&
           call.extents + grid.blocks <= mostExtents;
  };
  while (cursor_ < count_ && !accepts(calls_[cursor_])) ++cursor_;
  if (cursor_ == count_) {
    Call& call = addCall();
    call.launch = {&kernel, {0, grid.threads, 0}, {.mask = mask_}};
    call.extents = call.mostExtent = 0;
    call.leastExtent = grid.blocks;
    ++traffic_->launches;
  } else if (kernel.form == Form::PlainUnmerged) {
    ++traffic_->launches;
  }
  Call& call = calls_[cursor_];
  if (call.launch.table.count * kernel.entryBytes == call.entries.size()) growEntries(call);
  if (kernel.form != Form::PlainUnmerged)
    call.room = static_cast<int>(call.entries.size() / kernel.entryBytes);
  call.launch.grid.sharedBytes = std::max(call.launch.grid.sharedBytes, grid.sharedBytes);
}

/// A short table is written to a buffer, and staged once its size is known. A long one is written
/// straight into staged memory, with room for as many entries as the events so far suggest.
void StreamRecorder::growEntries(Call& call) {
  constexpr std::size_t longTable = 16 << 10;
  const std::size_t each = call.launch.kernel->entryBytes, used = call.entries.size();
  if (used < longTable || !traits_->asynchronous) {
    if (call.buffer.size() < 2 * used + each) call.buffer.resize(2 * used + each);
    call.entries = std::span(call.buffer).first(2 * used + each);
    return;
  }
  const int event = std::max(event_, 0);  // A call for a whole batch has none.
  const std::int64_t count = call.launch.table.count, left = events_ - event;
  const std::int64_t more = std::min(left, count * left / (event + 1) * 5 / 4);
  const Staged room = reserveStaged((count + std::max(more, count / 4 + 1)) * each);
  std::memcpy(room.pinned, call.entries.data(), used);
  call.entries = {room.pinned, room.bytes};
  call.launch.table.entries = room.device;
}

void StreamRecorder::recordTransfer(Space to, void* target, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
  addCall().action = [=](Stream& stream) {
    to == Space::Device ? stream.upload(target, source, bytes)
                        : stream.download(target, source, bytes);
  };
  traffic_->bytes += static_cast<std::int64_t>(bytes);
}

void StreamRecorder::recordMark() {
  addCall().action = [this, node = node_](Stream& stream) {
    observers_.notify(&Observer::streamReached, batch_, node, stream);
  };
}

StreamRecorder::Staged StreamRecorder::reserveStaged(std::size_t bytes) {
  std::byte* pinned = stagedPinned_.allocate(bytes);
  if (!traits_->asynchronous) return {pinned, pinned, bytes};
  std::byte* device = stagedDevice_.allocate(bytes);
  // An upload grows only within one block, since it may not span two even if they happen to touch.
  if (!staged_.empty() && stagedPinned_.sameBlock(staged_.back().pinned, pinned) &&
      stagedDevice_.sameBlock(staged_.back().device, device) &&
      pinned - staged_.back().pinned == device - staged_.back().device) {
    staged_.back().bytes = pinned + bytes - staged_.back().pinned;
  } else if (bytes > 0) {
    staged_.push_back({device, pinned, bytes});
  }
  return {device, pinned, bytes};
}

void* StreamRecorder::stage(const void* data, std::size_t bytes) {
  const Staged room = reserveStaged(bytes);
  data != nullptr ? std::memcpy(room.pinned, data, bytes) : std::memset(room.pinned, 0, bytes);
  return room.device;
}

const ColumnMap* StreamRecorder::stageMap(std::span<const ColumnCopy> columns,
                                          const AlarmCause** alarms) {
  const ColumnMap map{stage(columns), static_cast<int>(columns.size()), alarms, mask_};
  return static_cast<const ColumnMap*>(stage(&map, sizeof map));
}

/// The teams of a `forEach` get as many threads as its events have elements on average.
void StreamRecorder::formTeams(Call& call) {
  const KernelInfo& kernel = *call.launch.kernel;
  ArgumentTable& table = call.launch.table;
  int share = 1, teamsInBlock = 1;
  if (kernel.form == Form::ForEach) {
    const auto mean = static_cast<unsigned>((call.extents + table.count - 1) / table.count);
    table.teamShift = std::countr_zero(std::bit_ceil(std::min<unsigned>(mean, forEachThreads)));
    share = elementsPerThread << table.teamShift;
    teamsInBlock = forEachThreads >> table.teamShift;
  }
  const auto teamsFor = [share](int extent) { return (extent - 1) / share + 1; };
  if (teamsFor(call.leastExtent) == teamsFor(call.mostExtent)) {
    table.teamsEach = teamsFor(call.mostExtent);
    table.teams = table.teamsEach * table.count;
  } else {
    for (int index = 0; index < table.count; ++index) {
      auto& header = *reinterpret_cast<EntryHeader*>(&call.entries[index * kernel.entryBytes]);
      header.firstTeam = table.teams;
      table.teams += teamsFor(header.extent);
    }
  }
  call.launch.grid.blocks = (table.teams - 1) / teamsInBlock + 1;
}

void StreamRecorder::submit() {
  const std::span calls(calls_.data(), count_);
  cursor_ = floor_ = count_ = 0;
  for (Call& call : calls) {
    if (call.launch.kernel == nullptr) continue;
    formTeams(call);
    call.launch.entriesOnHost = call.entries.data();
    if (call.launch.table.entries != nullptr) continue;
    const std::size_t bytes = call.launch.table.count * call.launch.kernel->entryBytes;
    call.launch.table.entries =
        traits_->asynchronous ? stage(call.entries.data(), bytes) : call.entries.data();
  }
  for (const Staged& copy : staged_) useStream().upload(copy.device, copy.pinned, copy.bytes);
  staged_.clear();
  for (const Call& call : calls) enqueue(call);
}

void StreamRecorder::enqueue(const Call& call) {
  const KernelInfo* kernel = call.launch.kernel;
  const ObservedActivity observed(observers_, {Activity::Kind::Enqueue, call.node, &batch_});
  try {
    kernel != nullptr ? useStream().launch(call.launch) : call.action(useStream());
  } catch (const DeviceFault&) {
    throw;
  } catch (...) {
    throw EnqueueError(
        call.node,
        (kernel != nullptr ? "kernel " + kernelName(*kernel) + ": " : "") + currentError());
  }
}

void StreamRecorder::abandon() {
  cursor_ = floor_ = count_ = 0;
  staged_.clear();
}

Stream& StreamRecorder::useStream() {
  if (stream_ == nullptr) stream_ = device_->leaseStream(exclusive_);
  busy_ = traits_->asynchronous;
  return *stream_;
}

}  // namespace convoy::detail
