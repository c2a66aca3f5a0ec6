/// What stands behind `ScopedContext::mergedStream`: a device's plugin turns a module's plain calls
/// into launches for the framework's recorder.
#pragma once

#include <string_view>

#include <convoy/detail/launch.hpp>

struct CUstream_st;

namespace convoy::detail {

/// The framework's side. It acts for the event whose code is running.
class PlainCallRecorder {
 public:
  // These are as in `DeviceScope`.
  virtual void* record(const KernelInfo& kernel, const Grid& grid, const Counter* counter) = 0;
  virtual void* stage(const void* data, std::size_t bytes) = 0;

  /// Enqueues all that is recorded.
  virtual void flush() = 0;
  virtual CUstream_st* realStream() = 0;
  /// Whether the module has the real stream too. A recorded call could be overtaken then.
  virtual bool hasRealStream() const = 0;
  virtual int currentEvent() const = 0;
  /// Has the summary say that a call was not merged. `reason` has to last for good.
  virtual void noteUnmerged(std::string_view call, const char* reason) = 0;

 protected:
  ~PlainCallRecorder() = default;
};

/// The device's side. One thread uses it at a time.
class MergedStream {
 public:
  virtual ~MergedStream() = default;

  /// The one that is open on the calling thread, or null.
  static MergedStream*& current();

  /// The stream that the module is given. Nothing ever runs on it.
  virtual CUstream_st* handle() const = 0;
  /// Until `close`, the calls that this thread makes on the handle go to `recorder`.
  virtual void open(PlainCallRecorder& recorder) = 0;
  /// Throws if any call could not be recorded.
  virtual void close() = 0;

  /// Whether a call has gone on to the device's runtime, and may have left an error there. To ask
  /// the runtime takes a lock that all threads share, so it is not asked after every event.
  bool hasPassedOn = false;
};

}  // namespace convoy::detail
