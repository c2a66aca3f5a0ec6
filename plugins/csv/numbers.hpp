#pragma once

#include <convoy/schema.hpp>

namespace convoy::csv {

enum class Decimal : std::uint8_t { Auto, Point, Comma };

/// Reads the cells of one file as numbers. Unless it is told the decimal mark, it takes the first
/// that the file shows beyond doubt, and holds the rest of the file to it.
class Numbers {
 public:
  /// `given` is what the config says, and `mark` what is known at this point of the file.
  Numbers(Decimal given, Decimal mark) : given_(given), mark_(mark) {}

  /// Writes a value of `type` to `target`. Throws `Error` to say why the cell is none.
  void read(std::string_view cell, char delimiter, ColumnType type, void* target);
  /// Returns whether the cell is a value of `type`. One that is not has no effect.
  bool tryRead(std::string_view cell, char delimiter, ColumnType type);
  /// For a cell whose value is not needed: it may decide the decimal mark, but is never refused.
  void learnMark(std::string_view cell, char delimiter, ColumnType type);
  Decimal mark() const { return mark_; }

 private:
  template <class T>
  T convert(std::string_view cell, char delimiter, ColumnType type);
  /// The cell with a point for its decimal mark, and no plus sign.
  std::string_view normalise(std::string_view cell, char delimiter);

  Decimal given_, mark_;
  std::string signed_, rewritten_;
};

}  // namespace convoy::csv
