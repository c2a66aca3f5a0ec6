#pragma once

#include "columnar/event_writer.hpp"

namespace convoy::root_format {

/// Opens the TTree or the RNTuple of that `name`. Without one it takes `Events`, or else the only
/// one that the file has.
std::shared_ptr<const columnar::File> openEvents(const std::string& path,
                                                 const std::optional<std::string>& name);

/// `metadata.container` is "ttree" or "rntuple".
std::unique_ptr<columnar::FileWriter> createEvents(
    const std::string& path, const std::vector<columnar::FileWriter::NewBranch>& branches,
    const columnar::Metadata& metadata, int threads);

}  // namespace convoy::root_format
