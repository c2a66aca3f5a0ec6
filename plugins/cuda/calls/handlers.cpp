/// The table through which the wrappers reach the handlers.
#include "cuda/calls/handlers.hpp"

#include "cuda/calls/copies.hpp"
#include "cuda/calls/events.hpp"
#include "cuda/calls/questions.hpp"

namespace convoy::cuda {

namespace {

/// Takes the event off the thread while Convoy's own code runs, so that the locks of a static
/// runtime are not taken for the event's. It puts the event back on whichever thread it is then on.
class Handling {
 public:
  Handling() : event(std::exchange(EventStream::running(), nullptr)) {}
  Handling(const Handling&) = delete;
  Handling& operator=(const Handling&) = delete;
  ~Handling() {
    if (event != nullptr) event->setRunning(true);
  }

  EventStream* const event;
};

template <CallName Name>
cudaError_t choose(Call<Name> call, auto* real, auto... arguments) {
  if constexpr (requires { anywhere(call, real, arguments...); }) {
    return anywhere(call, real, arguments...);
  } else {
    if constexpr (requires { inEvent(call, real, arguments...); }) {
      if (call.event != nullptr) return inEvent(call, real, arguments...);
    }
    if constexpr (requires { outside(call, real, arguments...); }) {
      if (call.event == nullptr) return outside(call, real, arguments...);
    }
    return otherCall(call, real, arguments...);
  }
}

template <CallName Name, bool PerThread, class Function>
struct Dispatch;

template <CallName Name, bool PerThread, class... Arguments>
struct Dispatch<Name, PerThread, cudaError_t(Arguments...)> {
  static cudaError_t handle(WrappedLibrary& library, cudaError_t (*real)(Arguments...),
                            Arguments... arguments) {
    if constexpr (Name.text().ends_with("CallConfiguration")) {
      // Each launch makes these two calls, which need none of the care below.
      EventStream* event = EventStream::running();
      return event != nullptr ? inEvent(Call<Name>{{library, event, nullptr}}, real, arguments...)
                              : real(arguments...);
    }
    const Handling handling;
    EventStream* event = handling.event;
    const Call<Name> call{{library, event, PerThread ? cudaStreamPerThread : cudaStreamLegacy}};
    [[maybe_unused]] const auto named = [&]<class T>(T argument) {
      if constexpr (std::is_same_v<T, cudaStream_t>)
        return argument != nullptr ? argument : call.defaultStream;
      else
        return argument;
    };
    cudaError_t status = cudaSuccess;
    try {
      status = choose(call, real, named(arguments)...);
    } catch (const std::exception&) {
      if (event == nullptr) return cudaErrorUnknown;
      event->doom();
      status = event->refuse();
      // An allocation must not seem to have succeeded.
      if (Name.text().find("alloc") != std::string_view::npos || Name.text() == "cudaHostAlloc")
        status = cudaErrorMemoryAllocation;
    }
    if (event != nullptr && status != cudaSuccess && status != cudaErrorNotReady &&
        !asksForLastError<Name>) {
      event->lastError = status;
      library.getLastError();
      cudaGetLastError();
    }
    return status;
  }
};

/// For a handler that has no way to tell its caller of a failure. The next CUDA call does that.
void withEvent(auto action) {
  if (EventStream::running() == nullptr) return;
  const Handling handling;
  try {
    action(*handling.event);
  } catch (const std::exception&) {
    handling.event->doom();
  }
}

void noteLocked(bool once) {
  if (EventStream* event = EventStream::running()) event->locked(once);
}

void noteUnlocking(bool once) {
  withEvent([=](EventStream& event) { event.unlocking(once); });
}

auto asLocked(void (*function)()) -> void (*)() {
  thread_local void (*next)() = nullptr;
  if (EventStream::running() == nullptr) return function;
  EventStream::running()->usesRuntimeLocals = true;
  next = function;
  return [] {
    noteLocked(true);
    const auto unlock = onExit([] { noteUnlocking(true); });
    next();
  };
}

constexpr ThreadHandlers forThreads{
    .locking = [] { withEvent([](EventStream& event) { event.locking(); }); },
    .locked = noteLocked,
    .unlocking = noteUnlocking,
    .asLocked = asLocked,
    .mayYield =
        [](int releasedLocks) {
          const EventStream* event = EventStream::running();
          return event != nullptr && event->mayYield(releasedLocks);
        },
    .yield = [] { withEvent([](EventStream& event) { event.yield(); }); },
    .usesThread = [] { withEvent([](EventStream& event) { event.usesThread = true; }); },
    .usesErrno = [] { withEvent([](EventStream& event) { event.usesRuntimeLocals = true; }); },
    .leaveEvent = []() -> void* { return std::exchange(EventStream::running(), nullptr); },
    .reenterEvent = [](void* event) { EventStream::running() = static_cast<EventStream*>(event); }};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#define CONVOY_CALL(symbol, declaration, name, perThread) \
  reinterpret_cast<void (*)()>(&Dispatch<name, perThread, decltype(declaration)>::handle),
const Handlers& allHandlers() {
  static const Handlers all{forThreads,
                            interceptionVersion,
                            {
#include "runtime_calls.inc"
                            }};
  return all;
}
#undef CONVOY_CALL
#pragma GCC diagnostic pop

}  // namespace

void installHandlers() {
  detail::wrapperLinks().handlers = static_cast<const ThreadHandlers*>(&allHandlers());
}

bool enqueuesWork(const detail::Callback<void()>& work) {
  hasEnqueuedOutside() = false;
  work();
  return hasEnqueuedOutside();
}

}  // namespace convoy::cuda
