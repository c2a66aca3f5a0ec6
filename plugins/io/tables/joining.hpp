#pragma once

#include "io/tables/event_writer.hpp"

namespace convoy::io {

/// Whether it is a file of this format that Convoy has written.
bool isOwnFile(const Format& format, const std::string& path);

/// Writes the events of all inputs to one file, with the config, the compression and the order of
/// columns of the first.
/// Throws an `Error` if their tables differ, or if they do not belong together.
void joinFiles(const Format& format, const MergeRequest& request);

}  // namespace convoy::io
