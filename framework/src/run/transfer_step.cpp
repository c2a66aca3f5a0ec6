#include "run/transfer_step.hpp"

#include <algorithm>

#include "core/widths.hpp"

namespace convoy::detail {

TransferStep::TransferStep(Traversal& traversal, int node)
    : Step(traversal, node),
      from_(batch.plan.nodes[node].inputs[0]),
      to_(batch.plan.nodes[node].outputs[0]),
      widths_(batch.plan.products[from_].widths),
      down_(batch.plan.nodes[node].role == Node::Role::Download) {}

bool TransferStep::advance(int round) {
  if (round > 0) {
    arrive();
    return true;
  }
  batch.select(node, events);
  if (events.empty()) return true;
  Lane& lane = enterLane(round);
  rows_ = nullptr;
  if (!copyAsOneRange(lane)) gatherTables(lane);
  leaveLane();
  publish();
  if (down_) {
    awaitLane(lane);
    return false;
  }
  for (const int event : events) batch.states[node][event] = Batch::State::Passed;
  return true;
}

/// The copy engine is faster than a kernel and leaves the multiprocessors free, so it is used
/// whenever the tables lie close enough together.
bool TransferStep::copyAsOneRange(Lane& lane) {
  const TableRef* from = batch.cells[from_];
  std::byte *first = nullptr, *last = nullptr;
  std::size_t wanted = 0;
  for (const int event : events) {
    if (from[event].counter != nullptr) return false;
    const std::size_t bytes = bytesOf(from[event], widths_);
    if (bytes == 0) continue;
    first = wanted == 0 ? from[event].data : std::min(first, from[event].data, std::less<>());
    last = std::max(last, from[event].data + bytes, std::less<>());
    wanted += Room::pad(bytes);
  }
  if (wanted > 0 && !batch.stores[from_].arena.sameBlock(first, last - 1)) return false;
  const std::size_t span = last - first;
  if (span > 2 * wanted) return false;

  std::byte* target = batch.stores[to_].arena.allocate(span);
  for (const int event : events) {
    TableRef& table = batch.cells[to_][event] = from[event];
    table.data = table.stride == 0 ? target : target + (table.data - first);
  }
  if (span > 0) lane.recordCopy(down_ ? Space::Pinned : Space::Device, target, first, span);
  batch.tallies[node].bytes += static_cast<std::int64_t>(span);
  return true;
}

void TransferStep::gatherTables(Lane& lane) {
  if (down_) rows_ = reinterpret_cast<int*>(lane.fetched.allocate(batch.size * sizeof(int)));
  for (const int event : events) {
    const TableRef& from = batch.cells[from_][event];
    const std::size_t bytes = bytesOf(from, widths_);
    const TableRef& to = batch.cells[to_][event] = {batch.stores[to_].arena.allocate(bytes),
                                                    nullptr, from.capacity, from.stride};
    lane.beginEvent();
    lane.recordGather({from, to.data, down_ ? rows_ + event : nullptr, widths_},
                      batch.tallies[node].launches);
    if (!down_) batch.tallies[node].bytes += static_cast<std::int64_t>(bytes);
  }
}

void TransferStep::arrive() {
  const int rowBytes = batch.plan.products[to_].output->type.schema->rowBytes();
  for (const int event : events) {
    if (rows_ != nullptr) {
      batch.cells[to_][event].capacity = rows_[event];
      batch.tallies[node].bytes += static_cast<std::int64_t>(rows_[event]) * rowBytes;
    }
    if (!batch.collectAlarm(event)) batch.states[node][event] = Batch::State::Passed;
  }
}

bool ConditionsStep::advance(int round) {
  batch.select(node, events);
  if (events.empty()) return true;
  const Node& planned = batch.plan.nodes[node];
  const bool upload = planned.role == Node::Role::Upload;
  ConditionsCache& cache = batch.commons.conditions.at(upload ? planned.needs[0] : node);
  if (upload) enterLane(round).submit();

  ConditionsCache::Entry* entry = nullptr;
  int previous = 0;
  for (const int event : events) {
    try {
      if (entry != nullptr && ConditionsCache::covers(*entry, batch.headers[event].run)) {
        for (const int product : planned.outputs)
          batch.cells[product][event] = batch.cells[product][previous];
      } else {
        entry = nullptr;
        batch.commons.workers.activity().moveTo(batch.headers[event].number);
        ConditionsCache::Entry& found = cache.entryFor(batch.headers[event]);
        for (const int product : planned.outputs) {
          batch.cells[product][event] =
              upload ? cache.onDevice(found, planned.inputs[0], *batch.card,
                                      batch.lanes[planned.lane].stream(), batch.tallies[node].bytes)
                     : ConditionsCache::onHost(found, product);
        }
        entry = &found;
        previous = event;
      }
      batch.states[node][event] = Batch::State::Passed;
    } catch (...) {
      batch.blame(node, event);
      if (batch.halted()) return true;
    }
  }
  if (upload) {
    leaveLane();
    publish();
  }
  return true;
}

}  // namespace convoy::detail
