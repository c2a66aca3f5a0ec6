#pragma once

#include "config/config.hpp"

namespace convoy::detail {

/// Replaces each `${name}` in the keys and texts of `file` by that entry of the table `with`. A
/// text that is nothing but a placeholder becomes the entry itself, of whatever type. Adds to
/// `problems` a name that `with` lacks, and an entry that is never used. Returns the bytes that it
/// has put in, and stops once those are above the limit for a config.
std::size_t fillPlaceholders(Value& file, const Value& with, Problems& problems);

}  // namespace convoy::detail
