#pragma once

#include "run/report.hpp"

namespace convoy::detail {

/// The file of `--report`. Throws `Error` if it cannot be written.
void writeReport(const Report& report, const std::string& path);
/// Reads such a file back, without the timeline and the outputs.
Report readReport(const std::string& path);

/// The file of `--trace`, in the Trace Event Format that Perfetto and Chrome read.
void writeTrace(const Report& report, const std::string& path);

}  // namespace convoy::detail
