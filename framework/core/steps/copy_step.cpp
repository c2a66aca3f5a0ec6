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
  if (!planned.inputs.empty() && (planned.role == Node::Role::Conversion || !transferAsOneRange()))
    copyByKernel();
  recorder().recordMark();
  endNode();
  if (planned.role != Node::Role::Download) return true;
  awaitStream(recorder());
  return false;
}

/// The copy engine is faster than a kernel and leaves the multiprocessors free, so it is used if
/// the sizes are known and the tables lie close enough together.
bool CopyStep::transferAsOneRange() {
  const TableRef* from = batch.products.refs(planned.inputs[0]);
  const std::size_t rowBytes = copy().schema->rowBytes();
  std::byte *first = nullptr, *last = nullptr;
  std::size_t byKernel = 0;  // What a kernel would move, with its arguments.
  for (const int event : events) {
    const TableRef& table = from[event];
    if (table.counter != nullptr) return false;
    if (table.stride * rowBytes == 0) continue;
    first = byKernel == 0 ? table.data : std::min(first, table.data, std::less<>());
    last = std::max(last, table.data + table.stride * rowBytes, std::less<>());
    byKernel += table.capacity * rowBytes + sizeof(Entry<TableCopy>);
  }
  if (byKernel > 0 && !batch.products.arena(planned.inputs[0]).sameBlock(first, last - 1))
    return false;
  const std::size_t span = last - first;
  if (span > 2 * byKernel) return false;

  const ProductType& type = copy().output->type;
  std::byte* target =
      type.align(batch.products.arena(planned.outputs[0]).allocateForAll(span + type.slack()));
  TableRef* to = batch.products.refs(planned.outputs[0]);
  for (const int event : events) {
    to[event] = from[event];
    to[event].data =
        from[event].stride * rowBytes == 0 ? target : target + (from[event].data - first);
  }
  if (const auto& offsets = batch.products.offsets(planned.inputs[0]);
      offsets.size() == events.size() + 1)
    batch.products.offsets(planned.outputs[0]) = offsets;
  recorder().recordTransfer(copy().space, target, first, span);
  return true;
}

const TableRef& CopyStep::allocateCopy(int event) {
  const TableRef& from = batch.products.refs(planned.inputs[0])[event];
  const std::size_t bytes = static_cast<std::size_t>(from.capacity) * copy().schema->rowBytes();
  const ProductType& type = copy().output->type;
  batch.products.refs(planned.outputs[0])[event] = {
      type.align(batch.products.arena(planned.outputs[0]).allocate(bytes + type.slack())),
      from.counter, from.capacity, from.capacity};
  return from;
}

void CopyStep::copyByKernel() {
  if (planned.role == Node::Role::Download)
    sizes_ = reinterpret_cast<int*>(
        recorder().fetched.allocateForAll(batch.extent().size * sizeof(int)));
  if (planned.role == Node::Role::Conversion) ensureMask();
  const ColumnMap* map = recorder().stageMap(copy().columns, batch.events.alarm(0));
  const TableRef* to = batch.products.refs(planned.outputs[0]);
  for (const int event : events) {
    const TableRef& from = allocateCopy(event);
    int* size = sizes_ != nullptr ? &(sizes_[event] = 0) : nullptr;
    recorder().beginEvent(event);
    recorder().recordTableCopy({from, to[event], map, size, event}, from.capacity);
    if (planned.role == Node::Role::Upload)
      batch.workOf(node).traffic.bytes += std::int64_t{from.capacity} * copy().schema->rowBytes();
  }
}

void CopyStep::convertOnHost() {
  const TableRef* to = batch.products.refs(planned.outputs[0]);
  for (const int event : events) {
    const TableRef& from = allocateCopy(event);
    if (const AlarmCause* misfit = copyOnHost(copy().columns, from, to[event]))
      batch.failEvent(node, event, misfit->message);
  }
}

void CopyStep::finishDownload() {
  dropMaskedEvents();
  if (sizes_ == nullptr) return;
  TableRef* to = batch.products.refs(planned.outputs[0]);
  for (const int event : events) {
    to[event].counter = nullptr;
    to[event].capacity = sizes_[event];
    batch.workOf(node).traffic.bytes += std::int64_t{sizes_[event]} * copy().schema->rowBytes();
  }
}

}  // namespace convoy::detail
