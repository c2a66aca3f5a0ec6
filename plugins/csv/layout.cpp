#include "csv/layout.hpp"

#include <cstring>

#include "io/product_name.hpp"

namespace convoy::csv {

Layout::Layout(Module* owner)
    : owner(owner),
      table(owner, "table", required, "The table type to fill, such as \"Particles\""),
      columns(owner, "columns", {},
              "The file's names for the table's columns, as in { energy = \"E\" }"),
      header(owner, "header", {},
             "The names of all columns in order, for files that have no header"),
      decimal(owner, "decimal",
              {{"auto", Decimal::Auto}, {"point", Decimal::Point}, {"comma", Decimal::Comma}},
              "The decimal mark") {}

std::vector<Column> Layout::configure(
    const std::function<const Schema*(const std::string&)>& tableType) {
  const Schema* schema = nullptr;
  try {
    schema = tableType(*table);
  } catch (const Error& error) {
    table.reject(error.what());
  }
  output.emplace(owner, productNameOf(*schema), "The rows from the file", *schema);
  std::vector<Column> inFile = schema->columns();
  for (const auto& [ours, theirs] : *columns) {
    try {
      Column& column = inFile[schema->column(ours)];
      column = {theirs, column.type};
    } catch (const Error& error) {
      columns.reject(error.what());
    }
  }
  return inFile;
}

void fillTable(const AnyTable::View& table, std::span<const Word> rows) {
  const std::size_t width = table.schema().columns().size();
  for (std::size_t column = 0; column < width; ++column) {
    table.visit(static_cast<int>(column), [&](auto* values) {
      for (int row = 0; row < table.size(); ++row)
        std::memcpy(values + row, &rows[row * width + column], sizeof *values);
    });
  }
}

}  // namespace convoy::csv
