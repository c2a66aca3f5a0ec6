#pragma once

#include "io/tables/file.hpp"

namespace convoy::hdf5 {

/// `metadata.compression` is the gzip level. The file's bytes depend neither on the threads, nor on
/// how many events each `append` brings.
std::unique_ptr<io::FileWriter> createFile(const std::string& path,
                                           const std::vector<io::Branch>& branches,
                                           const io::Metadata& metadata, WorkerPool* workers);

}  // namespace convoy::hdf5
