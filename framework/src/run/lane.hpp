#pragma once

#include "device/arena.hpp"
#include "device/card.hpp"

namespace convoy::detail {

/// A call that could not be enqueued, and the node that asked for it.
class EnqueueError : public Error {
 public:
  EnqueueError(int node, const std::string& message) : Error(message), node(node) {}
  int node;
};

/// The name of a kernel as its author wrote it.
std::string kernelName(const KernelInfo& kernel);

/// One stream of one batch, and the calls recorded for it. This is where launches are merged.
/// Used by one thread at a time.
class Lane {
 public:
  struct Forecasts {
    Arena::Forecast scratch, fetched, staged;
  };
  /// Two timed guards round a node's work.
  struct Interval {
    int node;
    Card::RecordedGuard start, end;
  };

  /// `events` is as for `Arena::open`.
  void open(Card& card, Forecasts& forecasts, int events);
  /// The stream must have drained. Returns the bytes that were used.
  std::size_t close() noexcept;

  /// Launches from here on belong to `node`, and are merged only with each other. A later node may
  /// be the one to submit them, so they take the name of their `ProfileRange` along.
  void beginRound(int node, const char* range);
  /// Launches from here on belong to another event, and may join those of earlier ones.
  void beginEvent() { cursor_ = floor_; }

  /// See `DeviceScope::record`. Adds 1 to `launches` if this cannot join an earlier launch.
  void* record(const KernelInfo& kernel, const Grid& grid, std::int64_t& launches);
  void recordGather(const Gather& job, std::int64_t& launches);
  void recordCopy(Space to, void* target, const void* source, std::size_t bytes);
  /// Called in pairs, before and after the work to be timed.
  void recordTime();
  /// Copies bytes that are to reach the device before the recorded calls run.
  void* stage(const void* data, std::size_t bytes);

  /// Enqueues what was staged, as one copy, and then what was recorded.
  void submit();
  /// Forgets what has not been enqueued.
  void abandon();

  /// The stream, which from now on counts as having work.
  Stream& stream();
  const Stream* leased() const { return stream_.get(); }
  bool asynchronous() const { return asynchronous_; }
  bool busy() const { return busy_; }
  /// A guard behind all of the stream's work was seen to be ready.
  void markDrained() { busy_ = false; }

  Arena scratch;  ///< On the device.
  Arena fetched;  ///< Pinned.
  std::vector<Interval> intervals;

 private:
  struct Call {
    enum class Type : std::uint8_t { Launch, Upload, Download, Time };
    Type type = Type::Launch;
    int node = 0;
    const char* range = nullptr;
    Launch launch{};
    std::vector<std::byte> entries;  ///< Keeps its size from batch to batch.
    void* target = nullptr;
    const void* source = nullptr;
    std::size_t bytes = 0;
  };
  struct Staged {
    std::byte* device;
    std::byte* pinned;
    std::size_t bytes;
  };

  Call& addCall(Call::Type type);
  void checkGrid(const KernelInfo& kernel, const Grid& grid) const;
  void enqueue(const Call& call);

  Card* card_ = nullptr;
  bool asynchronous_ = false;
  int maxSharedBytes_ = 0;
  Card::StreamLease stream_;
  bool busy_ = false;

  std::vector<Call> calls_;
  std::size_t count_ = 0;   ///< Of the calls in use.
  std::size_t floor_ = 0;   ///< The first call of this round.
  std::size_t cursor_ = 0;  ///< The first call that follows all of this event's.
  int node_ = 0;
  const char* range_ = nullptr;

  Arena stagedPinned_, stagedDevice_;
  std::vector<Staged> staged_;
};

}  // namespace convoy::detail
