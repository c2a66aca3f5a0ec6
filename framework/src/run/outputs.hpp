/// The rules for making a product, which hold for events and for conditions.
#pragma once

#include <convoy/detail/scope.hpp>

namespace convoy::detail {

inline void checkNotMade(const OutputSpec& output, const TableRef& cell) {
  if (cell.data != nullptr) throw Error("product '" + output.name + "' was made twice");
}

inline void checkMade(const OutputSpec& output, const TableRef& cell) {
  if (cell.data == nullptr) {
    throw Error("product '" + output.name +
                "' was not made; make every output for every event, if need be empty");
  }
}

/// The bytes to allocate, at an alignment of 16, for an object that may need a greater one.
inline std::size_t roomFor(const ProductType& type) {
  return type.bytes + (type.alignment > 16 ? type.alignment : 0);
}

inline void* alignedFor(const ProductType& type, void* room) {
  std::size_t space = roomFor(type);
  return std::align(type.alignment, type.bytes, room, space);
}

}  // namespace convoy::detail
