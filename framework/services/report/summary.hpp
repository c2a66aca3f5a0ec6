#pragma once

#include <convoy/report.hpp>

namespace convoy::detail {

/// The table that ends a job.
std::string summarize(const Report& report);

/// "1.23 M"
std::string formatRate(double perSecond);

}  // namespace convoy::detail
