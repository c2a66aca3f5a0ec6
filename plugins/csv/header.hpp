#pragma once

#include <optional>
#include <span>

#include <convoy/schema.hpp>

namespace convoy::csv {

/// What a header line says about the rows below it.
struct Header {
  char delimiter = ',';
  std::vector<int> positions;  ///< Of the wanted columns; -1 for one that is absent.
  int width = 0;               ///< Without the empty cells at its end.

  bool operator==(const Header&) const = default;
};

/// Where `names` has each of the wanted columns, or -1. Throws `Error` if it lacks one that is not
/// optional.
std::vector<int> positionsIn(const std::vector<std::string>& names, std::span<const Column> wanted);

/// Tries lines of a file as its header, and remembers the one that was most like it.
class HeaderSearch {
 public:
  /// Not set unless the line names all the columns that are not optional, and at least one. Throws
  /// `Error` if it names a column twice.
  std::optional<Header> read(std::string_view line, std::int64_t lineNumber,
                             std::span<const Column> wanted);
  /// Throws the `Error` for a file without a header.
  [[noreturn]] void refuse(const std::string& file) const;

 private:
  std::int64_t nearestLine_ = 1;
  int nearestMatches_ = -1;
  std::string nearestProblem_ = "the file is empty";
};

}  // namespace convoy::csv
