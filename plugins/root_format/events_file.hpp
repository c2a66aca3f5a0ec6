#pragma once

#include "io/tables/file.hpp"

namespace convoy::root_format {

/// Opens the TTree or the RNTuple of that `name`. Without one it takes `Events`, or else the only
/// one that the file has.
std::shared_ptr<const io::File> openEvents(const io::Address& address,
                                           const std::optional<std::string>& name);

/// `metadata.container` is "ttree" or "rntuple".
std::unique_ptr<io::FileWriter> createEvents(const std::string& path,
                                             const std::vector<io::Branch>& branches,
                                             const io::Metadata& metadata, WorkerPool* workers);

}  // namespace convoy::root_format
