/// What the sources refuse, so that a damaged file cannot take all memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace convoy::limits {

inline constexpr std::size_t lineBytes = 16 << 20;
inline constexpr std::size_t eventTextBytes = 1 << 30;
inline constexpr std::int64_t eventRows = 10'000'000;
inline constexpr int linesBetweenEvents = 10'000;  ///< Of a banner or a comment in HepMC.

}  // namespace convoy::limits
