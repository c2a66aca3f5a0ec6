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
/// From `beginJob` on: whether every module but the source has set `convoyIgnoresIdentity`.
bool jobIgnoresIdentity(const Module& module);
}  // namespace detail

/// Makes products for a whole batch at once, as a library call or a network does:
///
///     void produce(EventBatch&) const;                 // on the host
///     void produce(EventBatch&, BatchContext&) const;  // on the device
///
/// An event's results must not depend on the other events of its batch.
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

/// Brings events into the job a batch at a time, in two steps:
///
///     struct Range { ... };
///     Next claim(Range&, Claim&);                   // serial, so only note what is to be read
///     void fill(const Range&, SourceBatch&) const;  // parallel
///
/// `claim` adds events while the `Claim` has room, and returns `Next::Event` unless the input has
/// ended or paused. If it throws, the events that it has added still run. Ranges are reused, so
/// `claim` overwrites all of one. An `Output<AnyTable>` is filled with its `columnsInUse` alone.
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

/// Takes results out of the job a batch at a time, in two steps:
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
/// The second form is used if kernels have made all of the inputs, which then stay on the device.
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
  static_assert(onHost != onDevice,
                "a BatchProducer has one public void produce(convoy::EventBatch&) const or void "
                "produce(convoy::EventBatch&, convoy::BatchContext&) const");
  type.onDevice = onDevice;
  type.needsCuda = std::is_base_of_v<CudaBatchProducer, M>;
  type.call = [](Module& module, detail::EventLoop& loop) {
    EventBatch batch(loop);
    if constexpr (onHost) {
      static_cast<const M&>(module).produce(batch);
    } else if constexpr (onDevice) {
      BatchContext gpu(loop);
      static_cast<const M&>(module).produce(batch, gpu);
    }
  };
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
  type.kind = detail::Kind::Source;
  type.makeParcel = &detail::makeParcel<Range>;
  type.claim = [](Module& module, void* range, Claim& claim) {
    return static_cast<M&>(module).claim(*static_cast<Range*>(range), claim);
  };
  type.call = [](Module& module, detail::EventLoop& loop) {
    SourceBatch batch(loop);
    static_cast<const M&>(module).fill(*static_cast<const Range*>(loop.parcel), batch);
  };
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
  type.kind = detail::Kind::Sink;
  type.makeParcel = &detail::makeParcel<Encoded>;
  type.call = [](Module& module, detail::EventLoop& loop) {
    static_cast<const M&>(module).encode(EventBatch(loop), *static_cast<Encoded*>(loop.parcel));
  };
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
  type.kind = detail::Kind::Sink;
  type.makeParcel = &detail::makeParcel<Partial>;
  type.call = [](Module& module, detail::EventLoop& loop) {
    static_cast<const M&>(module).reduce(EventBatch(loop), *static_cast<Partial*>(loop.parcel));
  };
  if constexpr (requires(const M& m, const EventBatch& batch, BatchContext& gpu, Partial& partial) {
                  m.reduce(batch, gpu, partial);
                }) {
    type.callOnDevice = [](Module& module, detail::EventLoop& loop) {
      BatchContext gpu(loop);
      static_cast<const M&>(module).reduce(EventBatch(loop), gpu,
                                           *static_cast<Partial*>(loop.parcel));
    };
  }
  type.commit = [](Module& module, void* partial) {
    static_cast<M&>(module).add(*static_cast<const Partial*>(partial));
  };
}

}  // namespace convoy
