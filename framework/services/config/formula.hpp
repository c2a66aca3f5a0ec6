/// What `when` may hold: labels of filters, with `&&`, `||`, `!` and brackets.
#pragma once

#include "plan/plan.hpp"

namespace convoy::detail {

struct Formula {
  /// Throws an `Error` that names the place of a mistake.
  explicit Formula(const std::string& given);

  std::string text;                 ///< With spaces around its operators, and nowhere else.
  std::vector<FilterTerm> terms;    ///< Whose filters are not set.
  std::vector<std::string> labels;  ///< Of those filters, in order.
};

/// The type of a module that only stands for a formula.
const ModuleType& formulaType();

}  // namespace convoy::detail
