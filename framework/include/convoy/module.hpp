/// The kinds of module. Derive from one, give it the function that its comment shows, and register
/// it with `CONVOY_MODULE`.
#pragma once

#include <convoy/parameter.hpp>
#include <convoy/ports.hpp>
#include <convoy/runs.hpp>
#include <convoy/sample_totals.hpp>

namespace convoy {

namespace detail {
struct Access;
class JobServices;
}  // namespace detail

class Module : public detail::Declarations {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module();

  /// Called once parameters and inputs are set, by `convoy check` too. Validate here, with
  /// `parameter.reject`, and change nothing outside the module.
  virtual void configure() {}
  virtual void beginJob() {}
  /// Not called if the job failed; the destructor always is. With `--shard`, `--mpi` or `--resume`,
  /// a sink or a reducer is made, begun and ended anew for each piece of the input.
  virtual void endJob() {}

 protected:
  template <class T>
  using Input = convoy::Input<T>;
  template <class T>
  using Output = convoy::Output<T>;
  template <class T>
  using DeviceInput = convoy::DeviceInput<T>;
  template <class T>
  using DeviceInputs = convoy::DeviceInputs<T>;
  template <class T>
  using DeviceOutput = convoy::DeviceOutput<T>;
  template <class T>
  using Parameter = convoy::Parameter<T>;
  template <class T>
  using Choice = convoy::Choice<T>;
  template <class T>
  using SlotState = convoy::SlotState<T>;

  // These work from `configure` on, from any thread.

  /// The module's label in the config.
  const std::string& configLabel() const { return label_; }
  /// Tells the user, on standard error.
  void warn(const std::string& message) const;
  /// The table type of that name among the loaded plugins. Throws `Error` if there is none.
  const Schema& tableType(const std::string& name) const;
  /// The job's config as TOML, with every default filled in. Complete from `beginJob` on.
  const std::string& resolvedConfig() const;
  /// In a sink's `endJob`: the sample that the events of its job, or of its piece, stand for. Not
  /// set if the input is a skim that does not say what it was taken from.
  const std::optional<SampleTotals>& sampleTotals() const;

 private:
  friend struct detail::Access;
  detail::JobServices* services_ = nullptr;
  std::string label_;
};

/// Makes products, for many events at once on many threads:
///
///     void produce(Event&) const;                  // on the host
///     void produce(Event&, ScopedContext&) const;  // on the device
///
/// Return `Task` in place of `void` to use `co_await`.
class Producer : public Module {};

/// A producer that calls CUDA itself, as if each event had a thread and a stream of its own. A job
/// refuses it on any device but CUDA.
class CudaProducer : public Producer {};

/// Decides for which events the modules that name it under `when` run:
///
///     bool accept(const Event&) const;                            // on the host
///     void accept(const Event&, ScopedContext&, Decision) const;  // on the device
///
/// The second form hands the `Decision` to a kernel. Later kernels then skip a rejected event
/// without a trip to the host.
class Filter : public Module {};

/// Files of one sink that are to be joined, in this order.
struct MergeRequest {
  std::vector<std::string> inputs;
  std::string output;
  bool ofOneJob;  ///< They are the pieces of a job, and not what a user has given `convoy merge`.
  detail::Callback<void(const std::string&)> warn;
  bool force = false;  ///< The user wants them joined even if they do not seem to belong together.
};

/// Takes results out of the job, one event at a time, in input order:
///
///     void write(const Event&);
///
/// It never sees an event that failed, nor any event twice. Other sinks run at the same time. If it
/// writes files, then `--shard`, `--mpi`, `--resume` and `convoy merge` need two more functions:
///
///     static bool wrote(const std::string& path);  // Is the file of this sink's format?
///     static void merge(const std::vector<std::string>& inputs, const std::string& output);
///
/// A `merge` that has warnings to give takes a `const MergeRequest&` instead.
///
/// A sink of any kind, a reducer too, may have any of these public functions:
///
///     void beginRun(RunAndBlock);  void beginBlock(RunAndBlock);
///     void endBlock(RunAndBlock);  void endRun(RunAndBlock);
///
/// They are called in that order round the serial calls for the events of a run and of a luminosity
/// block, even if a filter keeps all of those from the sink. A batch is split where a block ends. A
/// run is begun again if the input returns to it, and in each piece of the input that has some of
/// it.
class Sink : public Module {
 public:
  std::optional<RunAndBlock> convoyOpenBlock;
};

/// What a source found when it was asked for events.
enum class Next : std::uint8_t {
  Event,  ///< The record holds the next event.
  Later,  ///< None has arrived yet. The job runs what it has and asks again.
  End,
};

/// Brings events into the job, in two stages:
///
///     struct Record { ... };
///     Next next(Record&);                               // serial, so do little
///     void produce(const Record&, SourceEvent&) const;  // parallel
///
/// Records are reused, so `next` overwrites all of one and can keep its buffers.
class Source : public Module {
 public:
  /// The share of the input that is read, from 0 to 1, if known. Never called during `next`.
  virtual std::optional<double> progress() const { return std::nullopt; }

  /// For an input that can seek: passes over up to `events` events, and returns how many. The job
  /// skips the rest through `next`.
  virtual std::int64_t skip(std::int64_t /*events*/) { return 0; }

  /// The parts of the input that can be read on their own, such as files, each with its number of
  /// events if `skip` can seek in it. `--shard`, `--mpi` and `--resume` cut their pieces from
  /// these. A source of several parts numbers its events without regard to the parts before.
  virtual std::vector<std::optional<std::int64_t>> parts() const { return {std::nullopt}; }
  /// Makes `next` give that part alone, from its start. Called after `beginJob`, in rising order.
  virtual void openPart(int /*part*/) {}

  /// Called at the end of the job or of a piece, with the totals of the events that were `read` for
  /// it. A source adds what it knows beyond them: a cross-section, or the events that a skim lacks.
  virtual std::optional<SampleTotals> describeSample(const SampleTotals& read) { return read; }

 protected:
  /// From `beginJob` on: false if no module of the job can call `Event::random`, so that the work
  /// of finding keys for `SourceEvent::distinguish` can be saved.
  bool jobDrawsRandom() const;
};

/// Makes products that hold for a range of runs or of luminosity blocks. Other modules read them as
/// ordinary inputs.
///
///     RunRange load(Event&) const;  // or BlockRange, or void
///
/// `load` makes the outputs for the event's run and block, which are all that it can see of the
/// event, and returns the range that they hold for. Its inputs have to be conditions too, and the
/// range is cut to where all of those hold. Return `void` to set no other limit.
///
/// It is called only for events that a reader runs for, and on one thread at a time. It is called
/// again for a range only if the job has had to forget that.
class Conditions : public Module {};

}  // namespace convoy
