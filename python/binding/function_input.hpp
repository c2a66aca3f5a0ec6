#pragma once

#include <convoy/detail/declarations.hpp>

#include "view.hpp"

namespace convoy::python {

/// A table that a Python function reads, whole or in part.
class FunctionInput final : public detail::InputSpec {
 public:
  /// A name among `columns` may also stand for an array: `x` for `x_0`, `x_1` and so on.
  FunctionInput(detail::Declarations* owner, std::string name,
                std::optional<std::vector<std::string>> columns, detail::Place place)
      : InputSpec(owner, std::move(name), "A table that the function reads", {}, place),
        columns_(std::move(columns)) {}

  /// Call this from `configure`.
  void selectColumns();
  /// Joins the columns of each array into one view of two dimensions.
  void joinArrays(TableView& table) const;

 private:
  std::optional<std::vector<std::string>> columns_;
  std::vector<int> elements_;  ///< By column, and 0 for one that is no array.
};

}  // namespace convoy::python
