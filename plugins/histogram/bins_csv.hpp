/// A histogram as CSV, with a line for each bin.
#pragma once

#include <istream>

#include "histogram/bins.hpp"

namespace convoy::histogram {

/// What the text begins with, in one dimension and in two.
inline constexpr std::string_view csvHeader = "low,high,sum_w,error,sum_w2,entries",
                                  csvHeader2d = "low,high,y_low,y_high,sum_w,error,sum_w2,entries";

std::string toCsv(const Bins& bins);
/// Reads what `toCsv` wrote, up to an empty line. Throws `Error` if it is something else.
Bins fromCsv(std::istream& text);

}  // namespace convoy::histogram
