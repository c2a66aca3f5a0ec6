#include "csv/survey.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

#include "csv/cells.hpp"
#include "io/text/text_reader.hpp"

namespace convoy::csv {

namespace {

/// Each holds all that those before it hold.
enum class CellType : std::uint8_t { Integer, Real, Text };

CellType typeOf(std::string_view cell) {
  std::string number(cell.substr(cell.starts_with('+') ? 1 : 0));
  std::ranges::replace(number, ',', '.');
  double value = 0;
  const char* end = number.data() + number.size();
  if (number.empty() || std::from_chars(number.data(), end, value).ptr != end)
    return CellType::Text;
  return number.find_first_not_of("-0123456789") == std::string::npos ? CellType::Integer
                                                                      : CellType::Real;
}

Cells splitterOf(std::string_view line) {
  return Cells(
      findDelimiter(line, [](const Cells& cells) { return cells.size() > 1; }).value_or(','));
}

class Survey {
 public:
  void read(std::string_view line) {
    line = text::trimmed(line);
    if (line.empty()) return;
    if (rows_ == 0) cells_ = splitterOf(line);
    if (line[0] != '#' && (!cells_->read(line) || cells_->blank())) return;
    std::vector<CellType> types;
    for (int cell = 0; line[0] != '#' && cell < cells_->size(); ++cell)
      types.push_back(typeOf((*cells_)[cell]));
    const bool hasNumber = std::ranges::count(types, CellType::Text) < std::ssize(types);
    if (rows_ == 0 && !hasNumber) header_ = line.substr(line[0] == '#' ? 1 : 0);
    if (!hasNumber) return;
    ++rows_;
    types_.resize(std::max(types_.size(), types.size()));
    for (std::size_t cell = 0; cell < types.size(); ++cell)
      types_[cell] = std::max(types_[cell], types[cell]);
  }

  std::string describe() const {
    Cells names = splitterOf(header_);
    names.read(header_);
    std::string text = fmt::format("{} row{}, for CsvSource\n\n", rows_, rows_ == 1 ? "" : "s");
    for (int cell = 0; cell < std::max<int>(names.size(), static_cast<int>(types_.size()));
         ++cell) {
      constexpr std::array words{"int64", "double", "text"};
      text += fmt::format(
          "  {:<24} {}\n", cell < names.size() ? names[cell] : "(no name)",
          cell < std::ssize(types_) ? words.at(static_cast<std::size_t>(types_[cell])) : "");
    }
    return text;
  }

 private:
  std::string header_;
  std::optional<Cells> cells_;
  std::vector<CellType> types_;
  std::int64_t rows_ = 0;
};

}  // namespace

std::string survey(const io::Address& file) {
  text::TextReader reader({&file, 1}, nullptr, {});
  Survey found;
  std::shared_ptr<const text::Chunk> chunk;
  for (Next next{}; (next = reader.next(chunk)) != Next::End;) {
    for (std::string_view rest = next == Next::Event ? chunk->text : ""; !rest.empty();) {
      if (rest.starts_with("HepMC::")) return "";
      found.read(text::takeLine(rest));
    }
  }
  return found.describe();
}

}  // namespace convoy::csv
