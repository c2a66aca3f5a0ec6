#include "csv/cells.hpp"

#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>
#include <utility>

#include <convoy/error.hpp>

#include "io/limits.hpp"
#include "io/text/chunk.hpp"

namespace convoy::csv {

bool Cells::read(std::string_view line) {
  if (complete_) {
    text_.clear();
    ends_.resize(1);
    rowBytes_ = 0;
  }
  if (delimiter_ == ' ') {
    while (!(line = text::trimmed(line)).empty()) {
      const std::string_view cell = line.substr(0, line.find_first_of(" \t"));
      text_ += cell;
      endCell();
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
  readDelimited(line);
  return complete_;
}

/// A quote counts only at the start of a cell. What follows its closing quote is kept as it is.
void Cells::readDelimited(std::string_view line) {
  namespace x3 = boost::spirit::x3;
  const auto append = [this](auto& match) {
    text_.append(x3::_attr(match).begin(), x3::_attr(match).size());
  };
  const auto leaveOpen = [this] { complete_ = false; };
  const auto finish = [this] { complete_ ? endCell() : text_.push_back('\n'); };
  const auto quote = x3::lit('"'), delimiter = x3::lit(delimiter_);
  const auto plain = x3::raw[*(x3::char_ - delimiter)][append];
  const auto inQuotes =
      *(x3::raw[+(x3::char_ - quote)][append] | (quote >> x3::raw[quote][append])) >>
      ((quote >> plain) | x3::eps[leaveOpen]);
  const auto cell = (*(x3::blank - delimiter) >> quote >> inQuotes) | plain;
  const bool goesOn = !std::exchange(complete_, true);
  x3::parse(line.begin(), line.end(),
            ((x3::eps(goesOn) >> inQuotes) | cell) >> x3::eps[finish] >>
                *(delimiter >> cell >> x3::eps[finish]));
}

void Cells::endCell() {
  const std::string_view all = std::string_view(text_).substr(ends_.back()),
                         kept = text::trimmed(all);
  if (kept.size() != all.size()) text_.replace(ends_.back(), all.size(), std::string(kept));
  ends_.push_back(text_.size());
}

std::string_view Cells::operator[](int index) const {
  return std::string_view(text_).substr(ends_[index], ends_[index + 1] - ends_[index]);
}

bool Cells::blank() const { return text_.empty(); }

}  // namespace convoy::csv
