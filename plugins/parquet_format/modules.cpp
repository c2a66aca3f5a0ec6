#include "io/tables/joining.hpp"
#include "io/tables/table_source.hpp"
#include "io/tables/table_writer.hpp"
#include "parquet_format/parquet_file.hpp"

namespace convoy::parquet_format {

constexpr io::Format format{"Parquet", openFile, createFile};

class ParquetSource : public io::TableSource {
 public:
  ParquetSource() : TableSource(Writers::AnyProgram) {}

 private:
  Opener opener() const override { return openFile; }
};
CONVOY_MODULE(ParquetSource, "Reads the columns of Parquet files as tables");

class ParquetWriter : public io::TableWriter {
 public:
  ParquetWriter() : TableWriter(format) {}

  static bool wrote(const std::string& path) { return isOwnFile(format, path); }
  static void merge(const MergeRequest& request) { joinFiles(format, request); }

 private:
  void describeStorage(io::Metadata& metadata) const override {
    metadata.compression = *compression_;
  }

  io::CompressionKey compression_{this};
};
CONVOY_MODULE(ParquetWriter,
              "Writes tables, with each event's number, run and weight, to a Parquet file");

}  // namespace convoy::parquet_format
