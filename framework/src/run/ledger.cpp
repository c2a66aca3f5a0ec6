#include "run/ledger.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "core/clock.hpp"

namespace convoy::detail {

namespace {

constexpr std::size_t maxSpans = 500'000;
constexpr std::int64_t alwaysTimed = 16;
constexpr std::int64_t timedOneIn = 32;
constexpr double timedAtMostEvery = 2e-3;

/// Not from getrusage, which counts in the peak of the process that started this one.
std::size_t peakResidentBytes() {
  std::ifstream status("/proc/self/status");
  std::size_t kibibytes = 0;
  for (std::string word; kibibytes == 0 && status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

/// What a kernel raises is noticed only later, so its module has passed the event, and others have
/// run for it. This makes their counts those of an exception.
void discountLateFailure(Batch& batch, int event, int culprit, std::vector<int>& unseen) {
  const std::vector<Node>& nodes = batch.plan.nodes;
  const auto passed = [&](int node) {
    return batch.tallies[node].seen > 0 && batch.states[node][event] == Outcome::Passed;
  };
  if (passed(culprit)) --batch.tallies[culprit].passed;
  std::vector<bool> affected(nodes.size());
  affected[culprit] = true;
  for (int index = culprit + 1; index < std::ssize(nodes); ++index) {
    std::vector<int> before = nodes[index].needs;
    if (nodes[index].when >= 0) before.push_back(nodes[index].when);
    affected[index] = !nodes[index].is(Kind::Sink) &&
                      std::ranges::any_of(before, [&](int node) { return affected[node]; }) &&
                      std::ranges::all_of(before, passed) && batch.tallies[index].seen > 0;
    if (!affected[index]) continue;
    if (passed(index)) --batch.tallies[index].passed;
    ++unseen[index];
  }
}

void countEvents(Batch& batch) {
  for (int node = 0; node < std::ssize(batch.tallies); ++node) {
    if (batch.tallies[node].seen > 0) batch.tallies[node].passed = batch.passed(node);
  }
  if (batch.lost.empty()) return;
  std::vector<int> unseen(batch.tallies.size());
  for (const auto& [event, failure] : batch.lost)
    discountLateFailure(batch, event, failure.node, unseen);
  for (std::size_t node = 0; node < unseen.size(); ++node) batch.tallies[node].seen -= unseen[node];
}

}  // namespace

Ledger::Ledger(const Commons& commons, const Cards& cards)
    : cards_(cards),
      accounts_(commons.accounts),
      tracing_(commons.options.trace->has_value()),
      sampling_(commons.plan.nodes.size()) {
  report_.device = cards[0]->traits().kind;
  report_.threads = commons.workers.threads();
  for (const auto& card : cards) {
    report_.cards.push_back({card->traits().name});
    if (!tracing_) continue;
    const Card::StreamLease stream = card->leaseStream();
    Epoch& epoch = epochs_.emplace_back(Epoch{card->record(*stream, true), 0, {}});
    stream->synchronize();
    epoch.time = now();
  }
  for (const Node& node : commons.plan.nodes) {
    const bool transfer = node.role != Node::Role::Module;
    const char* direction = node.role == Node::Role::Upload ? "upload" : "download";
    report_.rows.push_back({node.label, transfer ? direction : node.instance->type->name, transfer,
                            node.is(Kind::Sink)});
  }
  report_.start = now();
}

bool Ledger::wantsTiming() {
  if (!accounts_ || !cards_[0]->traits().asynchronous) return false;
  if (tracing_ || ++started_ <= alwaysTimed) return true;
  if (started_ % timedOneIn != 0 || now() - lastTimed_ < timedAtMostEvery) return false;
  lastTimed_ = now();
  return true;
}

void Ledger::addRead(const Reader::Result& read) {
  report_.readSeconds += read.seconds + read.waited;
  report_.rows[0].tally.hostSeconds += read.seconds;
  if (tracing_ && read.count > 0)
    addSpan({0, -1, read.thread, read.start, read.start + read.seconds, read.position, read.count});
}

double Ledger::addBatch(Batch& batch) {
  const int card = static_cast<int>(
      std::ranges::find(cards_, batch.card, &std::shared_ptr<Card>::get) - cards_.begin());
  report_.read += batch.size;
  report_.cards[card].events += batch.size;
  report_.batchSize = std::max(report_.batchSize, batch.size);
  ++report_.batches;
  for (const auto& [event, failure] : batch.lost) {
    report_.skipped.push_back({batch.headers[event].number, batch.position + event,
                               report_.rows[failure.node].label, failure.message});
  }
  if (!accounts_) return 0;
  if (batch.timed) addIntervals(batch, card);
  countEvents(batch);

  double hostSeconds = 0;
  for (std::size_t node = 0; node < report_.rows.size(); ++node) {
    Tally& tally = batch.tallies[node];
    Sampling& sampling = sampling_[node];
    if (batch.timed && tally.seen > 0) {
      sampling.secondsEach = tally.deviceSeconds / static_cast<double>(tally.seen);
      tally.deviceSeconds +=
          sampling.secondsEach * static_cast<double>(std::exchange(sampling.untimed, 0));
    } else {
      sampling.untimed += tally.seen;
    }
    report_.rows[node].tally += tally;
    hostSeconds += tally.hostSeconds;
    for (const Span& span : batch.spans[node]) addSpan(span);
  }
  return hostSeconds;
}

void Ledger::addIntervals(Batch& batch, int card) {
  for (const Lane& lane : batch.lanes) {
    for (const Lane::Interval& interval : lane.intervals) {
      if (interval.end == nullptr) continue;
      const double seconds = interval.end->secondsSince(*interval.start);
      batch.tallies[interval.node].deviceSeconds += seconds;
      if (!tracing_) continue;
      Epoch& epoch = epochs_[card];
      const int track = epoch.tracks.emplace(lane.leased(), epoch.tracks.size()).first->second;
      const double start = epoch.time + interval.start->secondsSince(*epoch.guard);
      addSpan({interval.node, card, track, start, start + seconds, batch.position, batch.size});
    }
  }
}

void Ledger::addSpan(const Span& span) {
  if (report_.timeline.size() < maxSpans) report_.timeline.push_back(span);
}

Report Ledger::finish() {
  report_.seconds = now() - report_.start;
  for (std::size_t node = 0; node < report_.rows.size(); ++node) {
    report_.rows[node].tally.deviceSeconds +=
        sampling_[node].secondsEach * static_cast<double>(sampling_[node].untimed);
  }
  for (const auto& card : cards_) {
    report_.peakDeviceBytes += card->memory().peak(Space::Device);
    report_.peakPinnedBytes += card->memory().peak(Space::Pinned);
    report_.peakHostBytes += card->memory().peak(Space::Host);
  }
  report_.peakResidentBytes = peakResidentBytes();
  return std::move(report_);
}

}  // namespace convoy::detail
