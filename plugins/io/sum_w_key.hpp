#pragma once

#include <convoy/parameter.hpp>

namespace convoy::io {

struct SumWKey : Parameter<std::optional<double>> {
  explicit SumWKey(detail::Declarations* owner)
      : Parameter(
            owner, "sum_w", std::nullopt,
            "The sum of weights of all the files before any cut, if another program has skimmed "
            "them") {}
};

}  // namespace convoy::io
