/// All that the scheduler knows of a device. Pools, arenas and completion are built on this in the
/// framework, so that the simulated device exercises the code that a GPU relies on.
#pragma once

#include <memory>
#include <string>

#include <convoy/detail/callback.hpp>
#include <convoy/detail/event_streams.hpp>
#include <convoy/detail/own_kernels.hpp>
#include <convoy/error.hpp>

namespace convoy::detail {

struct ModuleType;

/// A failure after which the device is of no more use.
class DeviceFault : public Error {
 public:
  using Error::Error;
};

/// `Pinned` is host memory that copies and kernels can reach. `Host` is ordinary memory.
enum class Space : std::uint8_t { Device, Pinned, Host };

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

struct MemoryBlock {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  Space space = Space::Host;
};

/// Large blocks of one device's memory, under the job's budget. Any thread may use it.
class BlockSource {
 public:
  /// About `wanted` bytes if there is room, and at least `needed`. If 0 are wanted, a new block has
  /// exactly what is needed. Throws `OutOfMemory`.
  virtual MemoryBlock take(Space space, std::size_t wanted, std::size_t needed) = 0;
  /// No stream may still be using the block.
  virtual void give(const MemoryBlock& block) noexcept = 0;
  /// The block in use that has this address leaves the pool when it is given back. It is freed once
  /// the result is gone too. That waits for a GPU's streams, so any of them may use it until then.
  virtual std::shared_ptr<void> keep(const void* address) = 0;
  /// The budget, or less once the device itself has run out.
  virtual std::size_t limit() const = 0;

 protected:
  ~BlockSource() = default;
};

/// Marks a point in a stream, as a CUDA event does. It means nothing until a stream has recorded
/// it.
class Guard {
 public:
  virtual ~Guard() = default;
  /// Never blocks. Throws `DeviceFault` if the device has failed.
  virtual bool ready() = 0;
  /// Both guards are timed ones, and ready.
  virtual double secondsSince(Guard& earlier) = 0;
};

struct Launch {
  const KernelInfo* kernel;
  Grid grid;
  ArgumentTable table;
  const std::byte* entriesOnHost = nullptr;  ///< Only during the call of `Stream::launch`.
};

/// A queue that runs its work in order. Several threads may enqueue at once.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void upload(void* device, const void* pinned, std::size_t bytes) = 0;
  virtual void download(void* pinned, const void* device, std::size_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;
  virtual void record(Guard& guard) = 0;
  /// Holds later work until the guard's present recording is reached. The host does not wait.
  virtual void wait(Guard& guard) = 0;
  /// Blocks. On a GPU it is only for `--debug`.
  virtual void synchronize() = 0;
  /// Null unless this is CUDA. Also directs the calling thread's CUDA calls to this device.
  virtual CUstream_st* native() { return nullptr; }
  /// Throws if a CUDA call that the calling thread made on `native()` failed, and clears the error.
  virtual void checkNativeCalls() {}
  /// Keeps what an event that has failed leaves behind from being blamed on the next.
  virtual void forgetNativeError() noexcept {}
};

struct DeviceTraits {
  std::string kind;  ///< "cpu", "cuda" or "simulated".
  std::string name;
  /// False if work is done when its call returns, in the host's own memory.
  bool asynchronous = true;
  /// Whether memory is poisoned each time it is reused, even without `--debug`.
  bool alwaysPoison = false;
  std::size_t freeBytes = 0;
  int maxSharedBytes = 0;
  int ordinal = 0, visibleGpus = 1;  ///< Among the devices of its kind on this machine.
  OwnKernels kernels{};              ///< `ownKernels()`, as compiled for this device.
};

/// Any thread may call any function. Destructors do not throw, even after a fault.
class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceTraits& traits() const = 0;

  /// `Device` or `Pinned` memory, aligned to 64; null if there is none left.
  virtual void* allocate(Space space, std::size_t bytes) = 0;
  virtual void free(Space space, void* memory) noexcept = 0;
  /// Fills device memory that no stream is using with `poisonByte`, before it returns.
  virtual void poison(void* memory, std::size_t bytes) = 0;

  virtual std::unique_ptr<Stream> makeStream() = 0;
  virtual std::unique_ptr<Guard> makeGuard(bool timed) = 0;
  /// Null unless this is CUDA. If `merges` is false, each call is enqueued as it is made.
  virtual std::unique_ptr<EventStreams> makeEventStreams(BatchStream& /*batch*/,
                                                         const ModuleType& /*type*/,
                                                         bool /*merges*/) {
    return nullptr;
  }
  /// Calls a module's `beginJob`, and waits for the work that this leaves on the device.
  virtual void runToCompletion(const Callback<void()>& hook) { hook(); }

  /// Names what the calling thread does until `endRange`, for a profiler.
  virtual void beginRange(const char* /*name*/) {}
  virtual void endRange() {}
};

/// Repeated, it is a NaN as a float or a double and -1 as an integer.
inline constexpr int poisonByte = 0xFF;

}  // namespace convoy::detail
