#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace convoy::csv {

/// Splits lines into cells, unquoted and without the spaces round them.
class Cells {
 public:
  /// A space stands for any run of spaces and tabs, and knows no quotes.
  explicit Cells(char delimiter) : delimiter_(delimiter) {}

  /// Returns false if the line ends inside quotes, so that the row goes on in the next.
  bool read(std::string_view line);

  char delimiter() const { return delimiter_; }
  int size() const { return static_cast<int>(ends_.size()) - 1; }
  std::string_view operator[](int index) const;
  bool blank() const;

 private:
  void readDelimited(std::string_view line);
  void endCell();

  char delimiter_;
  bool complete_ = true;
  std::size_t rowBytes_ = 0;
  std::string text_;
  std::vector<std::size_t> ends_{0};
};

/// The first delimiter that splits a row into cells which `fit`. A comma may be a decimal one, so
/// semicolons and tabs come before it.
template <class Fit>
std::optional<char> findDelimiter(std::string_view row, const Fit& fit) {
  for (const char delimiter : {';', '\t', ',', ' '}) {
    if (Cells cells(delimiter); cells.read(row) && fit(cells)) return delimiter;
  }
  return std::nullopt;
}

}  // namespace convoy::csv
