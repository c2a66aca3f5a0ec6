/// The loop over a module's events. It is compiled with the module, so that `produce` is inlined.
#pragma once

#include <atomic>

#include <convoy/context.hpp>

namespace convoy::detail {

/// What a node has made of an event.
enum class Outcome : std::uint8_t {
  NotRun,
  Failed,  ///< Also the outcome of an event that the node has yet to finish.
  Rejected,
  Passed,
};

/// What a worker is doing, so that another thread can tell if it is stuck. Only that worker writes
/// it, and never reads a clock for it.
struct alignas(64) Heartbeat {
  static constexpr int idle = -1;
  static constexpr std::int64_t noEvent = INT64_MIN;

  void enter(int atNode) {
    node.store(atNode, std::memory_order_relaxed);
    moveTo(noEvent, false);
  }
  /// It does not make the source read the event's number.
  void moveTo(const Scope& scope, int index) {
    const EventHeader* known = scope.knownHeaders.load(std::memory_order_acquire);
    moveTo(known != nullptr ? known[index].number : scope.position + index, known == nullptr);
  }
  void moveTo(std::int64_t numberOrPosition, bool isPosition) {
    event.store(numberOrPosition, std::memory_order_relaxed);
    eventIsPosition.store(isPosition, std::memory_order_relaxed);
    beats.store(beats.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  std::atomic<int> node = idle;
  std::atomic<std::int64_t> event = noEvent;
  std::atomic<bool> eventIsPosition = false;
  std::atomic<std::uint64_t> beats = 0;
};

/// One thread's run over some events of a batch. A batch module gets all of its events in one.
struct EventLoop {
  Scope& scope;
  BatchScope& batch;
  DeviceScope* device;
  bool reportsCalls;  ///< See `DeviceScope::afterCall`.
  const int* next;    ///< If the module throws, this is left at its event.
  const int* end;
  Outcome* outcomes;  ///< By event.
  Heartbeat& heartbeat;
  const std::atomic<bool>& stop;
  void* stageData;   ///< See `ModuleType::makeStageData`.
  int firstInClaim;  ///< Of the events that a source has claimed, the one that begins the batch.

  /// `call` takes an `EventType&`, and returns whether the event passes.
  template <class EventType = Event, class Call>
  void each(const Call& call) {
    for (const int* at = next; at != end && !stop.load(std::memory_order_relaxed); next = ++at) {
      const int index = *at;
      heartbeat.moveTo(scope, index);
      EventType event(scope, index);
      outcomes[index] = call(event) ? Outcome::Passed : Outcome::Rejected;
    }
  }

  /// `call` takes an `Event&` and a `ScopedContext&`.
  template <class Call>
  void eachOnDevice(const Call& call) {
    each([&](Event& event) {
      ScopedContext context(event, device, reportsCalls);
      device->beforeEvent(event.index_);
      call(event, context);
      if (context.reportsCalls_) device->afterEvent();
      return true;
    });
  }

  template <class EventType>
  EventType eventAt(int place) const {
    return {scope, next[place]};
  }
  static int indexOf(const Event& event) { return event.index_; }
};

}  // namespace convoy::detail
