#pragma once

#include "io/tables/file.hpp"

namespace convoy::hdf5 {

bool isHdf5(const std::string& path);

/// Opens a file with the layout of docs/formats.md. Its branches have the names that they would
/// have in a ROOT file of the same tables.
std::shared_ptr<const io::File> openFile(const io::Address& address);

}  // namespace convoy::hdf5
