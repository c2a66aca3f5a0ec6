/// The table of the chain workload, which does next to nothing, and so shows the framework's cost.
#pragma once

#include <convoy/table.hpp>

namespace convoy::examples {

CONVOY_TABLE(Words, (std::uint32_t, word));

CONVOY_KERNEL std::uint32_t step(std::uint32_t word, std::uint32_t addend) {
  return word * 1664525U + addend;
}

}  // namespace convoy::examples
