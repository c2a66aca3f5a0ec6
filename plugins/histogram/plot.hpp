/// A histogram as an SVG picture. The picture carries its own numbers, so that plots can be added.
#pragma once

#include "histogram/bins.hpp"

namespace convoy::histogram {

struct Plot {
  /// The three texts are as `asSvgText` makes them.
  std::string title, xLabel, yLabel;
  bool logY = false;
  Bins bins;
};

/// Escapes a user's text. Only "_{...}" and "^{...}" mean anything: they are lowered and raised.
std::string asSvgText(std::string_view given);

inline constexpr std::string_view svgHeader =
    R"(<svg xmlns="http://www.w3.org/2000/svg" class="convoy-histogram-1")";

std::string toSvg(const Plot& plot);
/// Reads what `toSvg` wrote. Throws `Error` if it is something else.
Plot fromSvg(std::istream& text);

}  // namespace convoy::histogram
