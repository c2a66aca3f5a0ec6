#pragma once

#include <functional>

#include <convoy/services/coverage.hpp>

#include "io/bytes/bytes.hpp"

namespace convoy::text {

/// Of the start of some text. Neither line ends, spaces, quotes nor the delimiter bear on it.
std::uint64_t digestText(std::string_view text);

/// The start of a file's text, however it is packed. Empty for a pipe, which cannot be read twice,
/// and for a file whose damage its reader will report.
std::string startOf(const io::Address& file);

/// Says what the start of a file shows: nothing if it has no event, and else a span that may have
/// an estimate.
using LookAtStart = std::function<std::optional<Coverage::Span>(std::string_view)>;

/// Gives the digest of each file's start, which is 0 if that shows no event, and notes one of them
/// all in the facts. Throws `Error` if two begin with the same events, or are of different
/// processes.
std::vector<std::uint64_t> digestFiles(std::span<const io::Address> files, const LookAtStart& look,
                                       InputFacts& facts);

}  // namespace convoy::text
