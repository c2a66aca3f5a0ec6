/// A histogram with its labels, and its SVG form. The picture carries its own numbers, so that
/// plots can be added and overlaid.
#pragma once

#include <istream>

#include "histogram/bins.hpp"

namespace convoy::histogram {

struct Plot {
  Bins bins;
  std::string title{}, xLabel{}, yLabel{};
  std::string zLabel{};      ///< In two dimensions, that of the colour scale.
  bool logarithmic = false;  ///< The axis of the sums.
  bool xIsInteger = false, yIsInteger = false;
};

/// The format's version follows.
inline constexpr std::string_view svgHeader =
    R"(<svg xmlns="http://www.w3.org/2000/svg" class="convoy-histogram-)";

std::string toSvg(const Plot& plot);
/// Reads what `toSvg` wrote, in this release or an earlier one. Throws `Error` if it is something
/// else.
Plot fromSvg(std::istream& text);

}  // namespace convoy::histogram
