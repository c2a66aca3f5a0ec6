/// Reads headers and offsets, which a file may hold as any type of number.
#pragma once

#include <fmt/format.h>

#include <convoy/error.hpp>

#include "hdf5/dataset_reader.hpp"
#include "io/exact_int64.hpp"

namespace convoy::hdf5 {

/// As `DatasetReader::read`, for `std::int64_t` or `double`. Throws an `Error` for a value that
/// should be an integer and would change.
template <class T>
void readAs(const DatasetReader& reader, std::int64_t first, std::span<T> values,
            PostponedReads& postponed) {
  visit(reader.dataset().type, [&]<class Type>(Type) {
    if constexpr (std::is_same_v<Type, T>) {
      reader.read(first, std::ssize(values), values.data(), postponed);
    } else {
      std::vector<std::conditional_t<std::is_same_v<Type, bool>, std::uint8_t, Type>> stored(
          values.size());
      PostponedReads own;
      reader.read(first, std::ssize(stored), stored.data(), own);
      own.finish();
      for (std::size_t index = 0; index < stored.size(); ++index) {
        if (std::is_integral_v<T> && !isExactInt64(stored[index])) {
          throw Error(fmt::format("{} has the value {} at position {}, which is not an int64",
                                  reader.dataset().name, stored[index], first + index));
        }
        values[index] = static_cast<T>(+stored[index]);
      }
    }
  });
}

}  // namespace convoy::hdf5
