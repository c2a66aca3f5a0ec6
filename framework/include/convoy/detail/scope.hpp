/// The framework's side of `Event` and `ScopedContext`: one module's pass over one batch.
#pragma once

#include <convoy/block.hpp>
#include <convoy/detail/declarations.hpp>
#include <convoy/detail/table_layout.hpp>

struct CUstream_st;

namespace convoy::detail {

struct KernelInfo;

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
  EventHeader* headers = nullptr;
  std::int64_t position = 0;  ///< Of the first event, in the input.
  std::uint64_t seed = 0;     ///< Of the job and the module.

  /// Allocates an output, leaving its `counter` to the caller.
  virtual TableRef& makeTable(const OutputSpec& output, int event, std::int64_t capacity,
                              int spareRows) = 0;
  /// The caller constructs the object and then enters it in `cells`.
  virtual void* makeObject(const OutputSpec& output, int event) = 0;
  virtual void* state(int index) = 0;

  /// The batch resumes once each `hold` has met its `release`, which any thread may call.
  virtual void hold() = 0;
  virtual void release() = 0;

 protected:
  ~Scope() = default;
};

/// What a `fetch` copies: `table`, cut to the rows in use.
struct Fetch {
  TableRef table;
  Widths widths;
};

/// Acts for the event whose code is running, which on the device is one at a time.
class DeviceScope {
 public:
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
