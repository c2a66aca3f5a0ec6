#include "devices/simulated_device.hpp"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <shared_mutex>
#include <thread>

#include <convoy/random.hpp>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "devices/fiber_threads.hpp"
#include "devices/host_launch.hpp"

namespace convoy::detail {

namespace {

class SimulatedDevice final : public Device {
 public:
  explicit SimulatedDevice(const Simulation& simulation) : simulation(simulation) {}

  const DeviceTraits& traits() const override { return traits_; }

  void* allocate(Space space, std::size_t bytes) override {
    checkAlive();
    const std::scoped_lock lock(mutex_);
    if (space == Space::Device && used_ + bytes > simulation.memoryBytes) return nullptr;
    auto* memory = static_cast<std::byte*>(::operator new(bytes, alignment, std::nothrow));
    if (memory == nullptr) return nullptr;
    if (space == Space::Device) used_ += bytes;
    allocations_[memory] = {space, bytes};
    return memory;
  }

  void free(Space space, void* memory) noexcept override {
    const std::scoped_lock lock(mutex_);
    const std::size_t bytes = allocations_.extract(static_cast<std::byte*>(memory)).mapped().second;
    if (space == Space::Device) used_ -= bytes;
    ::operator delete(memory, alignment);
  }

  void poison(void* memory, std::size_t bytes) override { std::memset(memory, poisonByte, bytes); }
  std::unique_ptr<Stream> makeStream() override;
  std::unique_ptr<Guard> makeGuard(bool timed) override;

  void checkAlive() const {
    if (dead_) throw DeviceFault("the simulated device has faulted" + cause_);
  }

  void checkOwns(Space space, const void* memory, std::size_t bytes) {
    const auto* first = static_cast<const std::byte*>(memory);
    const std::scoped_lock lock(mutex_);
    if (auto found = allocations_.upper_bound(first); found != allocations_.begin()) {
      const auto& [start, allocation] = *--found;
      if (allocation.first == space && first + bytes <= start + allocation.second) return;
    }
    throw Error(
        "the simulated device was given memory that is not its own, or is in the wrong space");
  }

  /// As on a GPU, nothing touches memory any more once the fault can be seen.
  void unlessDead(const std::function<void()>& work) {
    const std::shared_lock lock(running_);
    if (!dead_) work();
  }
  void die(const std::string& cause = "") {
    const std::unique_lock lock(running_);
    if (!dead_ && !cause.empty()) cause_ = ": " + cause;
    dead_ = true;
  }

  const Simulation simulation;
  std::atomic<std::int64_t> launches = 0;

 private:
  static constexpr std::align_val_t alignment{64};
  DeviceTraits traits_{.kind = "simulated",
                       .name = "simulated device",
                       .alwaysPoison = true,
                       .freeBytes = Simulation().memoryBytes,
                       .maxSharedBytes = hostSharedBytes,
                       .kernels = ownKernels()};
  std::mutex mutex_;
  std::map<const std::byte*, std::pair<Space, std::size_t>> allocations_;
  std::size_t used_ = 0;
  std::atomic<std::uint64_t> streams_ = 0;
  std::shared_mutex running_;
  std::atomic<bool> dead_ = false;
  std::string cause_;  ///< Constant once the device is dead.
};

struct SimulatedGuard final : Guard {
  explicit SimulatedGuard(SimulatedDevice& device) : device(&device) {}

  /// The time at which the present recording is reached.
  const std::shared_future<double>& recording() const {
    if (!reached.valid()) throw Error("a guard was used before it was recorded");
    return reached;
  }
  bool ready() override {
    const bool passed = recording().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    device->checkAlive();
    return passed;
  }
  double secondsSince(Guard& earlier) override {
    return recording().get() - static_cast<SimulatedGuard&>(earlier).recording().get();
  }

  SimulatedDevice* device;
  std::shared_future<double> reached;
};

class SimulatedStream final : public Stream {
 public:
  SimulatedStream(SimulatedDevice& device, Random random) : device_(device), random_(random) {}
  SimulatedStream(const SimulatedStream&) = delete;
  SimulatedStream& operator=(const SimulatedStream&) = delete;
  ~SimulatedStream() override {
    push(nullptr);
    thread_.join();
  }

  void upload(void* device, const void* pinned, std::size_t bytes) override {
    copy(device, Space::Device, pinned, Space::Pinned, bytes);
  }
  void download(void* pinned, const void* device, std::size_t bytes) override {
    copy(pinned, Space::Pinned, device, Space::Device, bytes);
  }

  void launch(const Launch& launch) override {
    device_.checkOwns(Space::Device, launch.table.entries,
                      launch.table.count * launch.kernel->entryBytes);
    if (device_.launches++ == device_.simulation.faultAtLaunch) push([this] { device_.die(); });
    pushWork(device_.simulation.launchSeconds, [this, launch] {
      std::optional<FiberThreads> threads;
      if (launch.kernel->form == KernelInfo::Form::Launch) threads.emplace(launch, random_());
      runTeamsOnHost(launch, 0, launch.table.teams, threads ? &*threads : nullptr);
    });
  }

  void record(Guard& guard) override {
    device_.checkAlive();
    own(guard).reached = mark();
  }

  void wait(Guard& guard) override {
    device_.checkAlive();
    push([reached = own(guard).recording()] { reached.wait(); });
  }

  void synchronize() override {
    mark().wait();
    device_.checkAlive();
  }

 private:
  SimulatedGuard& own(Guard& guard) const {
    auto& simulated = static_cast<SimulatedGuard&>(guard);
    if (simulated.device != &device_) throw Error("a guard of one device was used on another");
    return simulated;
  }

  std::shared_future<double> mark() {
    const auto promise = std::make_shared<std::promise<double>>();
    auto reached = promise->get_future().share();
    push([promise] { promise->set_value(now()); });
    return reached;
  }

  void copy(void* to, Space toSpace, const void* from, Space fromSpace, std::size_t bytes) {
    device_.checkOwns(toSpace, to, bytes);
    device_.checkOwns(fromSpace, from, bytes);
    pushWork(device_.simulation.secondsPerByte * static_cast<double>(bytes),
             [=] { std::memcpy(to, from, bytes); });
  }

  void pushWork(double seconds, std::function<void()> work) {
    device_.checkAlive();
    push([this, seconds, work = std::move(work)] {
      const Simulation& simulation = device_.simulation;
      const bool stalled = random_.uniform() < simulation.stallChance;
      const double delay = stalled ? simulation.stall : simulation.maxDelay * random_.uniform();
      std::this_thread::sleep_for(std::chrono::duration<double>(seconds + delay));
      try {
        device_.unlessDead(work);
      } catch (...) {
        device_.die(currentError());  // A kernel that throws is the host's form of a trap.
      }
    });
  }

  /// An empty function ends the thread.
  void push(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(work));
    filled_.notify_one();
  }

  std::function<void()> pop() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return !queue_.empty(); });
    auto work = std::move(queue_.front());
    queue_.pop_front();
    return work;
  }

  SimulatedDevice& device_;
  Random random_;
  std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<std::function<void()>> queue_;
  std::thread thread_{[this] {
    while (const auto work = pop()) work();
  }};
};

std::unique_ptr<Stream> SimulatedDevice::makeStream() {
  return std::make_unique<SimulatedStream>(*this, Random(simulation.seed).fork(streams_++));
}

std::unique_ptr<Guard> SimulatedDevice::makeGuard(bool /*timed*/) {
  return std::make_unique<SimulatedGuard>(*this);
}

}  // namespace

std::unique_ptr<Device> makeSimulatedDevice(const Simulation& simulation) {
  return std::make_unique<SimulatedDevice>(simulation);
}

}  // namespace convoy::detail
