#pragma once

#include "run/conditions.hpp"
#include "run/lane.hpp"
#include "run/plan.hpp"
#include "run/tally.hpp"
#include "run/workers.hpp"

namespace convoy::detail {

struct FaultSite {
  int node;
  std::string message;
};

/// What all the batches of a job have in common.
struct Commons {
  Commons(const Plan& plan, const JobOptions& options, int threads, bool accounts);

  /// Keys the random numbers of a node.
  std::uint64_t seedOf(int node) const;
  /// For a `ProfileRange`.
  const char* rangeOf(int node) const {
    return accounts ? plan.nodes[node].label.c_str() : nullptr;
  }

  const Plan& plan;
  const JobOptions& options;
  const bool accounts;                        ///< See `Control`.
  std::map<int, ConditionsCache> conditions;  ///< By node.
  std::vector<Arena::Forecast> productForecasts;
  std::vector<Lane::Forecasts> laneForecasts;
  Arena::Forecast alarmForecast;
  /// The job has failed, so batches need only drain.
  std::atomic<bool> aborted = false;
  Workers workers;
};

struct Failure {
  enum class Kind : std::uint8_t {
    Event,    ///< Only this event is lost.
    Starved,  ///< The batch found no memory, and can be run again.
    Job,
    Device,  ///< The node and the event are only where it was noticed.
  };
  Kind kind;
  int node;
  int event;  ///< In the batch; -1 if unknown.
  std::string message;
};

/// The events that one slot is running, with their products and streams.
class Batch {
 public:
  using State = Outcome;

  struct Store {
    Arena arena;
    std::vector<TableRef> cells;
  };

  explicit Batch(Commons& commons);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() { close(); }

  /// Starts on `events` events, of which the first is at `start` in the input. With `allMemory`,
  /// it is one event that has the memory to itself, and takes none ahead of need.
  void open(Card& onCard, std::int64_t start, int events, bool allMemory);
  /// Destroys the products. All streams must have drained. Returns the bytes that were used.
  std::size_t close() noexcept;

  /// Fills `events` with those that the node is to run for, and clears what it will set.
  void select(int node, std::vector<int>& events);

  /// The number of events that the node has passed.
  int passed(int node) const;
  /// Notes the exception that is being handled. Thread-safe.
  void blame(int node, int event);
  void note(Failure failure);
  /// Calls `take`, which allocates for a module. A lack of memory that other events have caused is
  /// noted here, since the module may catch it, and its result must not depend on them.
  template <class Take>
  decltype(auto) claim(int node, int event, const Take& take) {
    try {
      return take();
    } catch (const OutOfMemory&) {
      if (!hasAllMemory) blame(node, event);
      throw;
    }
  }
  /// Fails the event, and returns true, if a kernel that has finished raised an error for it.
  bool collectAlarm(int event) {
    const FaultSite* site = std::atomic_ref(alarms[event]).load(std::memory_order_acquire);
    if (site != nullptr) note({Failure::Kind::Event, site->node, event, site->message});
    return site != nullptr;
  }
  /// Whether there is no point in running more of the batch.
  bool halted() const {
    return halted_.load(std::memory_order_relaxed) ||
           commons.aborted.load(std::memory_order_relaxed);
  }

  Commons& commons;
  const Plan& plan;
  Card* card = nullptr;
  std::int64_t position = 0;
  int size = 0;
  bool hasAllMemory = false;
  bool timed = false;  ///< Whether its work on the device is timed.

  std::vector<EventHeader> headers;
  std::deque<Store> stores;      ///< By product.
  std::vector<TableRef*> cells;  ///< By product.
  std::vector<Room*> rooms;      ///< By product.
  std::deque<Lane> lanes;
  Arena alarmArena;
  const FaultSite** alarms = nullptr;  ///< By event; null if no node has kernels.

  // By node.
  std::vector<std::vector<State>> states;
  std::vector<Card::RecordedGuard> guards;
  std::vector<Tally> tallies;
  std::vector<std::vector<Span>> spans;

  // To be read once the batch has drained.
  std::map<int, Failure> lost;  ///< By event, the failure of the earliest node.
  std::optional<Failure> halt;

 private:
  std::mutex mutex_;
  std::atomic<bool> halted_ = false;
};

}  // namespace convoy::detail
