#pragma once

#include <string>

#include <convoy/table.hpp>

#include "examples/words.hpp"

namespace convoy::test {

using examples::Words;

CONVOY_TABLE(Reals, (double, value));

CONVOY_TABLE(Mixed,
             (bool, flag), (std::int8_t, tiny), (std::uint16_t, small), (std::int32_t, count),
             (std::uint64_t, id), (float, narrow, .unit = "mm"), (double, wide));

/// What the collectives of a block make of a table of words.
CONVOY_TABLE(Digests, (std::int64_t, sum), (std::uint32_t, least), (std::uint32_t, most), (int, least_at), (std::int64_t, sum_of_prefixes));

enum class Quality : std::uint8_t { Loose = 1, Tight = 200 };
using Covariance = std::array<float, 3>;
using Layers = std::array<std::array<Quality, 2>, 2>;

CONVOY_TABLE(Fits, (Quality, quality), (Covariance, cov, .unit = "mm2"), (double, chi2), (Layers, layers), (float, pt));

/// What the lanes of a warp learn of each other.
CONVOY_TABLE(Lanes, (int, lanes), (std::uint32_t, below), (double, partner), (std::uint32_t, odd), (bool, any), (bool, all));

struct AtomicResults {
  std::uint32_t less, all, any;
  std::uint64_t parity;
  float least;
  double most;
  std::int64_t last, sumOfReplaced;
};

/// A product for kernels that is no table, and is aligned more strictly than any arena.
struct alignas(128) WordRecord {
  int count;
  std::uint32_t first, last;
  bool aligned;  ///< Whether every kernel that has seen the record found it so.

  bool operator==(const WordRecord&) const = default;
};

/// A product that is no table.
struct Note {
  std::string text;
  bool operator==(const Note&) const = default;
};

}  // namespace convoy::test
