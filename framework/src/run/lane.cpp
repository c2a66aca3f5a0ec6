#include "run/lane.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <span>

#include "core/text.hpp"
#include "run/profile_range.hpp"

namespace convoy::detail {

std::string kernelName(const KernelInfo& kernel) {
  std::string_view name = kernel.signature;
  constexpr std::string_view lead = "Kernel = ";
  if (const auto start = name.find(lead); start != std::string_view::npos)
    name.remove_prefix(start + lead.size());
  name = name.substr(0, name.rfind(']'));
  const std::size_t scope = name.find_last_of(":&", name.find('<', 1));
  return std::string(name.substr(scope + 1));
}

void Lane::open(Card& card, Forecasts& forecasts, int events) {
  card_ = &card;
  asynchronous_ = card.traits().asynchronous;
  maxSharedBytes_ = card.traits().maxSharedBytes;
  const Space device = asynchronous_ ? Space::Device : Space::Host;
  const Space pinned = asynchronous_ ? Space::Pinned : Space::Host;
  scratch.open(card.memory(), device, forecasts.scratch, events);
  fetched.open(card.memory(), pinned, forecasts.fetched, events);
  stagedPinned_.open(card.memory(), pinned, forecasts.staged, events);
  stagedDevice_.open(card.memory(), device, forecasts.staged, events);
}

std::size_t Lane::close() noexcept {
  abandon();
  intervals.clear();
  stream_.reset();
  busy_ = false;
  return scratch.close() + fetched.close() + stagedPinned_.close() + stagedDevice_.close();
}

void Lane::beginRound(int node, const char* range) {
  node_ = node;
  range_ = range;
  cursor_ = floor_ = count_;
}

Lane::Call& Lane::addCall(Call::Type type) {
  if (count_ == calls_.size()) calls_.emplace_back();
  Call& call = calls_[count_++];
  call.type = type;
  call.node = node_;
  call.range = range_;
  return call;
}

void Lane::checkGrid(const KernelInfo& kernel, const Grid& grid) const {
  const auto refuse = [&](int given, const char* what, const std::string& valid) {
    throw Error(fmt::format("kernel {} is launched with {} {}; it may have {}", kernelName(kernel),
                            given, what, valid));
  };
  if (grid.blocks < 0) refuse(grid.blocks, "blocks", "0 or more");
  if (grid.threads < 32 || grid.threads > 1024 || grid.threads % 32 != 0) {
    refuse(grid.threads, "threads a block", "a multiple of 32 up to 1024");
  }
  if (grid.sharedBytes < 0 || grid.sharedBytes > maxSharedBytes_) {
    refuse(grid.sharedBytes, "bytes of shared memory",
           fmt::format("up to {} on this device", maxSharedBytes_));
  }
}

// An event's launch joins the first launch of the same kernel that comes after everything the event
// has recorded so far. That keeps each event's order, whatever the others do.
void* Lane::record(const KernelInfo& kernel, const Grid& grid, std::int64_t& launches) {
  checkGrid(kernel, grid);
  const auto accepts = [&](const Call& call) {
    const Launch& launch = call.launch;
    return call.type == Call::Type::Launch && launch.kernel == &kernel &&
           launch.grid.threads == grid.threads && grid.blocks <= INT32_MAX - launch.grid.blocks;
  };
  while (cursor_ < count_ && !accepts(calls_[cursor_])) ++cursor_;
  if (cursor_ == count_) {
    addCall(Call::Type::Launch).launch = {&kernel, {0, grid.threads, 0}, {nullptr, 0, grid.blocks}};
    ++launches;
  }
  Call& call = calls_[cursor_++];
  Launch& launch = call.launch;
  const std::size_t offset = launch.table.count * kernel.entryBytes;
  if (offset + kernel.entryBytes > call.entries.size())
    call.entries.resize(2 * (offset + kernel.entryBytes));
  auto* header = new (call.entries.data() + offset) EntryHeader{launch.grid.blocks, 0, nullptr};
  ++launch.table.count;
  if (launch.table.blocksEach != grid.blocks) launch.table.blocksEach = 0;
  launch.grid.blocks += grid.blocks;
  launch.grid.sharedBytes = std::max(launch.grid.sharedBytes, grid.sharedBytes);
  return header;
}

void Lane::recordGather(const Gather& job, std::int64_t& launches) {
  const Grid grid{std::clamp(job.from.capacity / 1024, 1, 64), 128, 0};
  void* room = record(*card_->traits().gather, grid, launches);
  const int firstBlock = static_cast<EntryHeader*>(room)->firstBlock;
  new (room) Entry<GatherArguments>{{firstBlock, grid.blocks, nullptr}, GatherArguments(job)};
}

void Lane::recordCopy(Space to, void* target, const void* source, std::size_t bytes) {
  Call& call = addCall(to == Space::Device ? Call::Type::Upload : Call::Type::Download);
  call.target = target;
  call.source = source;
  call.bytes = bytes;
}

void Lane::recordTime() { addCall(Call::Type::Time); }

void* Lane::stage(const void* data, std::size_t bytes) {
  std::byte* pinned = stagedPinned_.allocate(bytes);
  if (bytes > 0) std::memcpy(pinned, data, bytes);
  if (!asynchronous_) return pinned;
  std::byte* device = stagedDevice_.allocate(bytes);
  if (bytes == 0) return device;
  // Only within one block, since a copy may not span two even if they happen to touch.
  if (!staged_.empty() && stagedPinned_.sameBlock(staged_.back().pinned, pinned) &&
      stagedDevice_.sameBlock(staged_.back().device, device) &&
      pinned - staged_.back().pinned == device - staged_.back().device) {
    staged_.back().bytes = pinned + bytes - staged_.back().pinned;
  } else {
    staged_.push_back({device, pinned, bytes});
  }
  return device;
}

void Lane::submit() {
  if (count_ == 0 && staged_.empty()) return;
  const std::span calls(calls_.data(), count_);
  for (Call& call : calls) {
    if (call.type != Call::Type::Launch) continue;
    ArgumentTable& table = call.launch.table;
    table.entries = asynchronous_
                        ? stage(call.entries.data(), table.count * call.launch.kernel->entryBytes)
                        : call.entries.data();
  }
  cursor_ = floor_ = count_ = 0;
  for (const Staged& copy : staged_) stream().upload(copy.device, copy.pinned, copy.bytes);
  staged_.clear();
  for (const Call& call : calls) {
    try {
      enqueue(call);
    } catch (const DeviceFault&) {
      throw;
    } catch (...) {
      const bool launch = call.type == Call::Type::Launch;
      throw EnqueueError(
          call.node,
          launch ? fmt::format("kernel {}: {}", kernelName(*call.launch.kernel), currentError())
                 : currentError());
    }
  }
}

void Lane::enqueue(const Call& call) {
  const ProfileRange range(card_->device(), call.range);
  switch (call.type) {
    case Call::Type::Launch: stream().launch(call.launch); break;
    case Call::Type::Upload: stream().upload(call.target, call.source, call.bytes); break;
    case Call::Type::Download: stream().download(call.target, call.source, call.bytes); break;
    case Call::Type::Time: {
      Card::RecordedGuard guard = card_->record(stream(), true);
      if (intervals.empty() || intervals.back().end != nullptr) {
        intervals.push_back({call.node, std::move(guard), nullptr});
      } else {
        intervals.back().end = std::move(guard);
      }
      break;
    }
  }
}

void Lane::abandon() {
  cursor_ = floor_ = count_ = 0;
  staged_.clear();
}

Stream& Lane::stream() {
  if (stream_ == nullptr) stream_ = card_->leaseStream();
  busy_ = asynchronous_;
  return *stream_;
}

}  // namespace convoy::detail
