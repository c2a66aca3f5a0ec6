#pragma once

#include "io/tables/file.hpp"

namespace convoy::parquet_format {

inline constexpr const char* metadataKey = "convoy";

std::shared_ptr<const io::File> openFile(const io::Address& address);
std::unique_ptr<io::FileWriter> createFile(const std::string& path,
                                           const std::vector<io::Branch>& branches,
                                           const io::Metadata& metadata, WorkerPool* workers);

}  // namespace convoy::parquet_format
