#include "io/tables/columnar_source.hpp"
#include "io/tables/columnar_writer.hpp"
#include "io/tables/joining.hpp"
#include "parquet_format/parquet_file.hpp"

namespace convoy::parquet_format {

constexpr io::Format format{openFile, createFile};

class ParquetSource : public io::ColumnarSource {
  std::shared_ptr<const io::File> open(const std::string& path) const override {
    return openFile(path);
  }
};
CONVOY_MODULE(ParquetSource, "Reads the columns of Parquet files as tables");

class ParquetWriter : public io::ColumnarWriter {
 public:
  ParquetWriter() : ColumnarWriter(format, "Parquet") {}

  static bool wrote(const std::string& path) { return isOwnFile(format, path); }
  static void merge(const MergeRequest& request) { joinFiles(format, request); }
};
CONVOY_MODULE(ParquetWriter,
              "Writes tables, with each event's number, run and weight, to a Parquet file");

}  // namespace convoy::parquet_format
