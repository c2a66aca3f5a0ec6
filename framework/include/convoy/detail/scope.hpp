/// The framework's side of `Event` and `ScopedContext`: one module's pass over one batch.
#pragma once

#include <utility>

#include <convoy/block.hpp>
#include <convoy/detail/declarations.hpp>
#include <convoy/detail/table_layout.hpp>

struct CUstream_st;

namespace convoy::detail {

struct KernelInfo;

/// Leaves room for an index to step past the end, by a whole grid, without overflowing.
inline constexpr std::int64_t mostRows = 1 << 30;
[[noreturn]] void refuseSize(std::int64_t size);

/// Throws unless `size` is a valid number of rows or elements.
inline int checkedSize(std::int64_t size) {
  if (size < 0 || size > mostRows) refuseSize(size);
  return static_cast<int>(size);
}

/// What is left of a block of memory.
struct Room {
  std::byte* next = nullptr;
  std::byte* end = nullptr;

  static std::size_t pad(std::size_t bytes) { return (bytes + 15) & ~std::size_t{15}; }
  bool fits(std::size_t bytes) const { return pad(bytes) < static_cast<std::size_t>(end - next); }
  std::byte* take(std::size_t bytes) { return std::exchange(next, next + pad(bytes)); }
};

struct EventHeader {
  std::int64_t number = 0;
  std::int64_t run = 0;
  double weight = 1;
};

/// Events are given by their index in the batch.
class Scope {
 public:
  /// Each product's table or object, for each event.
  TableRef* const* cells = nullptr;
  /// By product. Null unless one thread has the scope to itself.
  Room* const* rooms = nullptr;
  EventHeader* headers = nullptr;
  std::int64_t position = 0;  ///< Of the first event, in the input.
  std::uint64_t seed = 0;     ///< Of the job and the module.

  /// Allocates an output, leaving its `counter` to the caller.
  TableRef& makeTable(const OutputSpec& output, int event, std::int64_t capacity, int spareRows,
                      std::size_t rowBytes) {
    const int rows = checkedSize(capacity), stride = rows + spareRows;
    const std::size_t bytes = stride * rowBytes;
    TableRef& cell = cells[output.product][event];
    const bool quick =
        rooms != nullptr && cell.data == nullptr && rooms[output.product]->fits(bytes);
    return cell = {quick ? rooms[output.product]->take(bytes) : allocate(output, event, bytes),
                   nullptr, rows, stride};
  }
  /// The caller constructs the object and then enters it in `cells`.
  void* makeObject(const OutputSpec& output, int event) {
    std::size_t bytes =
        output.type.bytes + (output.type.alignment > 16 ? output.type.alignment : 0);
    void* memory = allocate(output, event, bytes);
    return std::align(output.type.alignment, output.type.bytes, memory, bytes);
  }
  virtual void* state(int index) = 0;

  /// The batch resumes once each `hold` has met its `release`, which any thread may call.
  virtual void hold() = 0;
  virtual void release() = 0;

 protected:
  ~Scope() = default;
  /// Aligned to 16, and never null. Throws if the output has been made already.
  virtual std::byte* allocate(const OutputSpec& output, int event, std::size_t bytes) = 0;
};

/// What a `fetch` copies: `table`, cut to the rows in use.
struct Fetch {
  TableRef table;
  Widths widths;
};

/// Acts for the event whose code is running, which on the device is one at a time.
class DeviceScope {
 public:
  /// Called before each stretch of an event's code, and after it if that has taken the stream.
  virtual void beforeEvent(int event) = 0;
  virtual void afterEvent() = 0;

  /// Returns room for the launch's entry in the argument table, with `firstBlock` set.
  virtual void* record(const KernelInfo& kernel, const Grid& grid) = 0;
  /// Enqueues all that is recorded.
  virtual void submit() = 0;
  virtual CUstream_st* stream() = 0;

  virtual void* scratch(std::int64_t count, std::size_t bytesEach) = 0;
  /// Takes a copy of the bytes now, and returns where they will be on the device.
  virtual void* stage(const void* data, std::size_t bytes) = 0;
  virtual Alarm alarm(const char* message) = 0;
  virtual Alarm overflowAlarm(const OutputSpec& output) = 0;
  /// Returns the host's copy, which is filled by the time the batch resumes.
  virtual const TableRef* fetch(const Fetch& what) = 0;

 protected:
  ~DeviceScope() = default;
};

}  // namespace convoy::detail
