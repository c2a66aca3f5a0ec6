#pragma once

#include "io/tables/event_writer.hpp"

namespace convoy::parquet_format {

inline constexpr const char* metadataKey = "convoy";

std::shared_ptr<const io::File> openFile(const std::string& path);
std::unique_ptr<io::FileWriter> createFile(const std::string& path,
                                           const std::vector<io::FileWriter::NewBranch>& branches,
                                           const io::Metadata& metadata, int threads);

}  // namespace convoy::parquet_format
