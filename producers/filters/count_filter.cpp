#include <convoy/producer.hpp>

namespace convoy::filters {

struct CountFilter : Filter {
  Input<AnyTable> table{this, "table", "The table whose rows are counted"};
  Parameter<int> minRows{this, "min_rows", 1, "The fewest rows that pass", {.atLeast = 0}};
  Parameter<std::optional<int>> maxRows{
      this, "max_rows", std::nullopt, "The most rows that pass", {.atLeast = 0}};

  void configure() override {
    table.select({});  // The rows can be counted without reading any column.
    if (maxRows->value_or(*minRows) < *minRows)
      maxRows.reject("is below min_rows, so no event would pass");
  }

  bool accept(const Event& event) const {
    const int rows = event.read(table).size();
    return rows >= *minRows && rows <= maxRows->value_or(rows);
  }
};
CONVOY_MODULE(CountFilter, "Passes events by the number of rows in a table");

}  // namespace convoy::filters
