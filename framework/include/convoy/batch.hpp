/// The kinds of module that are called once for a whole batch, whose tables they see as columns
/// with offsets. Include this header in place of producer.hpp.
#pragma once

#include <convoy/event_batch.hpp>
#include <convoy/producer.hpp>

namespace convoy {

/// The threads of a job, for a source that reads ahead or a sink that compresses behind.
class WorkerPool {
 public:
  virtual int threads() const = 0;
  /// Has a worker call `work`, which must not throw, before the job ends. Every worker may be busy,
  /// so never wait for work that has not begun: share a deferred `std::async`, which is run by
  /// whoever first waits for it.
  virtual void offer(std::function<void()> work) = 0;

 protected:
  ~WorkerPool() = default;
};

namespace detail {
WorkerPool& workersOf(const Module& module);

/// Describes the parallel stage of any batch module. `call` takes the module, its `Data`, the
/// `Batch` and perhaps a `BatchContext`, and is valid for the forms that the module has.
template <class M, class Data, class Batch, class Call>
void describeBatchCall(ModuleType& type, Kind kind, Call /*call*/) {
  constexpr bool onHost = std::is_invocable_v<Call, const M&, Data&, Batch&>;
  constexpr bool onDevice = std::is_invocable_v<Call, const M&, Data&, Batch&, BatchContext&>;
  type.kind = kind;
  type.calling = Calling::WholeBatch;
  type.side = !onDevice ? Side::Host : onHost ? Side::Either : Side::Device;
  type.makeStageData = &makeStageData<Data>;
  type.call = [](Module& module, EventLoop& loop) {
    Batch batch(loop);
    Data& data = *static_cast<Data*>(loop.stageData);
    if constexpr (onDevice) {
      if (BatchContext gpu(loop); loop.device != nullptr)
        Call()(static_cast<const M&>(module), data, batch, gpu);
    }
    if constexpr (onHost) {
      if (loop.device == nullptr) Call()(static_cast<const M&>(module), data, batch);
    }
  };
}

struct NoData {};

}  // namespace detail

/// Makes products for a whole batch at once, as a library call or a network does:
///
///     void produce(EventBatch&) const;                 // on the host
///     void produce(EventBatch&, BatchContext&) const;  // on the device
///
/// An event's results must not depend on the other events of its batch.
///
/// A module that has both forms runs on either side. It declares `Input`s and `Output`s, and the
/// second form is used if kernels have made all of the inputs, which then stay on the device.
class BatchProducer : public Module {
 public:
  template <class M>
  static void convoyDescribe(detail::ModuleType& type);

 protected:
  template <class T>
  using CardState = convoy::CardState<T>;
};

/// A batch producer that calls `BatchContext::stream`. A job refuses it on any device but CUDA.
class CudaBatchProducer : public BatchProducer {};

/// Decides for a whole batch at once. It may have both forms, as a `BatchProducer` may:
///
///     void accept(FilterBatch&) const;                               // on the host
///     void accept(EventBatch&, BatchContext&, BatchDecision) const;  // on the device
class BatchFilter : public Filter {
 public:
  template <class M>
  static void convoyDescribe(detail::ModuleType& type);

 private:
  static BatchDecision decisionOf(BatchContext& gpu) { return gpu.decision(); }
};

/// Brings events into the job a batch at a time, in two stages:
///
///     struct Range { ... };
///     Next claim(Range&, Claim&);                   // serial, so only note what is to be read
///     void fill(const Range&, SourceBatch&) const;  // parallel
///
/// `claim` adds events while the `Claim` has room, and returns `Next::Event` unless the input has
/// ended or paused. If it throws, the events that it has added still run. Ranges are reused, so
/// `claim` overwrites all of one. An `Output<AnyTable>` is filled with its `columnsInUse` alone.
///
/// If the events' numbers, runs and blocks are costly to read, set them in a third function. It is
/// called after `fill`, and only for a batch in which something asks for one of them:
///
///     void identify(const Range&, SourceBatch&) const;
class BatchSource : public Source {
 public:
  /// The fewest events that are worth reading together, such as those of one compressed block. An
  /// automatic batch is no smaller, if memory allows. Called after each `claim`.
  virtual int leastBatch() const { return 1; }

  /// About how many events a part has whose number `parts` cannot give, if it can be cut into
  /// slices all the same, as a plain text file can.
  virtual std::optional<std::int64_t> estimateEvents(int /*part*/) const { return std::nullopt; }
  /// As `openPart`, for one of `slices` shares of such a part. Each event is in exactly one.
  virtual void openSlice(int /*part*/, int /*slice*/, int /*slices*/) {}

  template <class M>
  static void convoyDescribe(detail::ModuleType& type);

 protected:
  /// From `beginJob` on.
  WorkerPool& workers() const { return detail::workersOf(*this); }
};

/// Takes results out of the job a batch at a time, in two stages:
///
///     struct Encoded { ... };
///     void encode(const EventBatch&, Encoded&) const;  // parallel
///     void write(Encoded&);                            // one batch at a time, in input order
///
/// A batch may be encoded and never written, so `encode` has no side effects. What it reads from
/// the batch is valid until `write` returns. `Encoded` is reused, so `encode` overwrites all of it.
/// `wrote` and `merge` are as for any `Sink`.
class BatchSink : public Sink {
 public:
  template <class M>
  static void convoyDescribe(detail::ModuleType& type);

 protected:
  /// From `beginJob` on.
  WorkerPool& workers() const { return detail::workersOf(*this); }
};

/// Sums up a job, as a histogram does. It makes a partial result of each batch, and adds those:
///
///     struct Partial { ... };
///     void reduce(const EventBatch&, Partial&) const;                 // parallel
///     void reduce(const EventBatch&, BatchContext&, Partial&) const;  // optional
///     void add(const Partial&);                                       // serial, in input order
///
/// With the second form it runs on either side, as a `BatchProducer` does.
/// Only the partial results of batches that count are added, and they hold no event that failed.
/// `Partial` is reused, so `reduce` overwrites all of it.
class Reducer : public Sink {
 public:
  template <class M>
  static void convoyDescribe(detail::ModuleType& type);
};

template <class M>
void BatchProducer::convoyDescribe(detail::ModuleType& type) {
  constexpr bool onHost = requires(const M& m, EventBatch& batch) {
    { m.produce(batch) } -> std::same_as<void>;
  };
  constexpr bool onDevice = requires(const M& m, EventBatch& batch, BatchContext& gpu) {
    { m.produce(batch, gpu) } -> std::same_as<void>;
  };
  static_assert(onHost || onDevice,
                "a BatchProducer has a public void produce(convoy::EventBatch&) const or void "
                "produce(convoy::EventBatch&, convoy::BatchContext&) const");
  type.needsCuda = std::is_base_of_v<CudaBatchProducer, M>;
  detail::describeBatchCall<M, detail::NoData, EventBatch>(
      type, detail::Kind::Producer,
      [](auto& m, auto& /*data*/, auto&... given) -> decltype(m.produce(given...)) {
        m.produce(given...);
      });
}

template <class M>
void BatchFilter::convoyDescribe(detail::ModuleType& type) {
  static_assert(
      requires(const M& m, FilterBatch& batch) { m.accept(batch); } ||
          requires(const M& m, EventBatch& batch, BatchContext& gpu) {
            m.accept(batch, gpu, BatchDecision());
          },
      "a BatchFilter has a public void accept(convoy::FilterBatch&) const or void "
      "accept(convoy::EventBatch&, convoy::BatchContext&, convoy::BatchDecision) const");
  detail::describeBatchCall<M, detail::NoData, FilterBatch>(
      type, detail::Kind::Filter,
      [](auto& m, auto& /*data*/, auto& batch,
         auto&... gpu) -> decltype(m.accept(batch, gpu..., decisionOf(gpu)...)) {
        static_assert(std::is_void_v<decltype(m.accept(batch, gpu..., decisionOf(gpu)...))>,
                      "a BatchFilter's accept returns void");
        m.accept(batch, gpu..., decisionOf(gpu)...);
      });
}

template <class M>
void BatchSource::convoyDescribe(detail::ModuleType& type) {
  static_assert(
      requires(M& m, typename M::Range& range, Claim& claim, SourceBatch& batch) {
        { m.claim(range, claim) } -> std::same_as<Next>;
        { std::as_const(m).fill(std::as_const(range), batch) } -> std::same_as<void>;
      },
      "a BatchSource has a public type Range, convoy::Next claim(Range&, convoy::Claim&) and void "
      "fill(const Range&, convoy::SourceBatch&) const");
  using Range = typename M::Range;
  detail::describeBatchCall<M, Range, SourceBatch>(
      type, detail::Kind::Source,
      [](const M& m, const Range& range, SourceBatch& batch) { m.fill(range, batch); });
  type.claim = [](Module& module, void* range, Claim& claim) {
    return static_cast<M&>(module).claim(*static_cast<Range*>(range), claim);
  };
  if constexpr (requires(const M& m, const Range& range, SourceBatch& batch) {
                  m.identify(range, batch);
                }) {
    type.identify = [](Module& module, detail::EventLoop& loop) {
      SourceBatch batch(loop);
      static_cast<const M&>(module).identify(*static_cast<const Range*>(loop.stageData), batch);
    };
  }
}

template <class M>
void BatchSink::convoyDescribe(detail::ModuleType& type) {
  static_assert(
      requires(M& m, const EventBatch& batch, typename M::Encoded& encoded) {
        { std::as_const(m).encode(batch, encoded) } -> std::same_as<void>;
        { m.write(encoded) } -> std::same_as<void>;
      },
      "a BatchSink has a public type Encoded, void encode(const convoy::EventBatch&, Encoded&) "
      "const and void write(Encoded&)");
  using Encoded = typename M::Encoded;
  detail::describeBatchCall<M, Encoded, const EventBatch>(
      type, detail::Kind::Sink,
      [](const M& m, Encoded& encoded, const EventBatch& batch) { m.encode(batch, encoded); });
  type.commit = [](Module& module, void* encoded) {
    static_cast<M&>(module).write(*static_cast<Encoded*>(encoded));
  };
}

template <class M>
void Reducer::convoyDescribe(detail::ModuleType& type) {
  static_assert(
      requires(M& m, const EventBatch& batch, typename M::Partial& partial) {
        { std::as_const(m).reduce(batch, partial) } -> std::same_as<void>;
        { m.add(std::as_const(partial)) } -> std::same_as<void>;
      },
      "a Reducer has a public type Partial, void reduce(const convoy::EventBatch&, Partial&) const "
      "and void add(const Partial&)");
  using Partial = typename M::Partial;
  detail::describeBatchCall<M, Partial, const EventBatch>(
      type, detail::Kind::Sink,
      [](auto& m, Partial& partial, auto&... given) -> decltype(void(m.reduce(given..., partial))) {
        m.reduce(given..., partial);
      });
  type.commit = [](Module& module, void* partial) {
    static_cast<M&>(module).add(*static_cast<const Partial*>(partial));
  };
}

}  // namespace convoy
