#pragma once

#include <array>
#include <deque>

#include <convoy/report.hpp>

#include "compare/table_check.hpp"

namespace convoy::detail {

/// A table, or with no columns a filter, that is compared.
struct Watched {
  std::string name;    ///< The product's, or the filter's label.
  std::string module;  ///< Its title.
  TableCheck check;
};

struct Verdict {
  bool agree;
  std::string text;
};

/// `watched` is in the order of making. `others` names the products that could not be compared.
Verdict judge(const std::array<Report, 2>& runs, const std::deque<Watched>& watched,
              const std::vector<std::string>& others);

}  // namespace convoy::detail
