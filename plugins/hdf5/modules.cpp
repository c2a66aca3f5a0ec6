#include "hdf5/file.hpp"
#include "hdf5/file_writer.hpp"
#include "io/tables/joining.hpp"
#include "io/tables/table_source.hpp"
#include "io/tables/table_writer.hpp"

namespace convoy::hdf5 {

constexpr io::Format format{"HDF5", openFile, createFile};

class Hdf5Source : public io::TableSource {
 public:
  Hdf5Source() : TableSource(Writers::OnlyConvoy) {}

 private:
  Opener opener() const override { return openFile; }
};
CONVOY_MODULE(Hdf5Source, "Reads the tables that Hdf5Writer wrote");

class Hdf5Writer : public io::TableWriter {
 public:
  Hdf5Writer() : TableWriter(format) {}

  static bool wrote(const std::string& path) { return isHdf5(path); }
  static void merge(const MergeRequest& request) { joinFiles(format, request); }

 private:
  void describeStorage(io::Metadata& metadata) const override {
    metadata.compression = std::to_string(*compression_);
  }

  Parameter<int> compression_{this,
                              "compression",
                              0,
                              "The gzip level; 0 is fastest to write and to read",
                              {.atLeast = 0, .atMost = 9}};
};
CONVOY_MODULE(Hdf5Writer,
              "Writes tables, with each event's number, run, block and weight, to an HDF5 file");

}  // namespace convoy::hdf5
