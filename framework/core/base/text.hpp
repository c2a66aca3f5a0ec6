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
/// A `nearMiss`, or else a list of what is valid.
std::string suggestion(std::string_view given, const std::vector<std::string>& valid);

/// "1.5 MiB"
std::string formatBytes(double bytes);

/// "1.5 ms"
std::string formatSeconds(double seconds);

/// What the exception that is being handled says, whatever its type.
std::string currentError();

bool fileBeginsWith(const std::string& file, std::string_view start);

std::string demangle(const char* name);

/// `word` as one word of a POSIX shell's command line.
std::string shellWord(std::string_view word);

}  // namespace convoy::detail
