#include <set>

#include <convoy/producer.hpp>

#include "hdf5/file_reader.hpp"
#include "hdf5/file_writer.hpp"

namespace convoy::hdf5 {

class Hdf5Writer : public Sink {
 public:
  void configure() override {
    std::multiset<std::string> products;
    for (int index = 0; index < tables_.size(); ++index)
      products.insert(tables_.productName(index));
    std::set<std::string> names;
    for (int index = 0; index < tables_.size(); ++index) {
      std::string name = tables_.productName(index);
      if (products.count(name) > 1) name.insert(0, tables_.moduleLabel(index) + "_");
      if (!names.insert(name).second)
        tables_.reject("two tables would be stored as '" + name + "'");
      description_.tables.push_back({name, tables_.schema(index)});
    }
    description_.compression = *compression_;
  }

  void beginJob() override {
    description_.config = resolvedConfig();
    writer_.emplace(file_->path, description_);
    events_.emplace(description_);
  }

  void write(const Event& event) {
    events_->numbers.push_back(event.number());
    events_->runs.push_back(event.run());
    events_->weights.push_back(event.weight());
    bytes_ += 3 * sizeof(std::int64_t);
    for (int index = 0; index < tables_.size(); ++index) {
      const AnyTable::ConstView table = event.read(tables_, index);
      Events::Table& kept = events_->tables[index];
      kept.offsets.push_back(kept.offsets.back() + table.size());
      for (int column = 0; column < std::ssize(kept.columns); ++column) {
        const auto* values = static_cast<const std::byte*>(table.data(column));
        kept.columns[column].insert(
            kept.columns[column].end(), values,
            values + table.size() * bytesOf(table.schema().columns()[column].type));
      }
      bytes_ += std::int64_t{table.size()} * table.schema().rowBytes();
    }
    if (bytes_ >= blockBytes) flush();
  }

  void endJob() override {
    flush();
    writer_->close();
  }

  static bool wrote(const std::string& path) { return FileReader::isHdf5(path); }

  static void merge(const std::vector<std::string>& inputs, const std::string& output) {
    FileWriter writer(output, FileReader(inputs[0]).description());
    Events events(writer.description());
    for (const std::string& input : inputs) {
      FileReader reader(input);
      reader.checkMatches(writer.description(), inputs[0]);
      for (std::int64_t first = 0; first < reader.size(); first += std::ssize(events.numbers)) {
        reader.read(first, events);
        writer.append(events);
      }
    }
    writer.close();
  }

 private:
  void flush() {
    writer_->append(*events_);
    events_.emplace(description_);
    bytes_ = 0;
  }

  TableInputs tables_{this, "tables", "The tables to write"};
  Parameter<OutputFile> file_{this, "file", required, "The HDF5 file"};
  Parameter<int> compression_{this,
                              "compression",
                              0,
                              "The gzip level; 0 is fastest to write and to read",
                              {.atLeast = 0, .atMost = 9}};

  Description description_;
  std::optional<FileWriter> writer_;
  std::optional<Events> events_;
  std::int64_t bytes_ = 0;
};
CONVOY_MODULE(Hdf5Writer,
              "Writes tables, with each event's number, run and weight, to an HDF5 file");

}  // namespace convoy::hdf5
