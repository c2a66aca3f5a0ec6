/// A module class as the framework sees it, without its C++ type.
#pragma once

#include <convoy/claim.hpp>
#include <convoy/module.hpp>

namespace convoy::detail {

enum class Kind : std::uint8_t { Source, Conditions, Producer, Filter, Sink };

enum class Calling : std::uint8_t {
  EachEvent,
  Resumably,  ///< For each event, which may be suspended while the others go on.
  WholeBatch,
};

/// A module that can run on `Either` side runs where its inputs lie.
enum class Side : std::uint8_t { Host, Device, Either };

struct ModuleType {
  const char* name = nullptr;
  const char* description = nullptr;
  Kind kind = Kind::Producer;
  Calling calling = Calling::EachEvent;
  Side side = Side::Host;
  bool needsCuda = false;               ///< No other device can run it.
  bool onFiber = false;                 ///< Its events can be suspended without `co_await`.
  bool hasCudaCode = false;             ///< nvcc compiled it.
  const bool* mayDrawRandom = nullptr;  ///< Its library's `libraryDrawsRandom`.
  /// It calls an interpreter, which may keep or change what it is shown.
  bool scripted = false;
  Callback<std::unique_ptr<Module>()> make{};

  // One of these three is the module's parallel stage. `start` is for one that is called
  // resumably, and `load` for conditions.
  void (*call)(Module&, EventLoop&) = nullptr;
  Task (*start)(Module&, Event&, ScopedContext*) = nullptr;
  BlockRange (*load)(Module&, Event&) = nullptr;
  /// For a batch source that reads what identifies its events only if something asks.
  void (*identify)(Module&, EventLoop&) = nullptr;

  /// Makes what passes between a module's serial stage and its parallel one: a source's `Range` or
  /// `Record`s, a sink's `Encoded`, or a reducer's `Partial`. Each slot has its own.
  std::shared_ptr<void> (*makeStageData)() = nullptr;
  Next (*claim)(Module&, void* stageData, Claim&) = nullptr;
  void (*commit)(Module&, void* stageData) = nullptr;

  /// Set for a sink that follows runs or blocks. It ends those that the sink leaves, and begins
  /// those that it enters.
  void (*moveTo)(Module&, std::optional<RunAndBlock>) = nullptr;

  /// For a source whose tables do not follow from its files alone: what `convoy inspect` prints.
  std::string (*inspect)(const std::string& name, const std::string& url) = nullptr;

  // Set for a sink whose files can be joined.
  bool (*wrote)(const std::string& path) = nullptr;
  void (*merge)(const MergeRequest&) = nullptr;
  /// Several modules of this type may name one file of this ending. They get the same path,
  /// and have to agree on who writes it.
  const char* sharedEnding = nullptr;
};

template <class Data>
std::shared_ptr<void> makeStageData() {
  return std::make_shared<Data>();
}

template <class M>
concept OnHost = requires(const M& module, Event& event) { module.produce(event); };
template <class M>
concept OnDevice =
    requires(const M& module, Event& event, ScopedContext& gpu) { module.produce(event, gpu); };

template <class M>
auto callProduce(Module& module, Event& event, ScopedContext* gpu) {
  if constexpr (OnDevice<M>)
    return static_cast<const M&>(module).produce(event, *gpu);
  else if constexpr (OnHost<M>)
    return static_cast<const M&>(module).produce(event);
}

template <class M>
void describeProducer(ModuleType& type) {
  using Result = decltype(callProduce<M>(std::declval<Module&>(), std::declval<Event&>(), nullptr));
  static_assert(
      OnHost<M> != OnDevice<M> && (std::is_void_v<Result> || std::is_same_v<Result, Task>),
      "a Producer has one public produce(convoy::Event&) const or produce(convoy::Event&, "
      "convoy::ScopedContext&) const, which returns void or convoy::Task");
  type.side = OnDevice<M> ? Side::Device : Side::Host;
  constexpr bool callsCuda = std::is_base_of_v<CudaProducer, M>;
  type.needsCuda = callsCuda;
  type.onFiber = callsCuda && OnDevice<M>;
  if (type.onFiber || std::is_same_v<Result, Task>) type.calling = Calling::Resumably;
  if constexpr (std::is_same_v<Result, Task>) {
    type.start = &callProduce<M>;
  } else if constexpr (callsCuda && OnDevice<M>) {
    type.start = [](Module& module, Event& event, ScopedContext* gpu) {
      callProduce<M>(module, event, gpu);
      return Task::convoyEnded();
    };
  } else if constexpr (OnDevice<M>) {
    type.call = [](Module& module, EventLoop& loop) {
      loop.eachOnDevice(
          [&](Event& event, ScopedContext& gpu) { callProduce<M>(module, event, &gpu); });
    };
  } else {
    type.call = [](Module& module, EventLoop& loop) {
      loop.each([&](Event& event) {
        callProduce<M>(module, event, nullptr);
        return true;
      });
    };
  }
}

template <class M>
void describeFilter(ModuleType& type) {
  constexpr bool onHost = requires(const M& m, const Event& e) {
    { m.accept(e) } -> std::same_as<bool>;
  };
  constexpr bool onDevice = requires(const M& m, const Event& e, ScopedContext& gpu, Decision d) {
    { m.accept(e, gpu, d) } -> std::same_as<void>;
  };
  static_assert(onHost != onDevice,
                "a Filter has one public bool accept(const convoy::Event&) const or void "
                "accept(const convoy::Event&, convoy::ScopedContext&, convoy::Decision) const");
  type.kind = Kind::Filter;
  type.side = onDevice ? Side::Device : Side::Host;
  type.call = [](Module& module, EventLoop& loop) {
    const auto& filter = static_cast<const M&>(module);
    if constexpr (onHost) {
      loop.each([&](const Event& event) { return filter.accept(event); });
    } else if constexpr (onDevice) {
      loop.eachOnDevice([&](const Event& event, ScopedContext& gpu) {
        filter.accept(event, gpu, Decision(loop.device->maskWord()));
      });
    }
  };
}

template <class M>
void describeSink(ModuleType& type) {
  static_assert(
      requires(M& m, const Event& e) {
        { m.write(e) } -> std::same_as<void>;
      }, "a Sink has a public void write(const convoy::Event&)");
  type.kind = Kind::Sink;
  type.call = [](Module& module, EventLoop& loop) {
    loop.each([&](const Event& event) {
      static_cast<M&>(module).write(event);
      return true;
    });
  };
}

template <class M>
concept BeginsRuns = requires(M& m) { m.beginRun(RunAndBlock()); };
template <class M>
concept BeginsBlocks = requires(M& m) { m.beginBlock(RunAndBlock()); };
template <class M>
concept EndsBlocks = requires(M& m) { m.endBlock(RunAndBlock()); };
template <class M>
concept EndsRuns = requires(M& m) { m.endRun(RunAndBlock()); };

template <class M>
void moveSinkTo(Module& module, std::optional<RunAndBlock> to) {
  auto& sink = static_cast<M&>(module);
  const std::optional<RunAndBlock> from = std::exchange(sink.convoyOpenBlock, to);
  if (from == to) return;
  [[maybe_unused]] const bool sameRun = from && to && from->run == to->run;
  if constexpr (EndsBlocks<M>) {
    if (from) sink.endBlock(*from);
  }
  if constexpr (EndsRuns<M>) {
    if (from && !sameRun) sink.endRun(*from);
  }
  if constexpr (BeginsRuns<M>) {
    if (to && !sameRun) sink.beginRun(*to);
  }
  if constexpr (BeginsBlocks<M>) {
    if (to) sink.beginBlock(*to);
  }
}

template <class M>
void describeBoundaries(ModuleType& type) {
  if constexpr (BeginsRuns<M> || BeginsBlocks<M> || EndsBlocks<M> || EndsRuns<M>)
    type.moveTo = moveSinkTo<M>;
}

template <class M>
void describeConditions(ModuleType& type) {
  constexpr bool unlimited = requires(const M& m, Event& e) {
    { m.load(e) } -> std::same_as<void>;
  };
  constexpr bool limited = requires(const M& m, Event& e) {
    { m.load(e) } -> std::convertible_to<BlockRange>;
  };
  static_assert(limited || unlimited,
                "Conditions have a public load(convoy::Event&) const, which returns "
                "convoy::RunRange, convoy::BlockRange or void");
  type.kind = Kind::Conditions;
  type.load = [](Module& module, Event& event) -> BlockRange {
    if constexpr (limited) {
      return static_cast<const M&>(module).load(event);
    } else {
      if constexpr (unlimited) static_cast<const M&>(module).load(event);
      return RunRange{INT64_MIN, INT64_MAX};
    }
  };
}

template <class M>
void describeSource(ModuleType& type) {
  static_assert(
      requires(M& m, typename M::Record& r, SourceEvent& e) {
        { m.next(r) } -> std::same_as<Next>;
        { std::as_const(m).produce(std::as_const(r), e) } -> std::same_as<void>;
      },
      "a Source has a public type Record, convoy::Next next(Record&) and void "
      "produce(const Record&, convoy::SourceEvent&) const");
  using Records = std::vector<typename M::Record>;
  type.kind = Kind::Source;
  type.makeStageData = &makeStageData<Records>;
  type.claim = [](Module& module, void* stageData, Claim& claim) {
    for (auto& records = *static_cast<Records*>(stageData); claim.room() > 0; claim.add(1)) {
      if (claim.size() == std::ssize(records)) records.emplace_back();
      const Next found = static_cast<M&>(module).next(records[claim.size()]);
      if (found != Next::Event) return found;
    }
    return Next::Event;
  };
  type.call = [](Module& module, EventLoop& loop) {
    const auto& records = *static_cast<const Records*>(loop.stageData);
    loop.each<SourceEvent>([&](SourceEvent& event) {
      static_cast<const M&>(module).produce(records[loop.firstInClaim + EventLoop::indexOf(event)],
                                            event);
      return true;
    });
  };
}

template <class M>
ModuleType describeModule(const char* name, const char* description) {
  static_assert(
      requires(void (M::*hook)()) {
        hook = &M::configure;
        hook = &M::beginJob;
        hook = &M::endJob;
      }, "configure, beginJob and endJob are public, take nothing, return void and are not const");
  ModuleType type{.name = name, .description = description};
  type.mayDrawRandom = &libraryDrawsRandom;
  type.make = []() -> std::unique_ptr<Module> { return std::make_unique<M>(); };
#ifdef __CUDACC__
  type.hasCudaCode = true;
#endif
  // The kinds in batch.hpp describe themselves, so that other modules need not compile them.
  if constexpr (requires { M::template convoyDescribe<M>(type); }) {
    M::template convoyDescribe<M>(type);
  } else if constexpr (std::is_base_of_v<Producer, M>) {
    describeProducer<M>(type);
  } else if constexpr (std::is_base_of_v<Filter, M>) {
    describeFilter<M>(type);
  } else if constexpr (std::is_base_of_v<Sink, M>) {
    describeSink<M>(type);
  } else if constexpr (std::is_base_of_v<Conditions, M>) {
    describeConditions<M>(type);
  } else {
    static_assert(std::is_base_of_v<Source, M>,
                  "a module derives from convoy::Producer, Filter, Sink, Source or Conditions");
    describeSource<M>(type);
  }
  if constexpr (std::is_base_of_v<Sink, M>) describeBoundaries<M>(type);
  if constexpr (requires { &M::convoyInspect; }) type.inspect = &M::convoyInspect;
  if constexpr (std::is_base_of_v<Sink, M> && requires { &M::merge; }) {
    if constexpr (requires { M::convoySharedEnding; }) type.sharedEnding = M::convoySharedEnding;
    type.wrote = &M::wrote;
    type.merge = [](const MergeRequest& request) {
      if constexpr (std::is_invocable_v<decltype(&M::merge), const MergeRequest&>)
        M::merge(request);
      else
        M::merge(request.inputs, request.output);
    };
  }
  return type;
}

}  // namespace convoy::detail
