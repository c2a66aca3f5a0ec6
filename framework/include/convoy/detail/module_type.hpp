/// A module class as the framework sees it, without its C++ type.
#pragma once

#include <convoy/detail/sweep.hpp>
#include <convoy/module.hpp>

namespace convoy::detail {

enum class Kind : std::uint8_t { Source, Conditions, HostProducer, DeviceProducer, Filter, Sink };

/// The records that a source has read for one batch.
class Records {
 public:
  virtual ~Records() = default;
  /// `index` is at most one past the highest so far.
  virtual Next read(Module& source, int index) = 0;
  /// The batch's first event is the record `first`.
  virtual void decode(const Module& source, int first, Sweep& sweep) const = 0;
};

template <class M>
class RecordsOf final : public Records {
  Next read(Module& source, int index) override {
    if (index == static_cast<int>(records_.size())) records_.emplace_back();
    return static_cast<M&>(source).next(records_[index]);
  }
  void decode(const Module& source, int first, Sweep& sweep) const override {
    sweep.each<SourceEvent>([&](SourceEvent& event) {
      static_cast<const M&>(source).produce(records_[first + Sweep::indexOf(event)], event);
      return true;
    });
  }
  std::vector<typename M::Record> records_;
};

struct ModuleType {
  const char* name = nullptr;
  const char* description = nullptr;
  Kind kind = Kind::HostProducer;
  bool needsCuda = false;
  bool hasCudaCode = false;
  std::unique_ptr<Module> (*make)() = nullptr;

  // Of these four, the one that fits the kind is set.
  void (*call)(Module&, Sweep&) = nullptr;
  Task (*start)(Module&, Event&, ScopedContext*) = nullptr;
  RunRange (*load)(Module&, Event&) = nullptr;
  std::unique_ptr<Records> (*makeRecords)() = nullptr;

  // Set for a sink whose files can be joined.
  bool (*wrote)(const std::string& path) = nullptr;
  void (*merge)(const std::vector<std::string>& inputs, const std::string& output) = nullptr;
};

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
  type.kind = OnDevice<M> ? Kind::DeviceProducer : Kind::HostProducer;
  type.needsCuda = std::is_base_of_v<CudaProducer, M>;
  if constexpr (std::is_same_v<Result, Task>) {
    type.start = &callProduce<M>;
  } else if constexpr (OnDevice<M>) {
    type.call = [](Module& module, Sweep& sweep) {
      sweep.produceOnDevice(static_cast<const M&>(module));
    };
  } else {
    type.call = [](Module& module, Sweep& sweep) {
      sweep.each([&](Event& event) {
        callProduce<M>(module, event, nullptr);
        return true;
      });
    };
  }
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
  type.make = []() -> std::unique_ptr<Module> { return std::make_unique<M>(); };
#ifdef __CUDACC__
  type.hasCudaCode = true;
#endif
  if constexpr (std::is_base_of_v<Producer, M>) {
    describeProducer<M>(type);
  } else if constexpr (std::is_base_of_v<Filter, M>) {
    static_assert(
        requires(const M& m, const Event& e) {
          { m.accept(e) } -> std::same_as<bool>;
        }, "a Filter has a public bool accept(const convoy::Event&) const");
    type.kind = Kind::Filter;
    type.call = [](Module& module, Sweep& sweep) {
      sweep.each([&](const Event& event) { return static_cast<const M&>(module).accept(event); });
    };
  } else if constexpr (std::is_base_of_v<Sink, M>) {
    static_assert(
        requires(M& m, const Event& e) {
          { m.write(e) } -> std::same_as<void>;
        }, "a Sink has a public void write(const convoy::Event&)");
    type.kind = Kind::Sink;
    type.call = [](Module& module, Sweep& sweep) {
      sweep.each([&](const Event& event) {
        static_cast<M&>(module).write(event);
        return true;
      });
    };
    if constexpr (requires { &M::merge; }) {
      type.wrote = &M::wrote;
      type.merge = &M::merge;
    }
  } else if constexpr (std::is_base_of_v<Conditions, M>) {
    static_assert(
        requires(const M& m, Event& e) {
          { m.load(e) } -> std::same_as<RunRange>;
        }, "Conditions have a public convoy::RunRange load(convoy::Event&) const");
    type.kind = Kind::Conditions;
    type.load = [](Module& module, Event& event) {
      return static_cast<const M&>(module).load(event);
    };
  } else {
    static_assert(std::is_base_of_v<Source, M>,
                  "a module derives from convoy::Producer, Filter, Sink, Source or Conditions");
    static_assert(
        requires(M& m, typename M::Record& r, SourceEvent& e) {
          { m.next(r) } -> std::same_as<Next>;
          { std::as_const(m).produce(std::as_const(r), e) } -> std::same_as<void>;
        },
        "a Source has a public type Record, convoy::Next next(Record&) and void "
        "produce(const Record&, convoy::SourceEvent&) const");
    type.kind = Kind::Source;
    type.makeRecords = []() -> std::unique_ptr<Records> {
      return std::make_unique<RecordsOf<M>>();
    };
  }
  return type;
}

}  // namespace convoy::detail
