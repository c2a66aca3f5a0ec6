#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include <convoy/table.hpp>

namespace convoy::detail {

struct Tolerance {
  std::optional<double> relative;  ///< If not set, by the column's type. Integers have to be equal.
  double absolute = 0;
  bool unordered = false;
};

/// Compares one product or filter of two runs. The first run's tables wait in a temporary file.
class TableCheck {
 public:
  struct ColumnResult {
    double largest = 0, largestShare = 0;
    std::int64_t outside = 0;  ///< Values that differ by more than the tolerance.
  };
  struct Divergence {
    std::int64_t position, number;
    std::string what;
  };

  TableCheck(const Schema& schema, const Tolerance& tolerance);

  /// Takes the events of a run, in input order.
  void add(std::int64_t position, std::int64_t number, const AnyTable::ConstView& table);
  /// In place of `add`, for a filter, whose schema has no columns.
  void addPass(std::int64_t position, std::int64_t number);
  void endRun();

  const Schema& schema() const { return schema_; }
  std::vector<ColumnResult> columns;
  std::int64_t compared = 0;  ///< Events.
  /// Events in which only one run made the table, or its rows differ in number.
  std::int64_t unmatched = 0;
  std::optional<Divergence> first;

 private:
  /// Holds every value of every column type exactly.
  using Value = long double;
  struct Entry {
    std::int64_t position = 0, number = 0, rows = 0;
    std::vector<Value> values{};  ///< Row by row.
  };

  Entry entryOf(std::int64_t position, std::int64_t number, const AnyTable::ConstView& table) const;
  void add(const Entry& entry);
  void store(const Entry& entry);
  void loadNext();
  void passOverUntil(std::int64_t position);
  void onlyIn(const char* run, const Entry& entry);
  void compare(const Entry& earlier, const Entry& later);
  void diverge(const Entry& entry, std::string what);

  Schema schema_;
  Tolerance tolerance_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool storing_ = true;
  std::optional<Entry> next_;  ///< Of the first run.
};

}  // namespace convoy::detail
