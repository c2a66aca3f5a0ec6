/// The framework's side of `Event`, `EventBatch` and the contexts: one module's pass over one
/// batch.
#pragma once

#include <atomic>
#include <span>
#include <utility>

#include <convoy/block.hpp>
#include <convoy/detail/declarations.hpp>
#include <convoy/detail/table_layout.hpp>
#include <convoy/runs.hpp>

struct CUstream_st;

namespace convoy::detail {

struct KernelInfo;

/// Leaves room for an index to step past the end, by a whole grid, without overflowing.
inline constexpr std::int64_t mostRows = 1 << 30;
[[noreturn]] void refuseSize(std::int64_t size);
[[noreturn]] void refuseUnread(const OutputSpec& output);
[[noreturn]] void refuseAbsent(const InputSpec& input);

/// Throws unless `size` is a valid number of rows or elements.
inline int checkedSize(std::int64_t size) {
  if (size < 0 || size > mostRows) refuseSize(size);
  return static_cast<int>(size);
}

/// Hands out what is left of a block of memory, by moving a pointer.
struct BumpAllocator {
  std::byte* next = nullptr;
  std::byte* end = nullptr;

  static std::size_t pad(std::size_t bytes) { return (bytes + 15) & ~std::size_t{15}; }
  bool fits(std::size_t bytes) const { return pad(bytes) < static_cast<std::size_t>(end - next); }
  std::byte* take(std::size_t bytes) { return std::exchange(next, next + pad(bytes)); }
};

/// What identifies an event.
struct EventHeader {
  std::int64_t number = 0;
  std::int64_t run = 0;
  std::int64_t block = 0;
  std::uint64_t key = 0;  ///< See `SourceEvent::distinguish`.

  RunAndBlock runAndBlock() const { return {run, block}; }
};

/// Where one product of a batch lies. A product that was made for all events at once is *packed*:
/// it is one table with offsets. Any other has a table for each event.
struct ProductRows {
  TableRef of(int event) const {
    if (ofEvents != nullptr) return ofEvents[event].copy();
    if (offsets == nullptr) return {};
    return {packed.data, packed.counter != nullptr ? packed.counter + event : nullptr,
            static_cast<int>(offsets[event + 1] - offsets[event]), packed.stride,
            static_cast<int>(offsets[event])};
  }

  TableRef packed;                        ///< If it has a counter, it has one for each event.
  const std::int64_t* offsets = nullptr;  ///< For all of the batch's events, with the end.
  TableRef* ofEvents = nullptr;
  /// For `ofEvents`. Null while several threads make them, and have to allocate under a lock.
  BumpAllocator* allocator = nullptr;
};

/// What an `Event` works through. Events are given by their index in the batch.
class Scope {
 public:
  std::vector<const ProductRows*> inputs;            ///< By `Link::index`.
  std::vector<ProductRows*> outputs;                 ///< By `OutputSpec::index`.
  std::atomic<EventHeader*> knownHeaders = nullptr;  ///< Null until the source has read them.
  double* weights = nullptr;
  std::atomic<bool>* drewRandom = nullptr;  ///< Whether any event of the job has.
  std::int64_t position = 0;                ///< Of the first event, in the input.
  std::uint64_t seed = 0;                   ///< Of the job and the module.
  int paddingRows = 0;  ///< Under `--debug`, the rows that each table has beyond its end.

  EventHeader& header(int event) {
    EventHeader* known = knownHeaders.load(std::memory_order_acquire);
    return (known != nullptr ? known : readHeaders())[event];
  }

  /// Allocates an output. It does not read the stored value back; see `TableRef::copy`.
  TableRef makeTable(const OutputSpec& output, int event, std::int64_t capacity,
                     std::size_t rowBytes, Counter* counter = nullptr, int spareRows = 0) {
    const int rows = checkedSize(capacity), stride = rows + spareRows + paddingRows;
    std::byte* data = allocateQuickly(output, event, stride * rowBytes);
    outputs[output.index]->ofEvents[event] = {data, counter, rows, stride};
    if (paddingRows > 0) paintPadding(output, event);
    return {data, counter, rows, stride};
  }
  /// Allocates an output that is not a table, and lets `construct` make it at that address.
  template <class T, class Construct>
  T* makeObject(const OutputSpec& output, int event, const Construct& construct) {
    std::byte* room =
        output.type.align(allocateQuickly(output, event, sizeof(T) + output.type.slack()));
    T* object = construct(room);
    const int words = checkedSize(wordsIn<T>);
    outputs[output.index]->ofEvents[event] = {room, nullptr, words, words};
    return object;
  }
  template <class T>
  static T* objectAt(const TableRef& ref) {
    return reinterpret_cast<T*>(ref.column(0, wordBytes<T>));
  }
  virtual void* state(int index) = 0;

  /// The batch resumes once every hold has been dropped, which any thread may do.
  virtual void addHold() = 0;
  virtual void dropHold() = 0;

 protected:
  ~Scope() = default;
  virtual EventHeader* readHeaders() = 0;
  /// Aligned to 16, and never null. Throws if the output has been made already.
  virtual std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) = 0;
  /// Called for a table that has just been made with padding.
  virtual void paintPadding(const OutputSpec& /*output*/, int /*event*/) {}

 private:
  std::byte* allocateQuickly(const OutputSpec& output, int event, std::size_t bytes) {
    const ProductRows& made = *outputs[output.index];
    const bool quick = made.allocator != nullptr && made.ofEvents[event].data == nullptr &&
                       made.allocator->fits(bytes);
    return quick ? made.allocator->take(bytes) : allocate(output, event, bytes);
  }
};

/// The rows of all of a module's events as one table, with the first row of each and then the end.
struct PackedTable {
  TableRef table;
  const Schema* schema;
  std::span<const std::int64_t> offsets;
};

/// What an `EventBatch` works through, besides a `Scope`.
class BatchScope {
 public:
  /// Copies the rows together unless they lie so already. Throws if they are not in that place.
  virtual PackedTable pack(const Link& link, Place place) = 0;
  virtual TableRef makePacked(const OutputSpec& output, std::span<const std::int64_t> offsets) = 0;
  /// See `EventBatch::weights`.
  virtual std::span<const double> weights() = 0;
  virtual void fail(int event, const std::string& message) = 0;
  /// For a scripted module: the memory round an address that it was shown serves no later batch,
  /// and lasts as long as the result, even beyond the job.
  virtual std::shared_ptr<void> keep(const void* address) = 0;

 protected:
  ~BatchScope() = default;
};

/// What a context works through. It acts for the event whose code is running, and on the device the
/// events of a batch are called one at a time.
class DeviceScope {
 public:
  /// Stands for the event in a call that is made once for a whole batch.
  static constexpr int wholeBatch = -1;

  /// False on the CPU device, whose memory is the host's, and which has run all earlier nodes.
  bool asynchronous = false;

  /// Called before an event's code begins, and before it goes on from a `co_await`.
  virtual void beforeEvent(int event) = 0;
  /// Called after an event's code has ended, unless its context only records.
  virtual void afterEvent() = 0;
  /// Called in place of `afterEvent` at a `co_await`, which may be for a reply from another thread.
  /// Returns false if the stream has been waited for here, and the code is to go on at once.
  virtual bool atAwait(bool forReply) = 0;
  /// Called in place of `afterEvent` if the code has thrown.
  virtual void afterThrow() noexcept = 0;

  /// Returns the launch's entry in the argument table, to which the caller adds the arguments. For
  /// a `forEach`, `grid.blocks` is the number of elements, which `counter` may lower on the device.
  virtual void* record(const KernelInfo& kernel, const Grid& grid, const Counter* counter) = 0;
  /// Called after each call of a context that reports them. A step then enqueues the call.
  virtual void afterCall() = 0;
  /// A device that has no CUDA stream gives null, once it has done all that was recorded.
  virtual CUstream_st* stream() = 0;
  virtual CUstream_st* mergedStream() = 0;
  /// Makes the batch's GPU the calling thread's current one, and returns what identifies it.
  virtual const void* selectDevice() = 0;

  /// Aligned to 16.
  virtual void* scratch(std::int64_t count, std::size_t bytesEach) = 0;
  virtual void zero(void* memory, int bytes) = 0;
  /// Takes a copy of the bytes now, and returns where they will be on the device.
  virtual void* stage(const void* data, std::size_t bytes) = 0;
  /// For a whole batch, this and `maskWord` give the words of its first event, and the others
  /// follow. It is then for the kernels to skip an event that they have masked.
  virtual Alarm alarm(const char* message) = 0;
  virtual MaskWord* maskWord() = 0;
  /// The event's count of rows for a table that kernels append to. It starts at 0.
  virtual Counter* counterOf(const OutputSpec& output) = 0;
  /// Returns the host's copy of the rows in use, which is filled by the time the batch resumes.
  virtual const TableRef* fetch(const TableRef& table, const Schema& schema) = 0;

 protected:
  ~DeviceScope() = default;
};

}  // namespace convoy::detail
