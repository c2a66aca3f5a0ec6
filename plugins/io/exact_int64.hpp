#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace convoy {

/// Whether the value stays the same as an event's number or an offset.
template <class T>
bool isExactInt64(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value >= -0x1p63 && value < 0x1p63 && value == std::trunc(value);
  } else {
    return std::in_range<std::int64_t>(value);
  }
}

}  // namespace convoy
