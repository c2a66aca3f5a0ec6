/// Pieces of messages.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace convoy::detail {

/// "; did you mean 'x'?" if one of `valid` is close to `given`, or else nothing.
std::string nearMiss(std::string_view given, const std::vector<std::string>& valid);
/// "a, b, c", cut short if there are many.
std::string listNames(const std::vector<std::string>& names);

/// "1.5 MiB"
std::string formatBytes(double bytes);

/// What the exception that is being handled says, whatever its type.
std::string currentError();

}  // namespace convoy::detail
