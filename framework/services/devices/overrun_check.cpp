#include "devices/overrun_check.hpp"

#include <cstring>
#include <fmt/format.h>

#include "plan/columns.hpp"

namespace convoy::detail {

namespace {

/// Like the poison it is a NaN as a real. Unlike that it is not -1, which kernels often write.
constexpr std::uint64_t paintBits = ~std::uint64_t{0x5A};

std::span<std::byte> cellOf(const TableRef& table, const Schema& schema, int column, int row) {
  const ColumnPlace& place = schema.convoyPlace(column);
  const std::size_t width = widthOf(place.type);
  return {table.column(place) + width * place.elements * row, width};
}

}  // namespace

void OverrunCheck::paint(const OutputSpec& output, int event, const TableRef& table) {
  const int product = batch_.job.plan.productOf(batch_.job.plan.nodes[node_], output);
  const Product& planned = batch_.job.plan.products[product];
  const Schema& schema = *planned.schema;
  const std::size_t bytes = static_cast<std::size_t>(rows) * schema.rowBytes();
  batch_.allocateFor(node_, event, [&] {
    std::byte* memory = planned.space == Space::Device
                            ? batch_.streamOf(node_).fetched.allocate(bytes)
                            : hostCopies_.emplace_back(bytes).data();
    const Guarded guarded{product,
                          event,
                          {table.data, nullptr, rows, table.stride, table.capacity},
                          {memory, nullptr, rows, rows}};
    for (int column = 0; column < std::ssize(schema.columns()); ++column) {
      for (int row = 0; row < rows; ++row) {
        const std::span cell = cellOf(guarded.copy, schema, column, row);
        std::memcpy(cell.data(), &paintBits, cell.size());
      }
    }
    copy(guarded, guarded.copy, guarded.margin);
    tables_.push_back(guarded);
  });
}

// The copies of an event that a kernel has failed are skipped, which leaves the paint in place.
void OverrunCheck::check() {
  for (const Guarded& table : tables_) {
    if (batch_.halted() || batch_.events.hasFailedIn(node_, table.event)) return;
    copy(table, table.margin, table.copy);
    const Product& product = batch_.job.plan.products[table.product];
    const Schema& schema = *product.schema;
    for (int cell = 0; cell < rows * std::ssize(schema.columns()); ++cell) {
      const int column = cell / rows, row = cell % rows;
      const std::span found = cellOf(table.copy, schema, column, row);
      if (std::memcmp(found.data(), &paintBits, found.size()) == 0) continue;
      batch_.failEvent(node_, table.event,
                       fmt::format("it has written past the end of product '{}', to row {} of "
                                   "column '{}', where there is room for {} rows",
                                   product.output->name, table.margin.first + row,
                                   schema.columns()[column].name, table.margin.first));
      return;
    }
  }
}

void OverrunCheck::copy(const Guarded& table, const TableRef& from, const TableRef& to) {
  const Product& product = batch_.job.plan.products[table.product];
  const std::vector<ColumnCopy> columns = mapColumns(*product.schema, *product.schema);
  if (product.space != Space::Device) {
    copyOnHost(columns, from, to);
    return;
  }
  StreamRecorder& stream = batch_.streamOf(node_);
  stream.recordTableCopy({from, to, stream.stageMap(columns), nullptr}, rows);
  stream.submit();
  stream.useStream().synchronize();
}

}  // namespace convoy::detail
