/// The rules for making a product, which hold for events and for conditions.
#pragma once

#include <convoy/detail/scope.hpp>

namespace convoy::detail {

inline void checkNotMade(const OutputSpec& output, const TableRef& cell) {
  if (cell.data != nullptr) throw Error("product '" + output.name + "' was made twice");
}

inline std::string notMade(const OutputSpec& output) {
  return "product '" + output.name +
         "' was not made; make every output for every event, if need be empty";
}

}  // namespace convoy::detail
