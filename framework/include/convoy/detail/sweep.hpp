/// The loop over a module's events. It is compiled with the module, so that `produce` is inlined.
#pragma once

#include <atomic>

#include <convoy/context.hpp>

namespace convoy::detail {

/// What a module has made of an event.
enum class Outcome : std::uint8_t { Skipped, Rejected, Passed };

/// What a worker is doing, for the watchdog. Written by that worker alone.
struct alignas(64) Activity {
  static constexpr std::int64_t noEvent = INT64_MIN;

  void enter(int atNode, std::int64_t number = noEvent) {
    node.store(atNode, std::memory_order_relaxed);
    moveTo(number);
  }
  void moveTo(std::int64_t number) {
    event.store(number, std::memory_order_relaxed);
    calls.store(calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  void leave() { enter(-1); }

  std::atomic<int> node = -1;
  std::atomic<std::int64_t> event = noEvent;
  std::atomic<std::uint64_t> calls = 0;
};

/// One thread's run over some events of a batch.
struct Sweep {
  Scope& scope;
  DeviceScope* device;
  bool immediate;
  const int* next;  ///< If the module throws, this is left at its event.
  const int* end;
  Outcome* outcomes;  ///< By event.
  Activity& activity;
  const std::atomic<bool>& aborted;

  /// `call` takes an `EventType&`, and returns whether the event passes.
  template <class EventType = Event, class Call>
  void each(const Call& call) {
    for (const int* at = next; at != end && !aborted.load(std::memory_order_relaxed); next = ++at) {
      const int index = *at;
      activity.moveTo(scope.headers[index].number);
      EventType event(scope, index);
      outcomes[index] = call(event) ? Outcome::Passed : Outcome::Rejected;
    }
  }

  template <class M>
  void produceOnDevice(const M& producer) {
    each([&](Event& event) {
      ScopedContext context(event, device, immediate);
      device->beforeEvent(event.index_);
      producer.produce(event, context);
      if (context.immediate_) device->afterEvent();
      return true;
    });
  }

  static int indexOf(const Event& event) { return event.index_; }
};

}  // namespace convoy::detail
