#include "compare/table_check.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <cstring>
#include <fmt/format.h>
#include <span>
#include <utility>

#include <convoy/error.hpp>

namespace convoy::detail {

namespace {

void checkFile(bool good) {
  if (!good)
    throw Error(fmt::format("cannot keep the first run's tables in a temporary file: {}",
                            std::strerror(errno)));
}

double usualTolerance(ColumnType type) { return type == ColumnType::Double ? 1e-9 : 1e-5; }

}  // namespace

TableCheck::TableCheck(const Schema& schema, const Tolerance& tolerance)
    : columns(schema.columns().size()),
      schema_(schema),
      tolerance_(tolerance),
      file_(std::tmpfile(), [](std::FILE* file) { return std::fclose(file); }) {
  checkFile(file_ != nullptr);
}

void TableCheck::add(std::int64_t position, std::int64_t number, const AnyTable::ConstView& table) {
  add(entryOf(position, number, table));
}

void TableCheck::addPass(std::int64_t position, std::int64_t number) { add({position, number}); }

void TableCheck::add(const Entry& entry) {
  if (storing_) {
    store(entry);
    return;
  }
  passOverUntil(entry.position);
  if (!next_ || next_->position != entry.position) {
    onlyIn("second", entry);
    return;
  }
  compare(*next_, entry);
  loadNext();
}

void TableCheck::endRun() {
  if (std::exchange(storing_, false)) {
    checkFile(std::fseek(file_.get(), 0, SEEK_SET) == 0);
    loadNext();
  } else {
    passOverUntil(INT64_MAX);
  }
}

TableCheck::Entry TableCheck::entryOf(std::int64_t position, std::int64_t number,
                                      const AnyTable::ConstView& table) const {
  const std::size_t width = columns.size();
  std::vector<Value> values(width * table.size());
  for (std::size_t column = 0; column < width; ++column) {
    table.visit(static_cast<int>(column), [&](const auto* given) {
      for (int row = 0; row < table.size(); ++row) values[row * width + column] = given[row];
    });
  }
  if (!tolerance_.unordered) return {position, number, table.size(), std::move(values)};

  std::vector<std::span<const Value>> rows;
  for (std::size_t at = 0; at < values.size(); at += width) rows.emplace_back(&values[at], width);
  const auto less = [](Value a, Value b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
  std::ranges::sort(rows, [&](const auto& a, const auto& b) {
    return std::ranges::lexicographical_compare(a, b, less);
  });
  Entry entry{position, number, table.size()};
  for (const auto& row : rows) entry.values.insert(entry.values.end(), row.begin(), row.end());
  return entry;
}

void TableCheck::store(const Entry& entry) {
  const std::array header{entry.position, entry.number, entry.rows};
  checkFile(std::fwrite(header.data(), sizeof header, 1, file_.get()) == 1);
  checkFile(entry.values.empty() ||
            std::fwrite(entry.values.data(), entry.values.size() * sizeof(Value), 1, file_.get()) ==
                1);
}

void TableCheck::loadNext() {
  next_.reset();
  std::array<std::int64_t, 3> header{};
  if (std::fread(header.data(), sizeof header, 1, file_.get()) != 1) return;
  std::vector<Value>& values = next_.emplace(Entry{header[0], header[1], header[2]}).values;
  values.resize(header[2] * columns.size());
  checkFile(values.empty() ||
            std::fread(values.data(), values.size() * sizeof(Value), 1, file_.get()) == 1);
}

void TableCheck::passOverUntil(std::int64_t position) {
  for (; next_ && next_->position < position; loadNext()) onlyIn("first", *next_);
}

void TableCheck::onlyIn(const char* run, const Entry& entry) {
  ++unmatched;
  diverge(entry,
          fmt::format("only the {} run {}", run, columns.empty() ? "passed the event" : "made it"));
}

void TableCheck::compare(const Entry& earlier, const Entry& later) {
  if (earlier.rows != later.rows) {
    ++unmatched;
    diverge(later, fmt::format("{} rows against {}", earlier.rows, later.rows));
    return;
  }
  ++compared;
  for (std::size_t at = 0; at < later.values.size(); ++at) {
    const Value a = earlier.values[at], b = later.values[at];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    const bool finite = std::isfinite(a) && std::isfinite(b);
    const double difference = finite ? static_cast<double>(std::abs(a - b)) : HUGE_VAL;
    const double size = finite ? static_cast<double>(std::max(std::abs(a), std::abs(b))) : 1;
    ColumnResult& result = columns[at % columns.size()];
    result.largest = std::max(result.largest, difference);
    result.largestShare = std::max(result.largestShare, difference / size);

    const Column& column = schema_.columns()[at % columns.size()];
    const bool real = column.type == ColumnType::Float || column.type == ColumnType::Double;
    if (real && difference <= tolerance_.absolute +
                                  size * tolerance_.relative.value_or(usualTolerance(column.type)))
      continue;
    ++result.outside;
    if (first) continue;
    visit(column.type, [&]<class T>(T) {
      diverge(later, fmt::format("{} of row {} is {} against {}", column.name, at / columns.size(),
                                 +static_cast<T>(a), +static_cast<T>(b)));
    });
  }
}

void TableCheck::diverge(const Entry& entry, std::string what) {
  if (!first) first = {entry.position, entry.number, std::move(what)};
}

}  // namespace convoy::detail
