#pragma once

#include "run/blame.hpp"
#include "run/control.hpp"
#include "run/dealer.hpp"
#include "run/ledger.hpp"
#include "run/pacer.hpp"
#include "run/traversal.hpp"
#include "run/watchdog.hpp"

namespace convoy::detail {

/// Keeps batches in flight: fills a free slot from the source, sends it to the card with the least
/// to do, and commits finished batches to the sinks in input order.
///
/// A batch that runs out of memory is not lost, because its slot still has the source's records and
/// no sink has seen it. Admission stops, the batches behind it and the conditions give up their
/// memory, and the batches run again one at a time, in halves if need be.
class Scheduler {
 public:
  Scheduler(const Pipeline& pipeline, const Plan& plan, const Cards& cards, const Control& control);

  /// Returns, or throws an `Error`, once all work has drained. The calling thread only watches.
  Report run();

 private:
  struct Slot final : Work {
    enum class State : std::uint8_t { Reading, Running, Finished, Starved };

    explicit Slot(Scheduler& scheduler);
    void run() noexcept override;

    Scheduler& scheduler;
    Traversal traversal;
    Batch& batch = traversal.batch;
    std::unique_ptr<Records> records;
    Reader::Result input;
    State state = State::Reading;
    int committed = 0;   ///< Of the input's events.
    int window = 0;      ///< How many of them to run at once.
    bool alone = false;  ///< It is being run again, with all the memory to itself.
    Dealer::Hand hand;
    double hostSeconds = 0;
  };
  using Lock = std::unique_lock<std::mutex>;

  // These need the lock.
  void admit();
  void open(Slot& slot);
  void commitInOrder(Lock& lock);
  /// Lets go of the lock while the sinks run.
  void commit(Slot& slot, Lock& lock);
  void retry(Slot& slot);
  void fail(const std::string& message);
  Stretch inFlight() const;
  void watch(Watchdog& watchdog);
  std::optional<std::string> findLongWait(double timeout) const;

  void read(Slot& slot);
  void finished(Slot& slot);
  /// Returns why the job cannot go on, if so.
  std::optional<std::string> deliver(Slot& slot);

  const Pipeline& pipeline_;
  const Cards& cards_;
  const Control& control_;
  Commons commons_;
  Reader reader_;
  Ledger ledger_;
  std::int64_t lost_ = 0;  ///< Belongs to whoever commits.

  std::mutex mutex_;
  std::condition_variable idle_;
  Pacer pacer_;
  std::deque<Slot> slots_;
  std::vector<Slot*> free_;
  std::deque<Slot*> order_;  ///< In flight, oldest first.
  Dealer dealer_;
  bool reading_ = false;
  bool committing_ = false;
  bool recovering_ = false;
  Next source_ = Next::Event;     ///< What the source said last.
  bool sourceHasWaited_ = false;  ///< It has said `Later`, and so has to be asked now and then.
  int signal_ = 0;
  std::optional<std::string> failure_;
  double tellFailureAt_ = 0;  ///< If the job has not drained by then.
  Progress progress_{};
};

}  // namespace convoy::detail
