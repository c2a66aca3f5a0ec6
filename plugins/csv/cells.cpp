#include "csv/cells.hpp"

#include <fmt/format.h>

#include <convoy/error.hpp>

#include "limits.hpp"
#include "text/chunk.hpp"

namespace convoy::csv {

Cells::Cells(char delimiter) : delimiter_(delimiter) {
  csv_init(&parser_, CSV_REPALL_NL);
  csv_set_delim(&parser_, delimiter);
  csv_set_blk_size(&parser_, 64 << 10);
}

Cells::~Cells() { csv_free(&parser_); }

bool Cells::read(std::string_view line) {
  if (complete_) {
    text_.clear();
    ends_.resize(1);
    rowBytes_ = 0;
  }
  if (delimiter_ == ' ') {
    while (!(line = text::trimmed(line)).empty()) {
      const std::string_view cell = line.substr(0, line.find_first_of(" \t"));
      add(cell);
      line.remove_prefix(cell.size());
    }
    return true;
  }
  rowBytes_ += line.size() + 1;
  if (rowBytes_ > limits::lineBytes) {
    throw Error(
        fmt::format("the row is longer than {} MiB, which is the limit; is a quote left open?",
                    limits::lineBytes >> 20));
  }
  complete_ = false;
  const auto onCell = [](void* cell, std::size_t size, void* self) {
    static_cast<Cells*>(self)->add({static_cast<const char*>(cell), size});
  };
  const auto onRow = [](int /*end*/, void* self) { static_cast<Cells*>(self)->complete_ = true; };
  for (const std::string_view part : {line, std::string_view("\n")}) {
    if (csv_parse(&parser_, part.data(), part.size(), onCell, onRow, this) != part.size())
      throw Error(csv_strerror(csv_error(&parser_)));
  }
  return complete_;
}

void Cells::add(std::string_view cell) {
  text_ += text::trimmed(cell);
  ends_.push_back(text_.size());
}

std::string_view Cells::operator[](int index) const {
  return std::string_view(text_).substr(ends_[index], ends_[index + 1] - ends_[index]);
}

bool Cells::blank() const { return text_.empty(); }

}  // namespace convoy::csv
