#include "steps/column_packer.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>

#include "plan/columns.hpp"

namespace convoy::detail {

namespace {

/// Goes through the events once for each column, since their tables often have a single row.
void gatherOnHost(const ColumnCopy& column, const ProductRows rows, std::span<const int> events,
                  const PackedTable& packed) {
  const int width = widthOf(column.to.type) * column.to.elements;
  if (column.to.element > 0) return;  // An array is copied whole, with its first element.
  const auto gatherAs = [&]<class Word>(Word) {
    auto* to = reinterpret_cast<Word*>(packed.table.column(column.to));
    for (std::size_t place = 0; place < events.size(); ++place) {
      const auto* from =
          reinterpret_cast<const Word*>(rows.of(events[place]).column(column.from.offset, width));
      const std::int64_t words =
          (packed.offsets[place + 1] - packed.offsets[place]) * column.to.elements;
      if (words == 1) {
        std::memcpy(to, from, sizeof(Word));
      } else if (words > 0) {
        std::memcpy(to, from, words * sizeof(Word));
      }
      to += words;
    }
  };
  visit(column.to.type, gatherAs);
}

/// Unlike `is_sorted`, this only gathers sign bits, in a loop that can be vectorised.
bool riseFromZero(Offsets offsets) {
  std::uint64_t signs = 0;
  for (std::size_t index = 1; index < offsets.size(); ++index) {
    const std::uint64_t start = offsets[index - 1], end = offsets[index];
    signs |= end | (end - start);
  }
  return offsets[0] == 0 && signs <= INT64_MAX;
}

}  // namespace

void ColumnPacker::reset() {
  fetchedSizes_.clear();
  offsets_.clear();
}

bool ColumnPacker::fetchSizes() {
  StreamRecorder& stream = batch_.streamOf(node_);
  for (const int product : planned_.inputs) {
    const ProductRows& rows = batch_.products[product];
    if (batch_.job.plan.products[product].space != Space::Device ||
        std::ranges::none_of(events_, [&](int event) { return rows.of(event).counter != nullptr; }))
      continue;
    const int all = batch_.extent().size;
    const StreamRecorder::Staged room = stream.reserveStaged(all * sizeof(Counter*));
    auto* counters = reinterpret_cast<Counter**>(room.pinned);
    std::fill_n(counters, all, nullptr);
    for (const int event : events_) counters[event] = rows.of(event).counter;
    auto* sizes = reinterpret_cast<int*>(stream.fetched.allocateForAll(all * sizeof(int)));
    stream.setMask(nullptr);
    stream.recordOwn(CountFetch{reinterpret_cast<Counter**>(room.device), sizes}, all);
    fetchedSizes_[product] = sizes;
  }
  return !fetchedSizes_.empty();
}

std::span<const double> ColumnPacker::weights() {
  const std::vector<double>& all = batch_.events.weights;
  if (!batch_.events.isWeighted) return {};
  if (events_.size() == all.size()) return all;
  weights_.resize(events_.size());
  std::ranges::transform(events_, weights_.begin(), [&](int event) { return all[event]; });
  return weights_;
}

PackedTable ColumnPacker::pack(const Link& link, Place place) {
  const int product = planned_.productOfConnection[link.index];
  const Product& planned = batch_.job.plan.products[product];
  const bool onDevice = planned.space == Space::Device;
  if (batch_.device().traits().asynchronous && onDevice != (place == Place::Device)) {
    throw Error(fmt::format(
        "{}.{} is on the {}", link.module, link.name,
        onDevice ? "device; read it through the context" : "host; read it through the batch"));
  }
  const ProductRows made = batch_.products[product];
  // Nothing keeps a script from writing to what it is shown.
  bool adjoining = !planned_.instance->type->scripted || !planned.isShared;
  if (adjoining && made.offsets != nullptr && made.packed.counter == nullptr &&
      std::ssize(events_) == batch_.extent().size)
    return {made.packed, link.schema, {made.offsets, events_.size() + 1}};

  const int* sizes = fetchedSizes_.contains(product) ? fetchedSizes_[product] : nullptr;
  std::vector<std::int64_t>& offsets = offsets_.emplace_back(events_.size() + 1);
  const TableRef head = made.of(events_[0]);
  std::int64_t rows = 0;
  for (std::int64_t* end = offsets.data(); const int event : events_) {
    const TableRef ref = made.of(event);
    adjoining = adjoining && ref.data == head.data && ref.stride == head.stride &&
                ref.first == head.first + rows;
    *++end = rows += sizes != nullptr ? std::min(sizes[event], ref.capacity)
                                      : rowCount(ref.counter, ref.capacity);
  }
  if (adjoining)
    return {{head.data, nullptr, static_cast<int>(rows), head.stride, head.first},
            link.schema,
            offsets};
  // A selection's columns lie as they do in the whole table, with gaps that the copy has no use
  // for.
  const Schema& schema =
      link.selection == nullptr
          ? *link.schema
          : packedSchemas_.try_emplace(&link, link.schema->name(), link.schema->columns())
                .first->second;
  // The scratch memory of a node on the device is of no use for what it reads on the host.
  Arena& arena = planned_.onDevice && !onDevice ? batch_.streamOf(node_).fetched
                                                : batch_.products[planned_.scratch].arena;
  const PackedTable packed{allocate(arena, offsets.back(), schema), &schema, offsets};
  copyRows(product, *link.schema, packed);
  return packed;
}

void ColumnPacker::copyRows(int product, const Schema& from, const PackedTable& packed) {
  const std::vector<ColumnCopy> columns = mapColumns(from, *packed.schema);
  const ProductRows& rows = batch_.products[product];
  if (batch_.job.plan.products[product].space != Space::Device) {
    for (const ColumnCopy& column : columns) gatherOnHost(column, rows, events_, packed);
    return;
  }
  StreamRecorder& stream = batch_.streamOf(node_);
  batch_.allocateFor(node_, Failure::unknownEvent, [&] {
    const StreamRecorder::Staged tables = stream.reserveStaged(events_.size() * sizeof(TableRef));
    std::ranges::transform(events_, reinterpret_cast<TableRef*>(tables.pinned),
                           [&](int event) { return rows.of(event); });
    const Gather gather{reinterpret_cast<const TableRef*>(tables.device),
                        stream.stage(packed.offsets), static_cast<int>(events_.size()),
                        packed.table, stream.stageMap(columns)};
    stream.recordOwn(gather, packed.table.capacity);
  });
}

TableRef ColumnPacker::makePacked(const OutputSpec& output, Offsets offsets) {
  const int product = batch_.job.plan.productOf(planned_, output);
  StoredProduct& made = batch_.products[product];
  if (made.isPacked() || made.ofEvents != nullptr) throw Error(madeTwice(output));
  if (offsets.size() != events_.size() + 1 || !riseFromZero(offsets)) {
    throw Error(fmt::format(
        "product '{}' needs {} offsets, one for each event and one more, that rise from 0",
        output.name, events_.size() + 1));
  }
  const int spare = padding_ != nullptr ? PaddingCheck::rows : 0;
  TableRef all =
      allocate(made.arena, offsets.back() + spare, *batch_.job.plan.products[product].schema);
  all.capacity -= spare;
  if (spare > 0) padding_->paint(output, events_[0], all);
  made.setPacked(all, offsets, events_, batch_.extent().size);
  return all;
}

TableRef ColumnPacker::allocate(Arena& arena, std::int64_t rows, const Schema& schema) {
  return batch_.allocateFor(node_, Failure::unknownEvent, [&] {
    if (rows > mostRows) {  // A smaller batch is the cure, as for a lack of memory.
      throw OutOfMemory(fmt::format("a table of {} rows is above the limit of {}", rows, mostRows));
    }
    const auto size = static_cast<int>(rows);
    return TableRef{arena.allocateForAll(rows * schema.rowBytes()), nullptr, size, size};
  });
}

}  // namespace convoy::detail
