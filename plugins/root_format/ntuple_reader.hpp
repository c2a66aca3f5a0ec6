#pragma once

#include "root_format/events_reader.hpp"
#include "root_format/keys.hpp"

namespace convoy::root_format {

/// `path` is one of the `keys`. It does not start ROOT's interpreter.
std::unique_ptr<EventsReader> readNtuple(std::shared_ptr<const io::Bytes> bytes, const Keys& keys,
                                         const std::string& path);

}  // namespace convoy::root_format
