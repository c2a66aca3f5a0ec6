#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>
#include <vector>

#include <convoy/detail/device.hpp>

#include "batch/stream_recorder.hpp"

namespace convoy::test {

/// Stands between the scheduler and any device, and notes what is enqueued.
class Spy final : public detail::Device {
 public:
  struct Call {
    std::string what;        ///< "upload", "download", "wait", or the name of a kernel.
    detail::Stream* stream;  ///< The device's own, so what a hook enqueues there is not noted.
    detail::Guard* guard = nullptr;
    void* target = nullptr;
    std::size_t bytes = 0;
    int blocks = 0;                                                       ///< Of a launch.
    std::string range = openRanges().empty() ? "" : openRanges().back();  ///< The innermost.
  };

  explicit Spy(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  /// To be read while no job runs.
  std::vector<Call> calls;
  std::set<std::string> ranges;
  std::atomic<int> timedGuards = 0;
  std::int64_t count(const std::string& what) const {
    return std::ranges::count(calls, what, &Call::what);
  }

  /// Called round each call, on the thread that makes it, and one at a time.
  std::function<void(const Call&)> before, after;
  /// Breaks the device on purpose.
  bool dropWaits = false;

  const detail::DeviceTraits& traits() const override { return device_->traits(); }
  void* allocate(detail::Space space, std::size_t bytes) override {
    return device_->allocate(space, bytes);
  }
  void free(detail::Space space, void* memory) noexcept override { device_->free(space, memory); }
  void poison(void* memory, std::size_t bytes) override { device_->poison(memory, bytes); }
  std::unique_ptr<detail::Guard> makeGuard(bool timed) override {
    timedGuards += timed ? 1 : 0;
    return device_->makeGuard(timed);
  }
  std::unique_ptr<detail::Stream> makeStream() override {
    return std::make_unique<SpiedStream>(*this);
  }
  std::unique_ptr<detail::EventStreams> makeEventStreams(detail::BatchStream& batch,
                                                         const detail::ModuleType& type,
                                                         bool merges) override {
    return device_->makeEventStreams(batch, type, merges);
  }
  void beginRange(const char* name) override {
    openRanges().emplace_back(name);
    const std::scoped_lock lock(mutex_);
    ranges.emplace(name);
  }
  void endRange() override { openRanges().pop_back(); }

 private:
  static std::vector<std::string>& openRanges() {
    thread_local std::vector<std::string> names;
    return names;
  }

  class SpiedStream final : public detail::Stream {
   public:
    explicit SpiedStream(Spy& spy) : spy_(spy), real_(spy.device_->makeStream()) {}

    void upload(void* device, const void* pinned, std::size_t bytes) override {
      note({"upload", real_.get(), nullptr, device, bytes},
           [&] { real_->upload(device, pinned, bytes); });
    }
    void download(void* pinned, const void* device, std::size_t bytes) override {
      note({"download", real_.get(), nullptr, pinned, bytes},
           [&] { real_->download(pinned, device, bytes); });
    }
    void launch(const detail::Launch& launch) override {
      note({.what = detail::kernelName(*launch.kernel),
            .stream = real_.get(),
            .blocks = launch.grid.blocks},
           [&] { real_->launch(launch); });
    }
    void wait(detail::Guard& guard) override {
      note({"wait", real_.get(), &guard}, [&] {
        if (!spy_.dropWaits) real_->wait(guard);
      });
    }
    void record(detail::Guard& guard) override { real_->record(guard); }
    void synchronize() override { real_->synchronize(); }
    CUstream_st* native() override { return real_->native(); }
    void checkNativeCalls() override { real_->checkNativeCalls(); }
    void forgetNativeError() noexcept override { real_->forgetNativeError(); }

   private:
    void note(const Call& call, const std::function<void()>& make) {
      const std::scoped_lock lock(spy_.mutex_);
      spy_.calls.push_back(call);
      if (spy_.before) spy_.before(call);
      make();
      if (spy_.after) spy_.after(call);
    }

    Spy& spy_;
    std::unique_ptr<Stream> real_;
  };

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
};

}  // namespace convoy::test
