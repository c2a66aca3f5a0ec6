#include "steps/copy_step.hpp"

#include <algorithm>

#include "plan/columns.hpp"

namespace convoy::detail {

bool CopyStep::advance(int round) {
  if (round > 0) {
    finishDownload();
    return true;
  }
  if (!selectEvents()) return true;
  setOutcomes(Outcome::Passed);
  if (!planned.onDevice) {
    convertOnHost();
    return true;
  }
  joinStream();
  sizes_ = nullptr;
  recorder().recordMark();
  if (!planned.inputs.empty() && (planned.role == Node::Role::Conversion ||
                                  !(from().isPacked() ? transferPacked() : transferAsOneRange())))
    copyByKernel();
  recorder().recordMark();
  endNode();
  if (planned.role != Node::Role::Download) return true;
  awaitStream(recorder());
  return false;
}

// The copy engine is faster than a kernel and leaves the multiprocessors free. So the next two
// functions use it if the sizes are known, unless it would move twice as much.

bool CopyStep::transferPacked() {
  const ProductRows& rows = from();
  const std::size_t rowBytes = copy().schema->rowBytes(), bytes = rows.packed.stride * rowBytes;
  std::size_t byKernel = 0;
  for (auto event = events.begin(); event != events.end() && 2 * byKernel < bytes; ++event)
    byKernel += rows.of(*event).capacity * rowBytes + sizeof(Entry<TableCopy>);
  if (rows.packed.counter != nullptr || bytes > 2 * byKernel) return false;
  to().offsets = rows.offsets;
  to().packed = rows.packed;
  to().packed.data = to().arena.allocateForAll(bytes);
  recorder().recordTransfer(copy().space, to().packed.data, rows.packed.data, bytes);
  return true;
}

bool CopyStep::transferAsOneRange() {
  const TableRef* tables = from().ofEvents;
  const std::size_t rowBytes = copy().schema->rowBytes();
  std::byte *first = nullptr, *last = nullptr;
  std::size_t byKernel = 0;
  for (const int event : events) {
    const TableRef& table = tables[event];
    if (table.counter != nullptr) return false;
    if (table.stride * rowBytes == 0) continue;
    first = byKernel == 0 ? table.data : std::min(first, table.data, std::less<>());
    last = std::max(last, table.data + table.stride * rowBytes, std::less<>());
    byKernel += table.capacity * rowBytes + sizeof(Entry<TableCopy>);
  }
  const std::size_t span = last - first;
  if (span > 2 * byKernel || (byKernel > 0 && !from().arena.sameBlock(first, last - 1)))
    return false;

  const ProductType& type = copy().output->type;
  std::byte* target = type.align(to().arena.allocateForAll(span + type.slack()));
  TableRef* copies = to().beginEvents(batch.extent().size);
  for (const int event : events) {
    copies[event] = tables[event];
    copies[event].data =
        tables[event].stride * rowBytes == 0 ? target : target + (tables[event].data - first);
  }
  recorder().recordTransfer(copy().space, target, first, span);
  return true;
}

TableRef CopyStep::allocateLike(const TableRef& table) {
  const std::size_t bytes = static_cast<std::size_t>(table.capacity) * copy().schema->rowBytes();
  const ProductType& type = copy().output->type;
  return {type.align(to().arena.allocate(bytes + type.slack())), table.counter, table.capacity,
          table.capacity};
}

void CopyStep::copyByKernel() {
  if (planned.role == Node::Role::Download)
    sizes_ = reinterpret_cast<int*>(
        recorder().fetched.allocateForAll(batch.extent().size * sizeof(int)));
  if (planned.role == Node::Role::Conversion) ensureMask();
  const ColumnMap* map = recorder().stageMap(copy().columns, batch.events.alarm(0));
  TableRef* copies = to().beginEvents(batch.extent().size);
  for (const int event : events) {
    const TableRef table = from().of(event);
    int* size = sizes_ != nullptr ? &(sizes_[event] = 0) : nullptr;
    recorder().beginEvent(event);
    recorder().recordTableCopy({table, copies[event] = allocateLike(table), map, size, event},
                               table.capacity);
    if (planned.role == Node::Role::Upload)
      batch.workOf(node).traffic.bytes += std::int64_t{table.capacity} * copy().schema->rowBytes();
  }
}

// A value that does not fit has to be traced to its event.
void CopyStep::convertOnHost() {
  if (const TableRef& all = from().packed;
      from().isPacked() && all.counter == nullptr && 2 * std::ssize(events) > batch.extent().size) {
    const std::size_t bytes = static_cast<std::size_t>(all.capacity) * copy().schema->rowBytes();
    to().packed = {to().arena.allocateForAll(bytes), nullptr, all.capacity, all.capacity};
    if (copyOnHost(copy().columns, all, to().packed) == nullptr) to().offsets = from().offsets;
    if (to().isPacked()) return;
  }
  TableRef* copies = to().beginEvents(batch.extent().size);
  for (const int event : events) {
    const TableRef table = from().of(event);
    if (const AlarmCause* misfit =
            copyOnHost(copy().columns, table, copies[event] = allocateLike(table)))
      batch.failEvent(node, event, misfit->message);
  }
}

void CopyStep::finishDownload() {
  dropMaskedEvents();
  if (sizes_ == nullptr) return;
  TableRef* copies = to().ofEvents;
  for (const int event : events) {
    copies[event].counter = nullptr;
    copies[event].capacity = sizes_[event];
    batch.workOf(node).traffic.bytes += std::int64_t{sizes_[event]} * copy().schema->rowBytes();
  }
}

}  // namespace convoy::detail
