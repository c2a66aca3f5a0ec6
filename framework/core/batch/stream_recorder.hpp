#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "batch/observer.hpp"
#include "device/arena.hpp"
#include "device/pooled_device.hpp"

namespace convoy::detail {

/// A call that could not be enqueued, and the node that had recorded it.
class EnqueueError : public Error {
 public:
  EnqueueError(int node, const std::string& message) : Error(message), node(node) {}
  int node;
};

/// The name of a kernel as its author wrote it.
std::string kernelName(const KernelInfo& kernel);

/// What a node has asked of the device for one batch.
struct Traffic {
  std::int64_t launches = 0;
  std::int64_t bytes = 0;                                              ///< Between host and device.
  std::map<std::string, std::set<const char*>, std::less<>> unmerged;  ///< The reasons, by call.
};

/// Records the calls for one stream of one batch, merges the launches of its events, and enqueues
/// them. One thread uses it at a time.
///
/// Suppose that event 1 launches A and B, and event 2 launches A, C and B. The batch then runs A
/// for both, B for event 1, and C and B for event 2. No event's order changes.
class StreamRecorder {
 public:
  struct Forecasts {
    Arena::Forecast fetched;
    Arena::Forecast staged = 1024;  ///< At first, enough for the arguments of about ten launches.
  };

  struct Staged {
    std::byte* device;
    std::byte* pinned;
    std::size_t bytes;
  };

  /// An `exclusive` stream is shared with no other batch, since a module's own code may see it.
  StreamRecorder(const Batch& batch, const Observers& observers, bool exclusive)
      : batch_(batch), observers_(observers), exclusive_(exclusive) {}

  /// `events` is as for `Arena::open`.
  void open(PooledDevice& device, Forecasts& forecasts, int events);
  /// The stream must have drained. Returns the bytes that were used.
  std::size_t close() noexcept;

  /// The calls from here on belong to `node`, and count in its `traffic`.
  void beginNode(int node, Traffic& traffic);
  /// Makes the launches since `endMerging`, and all later ones of the node, skip masked events.
  void setMask(MaskWord* mask);
  /// No later launch is merged into an earlier one.
  void endMerging() { cursor_ = floor_ = count_; }
  /// The launches from here on belong to that event, and may join those of earlier ones.
  void beginEvent(int event) {
    event_ = event;
    cursor_ = floor_;
  }

  /// See `DeviceScope::record`.
  void* recordLaunch(const KernelInfo& kernel, const Grid& grid, const Counter* counter) {
    // Nearly always an event makes the same calls as the one before it.
    if (cursor_ == count_ || !calls_[cursor_].isReadyFor(kernel, grid)) prepareCall(kernel, grid);
    Call& call = calls_[cursor_++];
    call.extents += grid.blocks;
    call.leastExtent = std::min(call.leastExtent, grid.blocks);
    call.mostExtent = std::max(call.mostExtent, grid.blocks);
    std::byte* entry = call.entries.data() + call.launch.table.count++ * kernel.entryBytes;
    return new (entry) EntryHeader{counter, grid.blocks, event_, 0};
  }
  /// Records the framework's own kernel that takes a `T`, for `size` elements or the fewer rows
  /// that `counter` turns out to have.
  template <class T>
  void recordOwn(const T& argument, int size, const Counter* counter = nullptr) {
    if (size == 0) return;
    const KernelInfo& kernel = *std::get<OwnKernel<T>>(traits_->kernels).info;
    void* entry = recordLaunch(kernel, {size, forEachThreads}, counter);
    new (&static_cast<Entry<OneArgument<T>>*>(entry)->arguments) OneArgument<T>(argument);
  }
  /// Copies the first `rows` rows, or fewer if the table turns out to have fewer.
  void recordTableCopy(const TableCopy& copy, int rows) {
    recordOwn(copy, rows, copy.from.counter);
  }
  /// Records a copy of one range of bytes, to the device or to pinned memory.
  void recordTransfer(Space to, void* target, const void* source, std::size_t bytes);
  /// Has the observers told when the stream gets here.
  void recordMark();

  /// Returns memory that will be uploaded by the next `submit`.
  Staged reserveStaged(std::size_t bytes);
  /// Returns device memory that holds these bytes, or zeros for null, before any recorded call
  /// runs.
  void* stage(const void* data, std::size_t bytes);
  template <class T>
  const T* stage(std::span<const T> values) {
    return static_cast<const T*>(stage(values.data(), values.size_bytes()));
  }
  const ColumnMap* stageMap(std::span<const ColumnCopy> columns,
                            const AlarmCause** alarms = nullptr);

  /// Enqueues what was staged, as one upload, and then what was recorded.
  void submit();
  /// Forgets what has not been enqueued.
  void abandon();

  /// The stream, which from now on counts as having work.
  Stream& useStream();
  bool busy() const { return busy_; }
  /// A guard behind all of the stream's work was seen to be ready.
  void markDrained() { busy_ = false; }

  Arena fetched;  ///< Pinned memory, for what the stream brings to the host.
  SpareBlocks spares;

 private:
  /// A merged launch, or else an action.
  struct Call {
    int node = 0;
    Launch launch{};
    std::span<std::byte> entries;  ///< The argument table and its spare room: `buffer`, or staged.
    std::vector<std::byte> buffer;
    int room = 0;  ///< The number of entries that fit, or 0 if each is a launch of its own.
    std::int64_t extents = 0;  ///< The sum over the entries.
    int leastExtent = 0, mostExtent = 0;
    std::function<void(Stream&)> action;

    /// Whether the launch can be added with no check, and with no change but to its entries.
    bool isReadyFor(const KernelInfo& kernel, const Grid& grid) const {
      return launch.kernel == &kernel && launch.grid.threads == grid.threads &&
             launch.grid.sharedBytes == grid.sharedBytes && grid.blocks > 0 &&
             extents + grid.blocks <= INT32_MAX && launch.table.count < room;
    }
  };

  Call& addCall();
  /// Moves the cursor to the call that a launch is to join, and makes room there for its entry.
  void prepareCall(const KernelInfo& kernel, const Grid& grid);
  void growEntries(Call& call);
  void checkGrid(const KernelInfo& kernel, const Grid& grid) const;
  static void formTeams(Call& call);
  void enqueue(const Call& call);

  const Batch& batch_;
  const Observers& observers_;
  const bool exclusive_;
  PooledDevice* device_ = nullptr;
  const DeviceTraits* traits_ = nullptr;
  PooledDevice::StreamLease stream_;
  bool busy_ = false;

  std::vector<Call> calls_;
  std::size_t count_ = 0;   ///< Of the calls in use.
  std::size_t floor_ = 0;   ///< The first call since `endMerging`.
  std::size_t cursor_ = 0;  ///< The first call that follows all those of the present event.
  int node_ = 0;
  int events_ = 0;
  int event_ = 0;
  MaskWord* mask_ = nullptr;
  Traffic* traffic_ = nullptr;

  Arena stagedPinned_, stagedDevice_;
  std::vector<Staged> staged_;
};

}  // namespace convoy::detail
