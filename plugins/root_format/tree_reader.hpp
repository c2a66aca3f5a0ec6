#pragma once

#include "root_format/events_reader.hpp"

class TTree;

namespace convoy::root_format {

/// The tree and the bytes of its file have to outlive the reader.
std::unique_ptr<EventsReader> readTree(TTree& tree, const io::Bytes& bytes);

}  // namespace convoy::root_format
