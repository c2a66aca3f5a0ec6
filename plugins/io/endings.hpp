#pragma once

#include <convoy/detail/plugin_notes.hpp>
#include <convoy/parameter.hpp>

namespace convoy {

/// What to tell a user who has given a file of `format` the ending of another, since nothing is
/// converted.
inline std::optional<std::string> misleadingEnding(const OutputFile& file,
                                                   const std::string& format) {
  const std::string suggested = detail::formatOfEnding(file.name);
  if (suggested.empty() || suggested == format) return std::nullopt;
  return file.name + " is written as " + format + ", and not as " + suggested +
         " as its ending suggests";
}

}  // namespace convoy
