#pragma once

#include <functional>
#include <iosfwd>

#include <convoy/report.hpp>

namespace convoy::detail {

std::string reportAsJson(const Report& report);
/// The file of `--report`. Throws `Error` if it cannot be written.
void writeReport(const Report& report, const std::string& path);
/// Reads such a file back, without the outputs.
Report readReport(const std::string& path);
Report parseReport(std::string_view text, const std::string& name);
/// Whether the file begins as `writeReport` begins it.
bool isReport(const std::string& path);

/// Appends, since the file is either a new one or a stream. Throws `Error` if it cannot be written.
void appendToFile(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace convoy::detail
