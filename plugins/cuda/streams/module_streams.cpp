#include "cuda/streams/module_streams.hpp"

#include <cstring>

#include "cuda/byte_kernels.hpp"
#include "cuda/streams/event_stream.hpp"

namespace convoy::cuda {

namespace {

using Turn = EventStream::Turn;

/// An event that has failed is unwound from its next CUDA call. If that is in a destructor, C++
/// would end the process. The event is ended where it stands instead.
void abandonEventsThatCannotUnwind() {
  static const std::terminate_handler earlier = std::set_terminate([] {
    EventStream* event = EventStream::running();
    if (event == nullptr || !event->isDoomed() || event->holdsLock()) earlier();
    event->abandon();
  });
}

/// Keeps an `EventStream` for each event that has begun, and passes the calls of its context on.
class ModuleStreams final : public detail::EventStreams {
 public:
  ModuleStreams(detail::BatchStream& batch, GpuKernels& gpu, const ModuleLibraries& libraries,
                bool merges)
      : step_(batch, gpu, libraries, merges) {
    asynchronous = true;
    step_.scope = this;
    abandonEventsThatCannotUnwind();
  }

 private:
  void beginRound() override {
    step_.hasClearedError = false;
    step_.running = &EventStream::running();
    step_.timeline.beginRound(step_.batch);
  }
  void endRound() override { step_.timeline.endRound(); }
  bool hasUnfinishedCalls() const override { return !step_.timeline.hasReached(latestEpoch_); }

  void drained() noexcept override {
    for (const auto& [index, event] : awaiting_) {
      step_.freed.insert(step_.freed.end(), event->freed.begin(), event->freed.end());
      event->freed.clear();
      idle_.push_back(event);
    }
    awaiting_.clear();
    step_.timeline.drained();
    for (const Heap::Piece& piece : step_.freed) Heap::release(piece, true);
    step_.freed.clear();
    step_.handles.giveBack();
  }

  // What stays allocated belongs to all sets of states, and the batch has used only some of those.
  std::size_t endBatch() noexcept override {
    step_.timeline.heap.trim();
    const auto [now, peak] = step_.timeline.heap.takeUsage();
    mostBegun_ = std::max({mostBegun_, begun_, 1});
    return peak - now + now * std::exchange(begun_, 0) / mostBegun_;
  }

  int stateSet() override {
    EventStream& event = *step_.current;
    event.usesState = true;
    return event.stateSet;
  }

  void beforeEvent(int index) override {
    if (!awaiting_.empty() && awaiting_.contains(index)) {
      step_.current = awaiting_.extract(index).mapped();
    } else {
      if (idle_.empty()) idle_.push_back(&events_.emplace_back(step_));
      EventStream& event = *(step_.current = idle_.back());
      idle_.pop_back();
      event.begin(index, begun_);
      // A state may hold a handle of cuBLAS, which is far too costly to have for each event. An
      // event with unseen calls has finished before the next begins, unless it awaits.
      if (begun_ == 0) sharesState_ = event.hasUnseenCalls();
      event.stateSet = sharesState_ && awaiting_.empty() ? 0 : begun_;
      ++begun_;
    }
    step_.current->enter(__builtin_frame_address(0));
    step_.current->setRunning(true);
  }

  void afterEvent() override {
    step_.current->setRunning(false);
    idle_.push_back(step_.current);
    EventStream& event = *std::exchange(step_.current, nullptr);
    event.end();
    latestEpoch_ = std::max(latestEpoch_, event.here().epoch);
  }

  bool atAwait(bool forReply) override {
    if (!step_.current->pause(forReply)) return false;
    step_.current->setRunning(false);
    awaiting_[step_.current->index()] = step_.current;
    step_.current = nullptr;
    return true;
  }

  void afterThrow() noexcept override {
    EventStream* event = step_.current;
    if (event == nullptr) return;
    event->lastError = cudaSuccess;
    try {
      afterEvent();
      if (event->shortage) std::rethrow_exception(event->shortage);
    } catch (const detail::DeviceFault&) {
      step_.batch.fail(event->index());
    } catch (const detail::OutOfMemory&) {
      step_.batch.fail(event->index());
    } catch (...) {  // NOLINT(bugprone-empty-catch): the event's own exception says more
    }
  }

  // The context fills in the entry after this has returned, and another thread may flush before
  // that. So the entry lies here until `submit`.
  void* record(const detail::KernelInfo& kernel, const Grid& grid,
               const detail::Counter* counter) override {
    launch_ = {&kernel, grid, counter};
    entry_.resize(kernel.entryBytes / sizeof(WideWord) + 1);
    return entry_.data();
  }

  void afterCall() override {
    if (const auto [kernel, grid, counter] = std::exchange(launch_, {}); kernel != nullptr) {
      constexpr std::size_t header = sizeof(detail::EntryHeader);
      const Turn turn(*step_.current);
      std::memcpy(static_cast<std::byte*>(turn->record(*kernel, grid, counter)) + header,
                  reinterpret_cast<const std::byte*>(entry_.data()) + header,
                  kernel->entryBytes - header);
    }
    if (step_.current->isImmediate()) step_.current->submit();
  }

  CUstream_st* stream() override { return step_.current->takeRealStream(); }
  CUstream_st* mergedStream() override { return step_.current->handle(); }
  const void* selectDevice() override { return Turn(*step_.current, false)->selectDevice(); }

  void* scratch(std::int64_t count, std::size_t bytesEach) override {
    return Turn(*step_.current, false)->scratch(count, bytesEach);
  }
  void zero(void* memory, int bytes) override { Turn(*step_.current)->zero(memory, bytes); }
  void* stage(const void* data, std::size_t bytes) override {
    return Turn(*step_.current)->stage(data, bytes);
  }
  detail::Alarm alarm(const char* message) override {
    step_.current->mayFail = true;
    return Turn(*step_.current)->alarm(message);
  }
  detail::MaskWord* maskWord() override { return Turn(*step_.current)->maskWord(); }
  detail::Counter* counterOf(const detail::OutputSpec& output) override {
    step_.current->mayFail = true;
    return Turn(*step_.current)->counterOf(output);
  }
  const detail::TableRef* fetch(const detail::TableRef& table, const Schema& schema) override {
    const detail::TableRef* copy = Turn(*step_.current)->fetch(table, schema);
    afterCall();
    return copy;
  }

  StepState step_;
  std::deque<EventStream> events_;
  std::vector<EventStream*> idle_;
  std::unordered_map<int, EventStream*> awaiting_;  ///< At a `co_await`, by their index.
  int begun_ = 0, mostBegun_ = 0;
  bool sharesState_ = false;
  std::uint64_t latestEpoch_ = 0;  ///< Of the events that have ended.

  std::tuple<const detail::KernelInfo*, Grid, const detail::Counter*> launch_;
  std::vector<WideWord> entry_;
};

}  // namespace

std::unique_ptr<detail::EventStreams> makeModuleStreams(detail::BatchStream& batch, GpuKernels& gpu,
                                                        const detail::ModuleType& type,
                                                        bool merges) {
  // Each library has its own copy of that flag.
  return std::make_unique<ModuleStreams>(batch, gpu, ModuleLibraries::of(type.mayDrawRandom),
                                         merges);
}

}  // namespace convoy::cuda
