/// Pieces of the messages that services and commands give.
#pragma once

#include "base/text.hpp"

namespace convoy::detail {

/// A `nearMiss`, or else a list of what is valid.
std::string suggestion(std::string_view given, const std::vector<std::string>& valid);

/// "1.5 ms"
std::string formatSeconds(double seconds);

bool fileBeginsWith(const std::string& file, std::string_view start);

/// `word` as one word of a POSIX shell's command line.
std::string shellWord(std::string_view word);

}  // namespace convoy::detail
