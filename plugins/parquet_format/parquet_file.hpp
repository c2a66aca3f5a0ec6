#pragma once

#include "columnar/event_writer.hpp"

namespace convoy::parquet_format {

inline constexpr const char* metadataKey = "convoy";

std::shared_ptr<const columnar::File> openFile(const std::string& path);
std::unique_ptr<columnar::FileWriter> createFile(
    const std::string& path, const std::vector<columnar::FileWriter::NewBranch>& branches,
    const columnar::Metadata& metadata, int threads);

}  // namespace convoy::parquet_format
