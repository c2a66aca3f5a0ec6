#include "plan/columns.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <set>

namespace convoy::detail {

namespace {

void narrow(OutputSpec& output, const std::deque<const Schema*>& readers,
            std::deque<Schema>& schemas) {
  const Schema& whole = *output.type.schema;
  std::vector<Column> columns;
  std::set<const Column*> taken;
  const auto take = [&](const Column* given) {
    if (given != nullptr && taken.insert(given).second) columns.push_back(*given);
  };
  for (const Schema* reader : readers) {
    for (const Column& column : reader->columns()) take(whole.find(column.name));
  }
  if (output.copies != nullptr) {
    Link& original = output.copies->links[0];
    std::vector<std::string> copied;
    for (const Column& column : whole.columns()) {
      if (original.schema->find(column.name) == nullptr) {
        take(&column);
      } else if (taken.contains(&column)) {
        copied.push_back(column.name);
      }
    }
    original.select(copied);
  }
  output.made = readers.empty() ? nullptr : &schemas.emplace_back(whole.name(), columns);
}

}  // namespace

bool canViewAs(const Schema& stored, const Schema& wanted) {
  return std::ranges::all_of(mapColumns(stored, wanted),
                             [](const ColumnCopy& column) { return column.from == column.to; });
}

std::vector<ColumnCopy> mapColumns(const Schema& from, const Schema& to) {
  std::vector<ColumnCopy> columns;
  for (int index = 0; index < std::ssize(to.columns()); ++index) {
    const Column& wanted = to.columns()[index];
    const Column* given = &from == &to ? &wanted : from.find(wanted.name);
    columns.push_back({given != nullptr
                           ? from.convoyPlace(static_cast<int>(given - from.columns().data()))
                           : ColumnPlace{ColumnCopy::absent, wanted.type},
                       to.convoyPlace(index), nullptr});
  }
  return columns;
}

const AlarmCause* copyOnHost(std::span<const ColumnCopy> columns, const TableRef& from,
                             const TableRef& to) {
  const std::size_t rows = rowCount(from.counter, from.capacity);
  if (rows == 0) return nullptr;
  for (const ColumnCopy& column : columns) {
    const std::size_t width = widthOf(column.to.type), toStep = width * column.to.elements;
    std::byte* target = to.column(column.to);
    if (column.from.offset == ColumnCopy::absent) {
      for (std::size_t row = 0; row < rows; ++row) std::memset(target + row * toStep, 0, width);
      continue;
    }
    const std::size_t fromStep = std::size_t{column.from.elements} * widthOf(column.from.type);
    const std::byte* values = from.column(column.from);
    const bool sameType = column.from.type == column.to.type;
    if (sameType && fromStep == width && toStep == width) {
      std::memcpy(target, values, rows * width);
      continue;
    }
    for (std::size_t row = 0; row < rows; ++row, values += fromStep, target += toStep) {
      if (sameType) {
        std::memcpy(target, values, width);
      } else if (!convertValue(column, values, target)) {
        return column.misfit;
      }
    }
  }
  return nullptr;
}

void leaveOutUnusedColumns(const std::vector<const Instance*>& modules,
                           std::deque<Schema>& schemas) {
  // A reader with a table type comes first, so that the columns are laid out as it needs them. Null
  // stands for a reader of all columns.
  std::map<const OutputSpec*, std::deque<const Schema*>> readers;
  for (const Instance* instance : modules | std::views::reverse) {
    const bool isBatchSource = instance == modules[0] && instance->type->batched;
    for (OutputSpec* output : instance->module->convoyOutputs) {
      const bool canNarrow =
          output->type.anyColumns && (isBatchSource || output->copies != nullptr);
      if (canNarrow && std::ranges::count(readers[output], nullptr) == 0)
        narrow(*output, readers[output], schemas);
    }
    for (const auto& [input, link, output, maker] : instance->connections) {
      if (input->type.schema != nullptr) {
        readers[output].push_front(input->type.schema);
      } else {
        readers[output].push_back(input->links[link].selection.get());
      }
    }
  }
}

}  // namespace convoy::detail
