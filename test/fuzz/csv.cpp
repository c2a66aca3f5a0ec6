#include <bit>
#include <cmath>

#include "csv/rows.hpp"
#include "memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy;
  using enum ColumnType;
  const ColumnNotes optional{.optional = true};
  csv::Warnings warnings([](const std::string& /*message*/) {});
  csv::Rows rows(test::memoryFile(data, size),
                 {{{"a", Double},
                   {"b", Int64, optional},
                   {"c", Float, optional},
                   {"d", UInt8, optional},
                   {"e", Bool, optional},
                   {"f", UInt64, optional}},
                  std::vector(6, true),
                  csv::Decimal::Auto},
                 warnings, nullptr);
  for (csv::Rows::Found found{}; (found = rows.next()) != csv::Rows::Found::End;) {
    if (found == csv::Rows::Found::Row && !std::isfinite(std::bit_cast<double>(rows.row()[0])))
      std::abort();
  }
  return 0;
} catch (const convoy::Error&) {
  return 0;
}
