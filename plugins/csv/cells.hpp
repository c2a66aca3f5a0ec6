#pragma once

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

}  // namespace convoy::csv
