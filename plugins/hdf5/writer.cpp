#include <convoy/batch.hpp>

#include "hdf5/file_reader.hpp"
#include "hdf5/file_writer.hpp"
#include "hdf5/merge.hpp"
#include "io/endings.hpp"
#include "io/tables/table_names.hpp"

namespace convoy::hdf5 {

class Hdf5Writer : public BatchSink {
 public:
  using Encoded = Events;

  void configure() override {
    if (const auto doubt = misleadingEnding(*file_, "HDF5")) warn(*doubt);
    for (int index = 0; const std::string& name : io::namesOf(tables_))
      description_.tables.push_back({name, tables_.schema(index++)});
  }

  void beginJob() override {
    description_.config = resolvedConfig();
    writer_.emplace(file_->path, description_, *compression_, &workers());
  }

  void encode(const EventBatch& batch, Events& events) const {
    events.headers.resize(batch.size());
    for (int index = 0; index < batch.size(); ++index) {
      const Event event = batch[index];
      events.headers.numbers[index] = event.number();
      events.headers.runs[index] = event.run();
      events.headers.blocks[index] = event.luminosityBlock();
      events.headers.weights[index] = event.weight();
    }
    events.tables.resize(tables_.size());
    for (int index = 0; index < tables_.size(); ++index) {
      const auto [rows, offsets] = batch.read(tables_, index);
      TableSlice& table = events.tables[index];
      table.offsets = offsets;
      table.columns.resize(rows.schema().columns().size());
      for (int column = 0; column < std::ssize(table.columns); ++column)
        table.columns[column] = rows.data(column);
    }
  }

  void write(Events& events) { writer_->append(events); }

  void endJob() override { writer_->close(sampleTotals()); }

  static bool wrote(const std::string& path) { return FileReader::isHdf5(path); }

  static void merge(const MergeRequest& request) { mergeFiles(request); }

 private:
  TableInputs tables_{this, "tables", "The tables to write"};
  Parameter<OutputFile> file_{this, "file", required, "The HDF5 file"};
  Parameter<int> compression_{this,
                              "compression",
                              0,
                              "The gzip level; 0 is fastest to write and to read",
                              {.atLeast = 0, .atMost = 9}};

  Description description_;
  std::optional<FileWriter> writer_;
};
CONVOY_MODULE(Hdf5Writer,
              "Writes tables, with each event's number, run, block and weight, to an HDF5 file");

}  // namespace convoy::hdf5
