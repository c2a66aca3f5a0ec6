#include <boost/algorithm/string/replace.hpp>
#include <fmt/compile.h>

#include <convoy/batch.hpp>

#include "endings.hpp"
#include "text/shrink.hpp"
#include "text/text_writer.hpp"

namespace convoy::csv {

namespace {

/// A column's name may come from a user's file, and a spreadsheet must not take it for a formula.
std::string asCell(std::string name) {
  if (name.find_first_of("=+-@\t\r") == 0) name.insert(0, "'");
  if (name.find_first_of(",\"\r\n") == std::string::npos) return name;
  return '"' + boost::replace_all_copy(name, "\"", "\"\"") + '"';
}

}  // namespace

class CsvWriter : public BatchSink {
 public:
  using Encoded = fmt::memory_buffer;

  void configure() override {
    if (const auto doubt = misleadingEnding(*file_, "CSV")) warn(*doubt);
    if (file_->name.ends_with(".gz") || file_->name.ends_with(".zst"))
      file_.reject("is written as plain text; to pack it, set it to \"-\" and use a pipe");
    for (const Column& column : table_.schema().columns()) {
      if (column.name == "event")
        table_.reject("has a column named 'event', which is the name of the file's first column");
    }
  }

  void beginJob() override {
    std::string header = "event";
    for (const Column& column : table_.schema().columns()) header += "," + asCell(column.name);
    writer_.emplace(file_->path).write(header + "\n");
  }

  void encode(const EventBatch& batch, Encoded& lines) const {
    const Columns<AnyTable::ConstView> table = batch.read(table_);
    const auto columns = static_cast<int>(table.rows.schema().columns().size());
    lines.clear();
    for (int event = 0; event < batch.size(); ++event) {
      const fmt::format_int number(batch[event].number());
      for (std::int64_t row = table.offsets[event]; row < table.offsets[event + 1]; ++row) {
        lines.append(number.data(), number.data() + number.size());
        for (int column = 0; column < columns; ++column) {
          // fmt writes the fewest digits that read back exactly. The plus makes numbers of bools.
          table.rows.visit(column, [&](const auto* values) {
            fmt::format_to(fmt::appender(lines), FMT_COMPILE(",{}"), +values[row]);
          });
        }
        lines.push_back('\n');
      }
    }
  }

  void write(Encoded& lines) {
    writer_->write({lines.data(), lines.size()});
    if (text::isOversized(lines)) lines = Encoded();
  }

  void endJob() override { writer_->close(); }

  static bool wrote(const std::string& path) { return text::fileBeginsWith(path, "event,"); }

  static void merge(const std::vector<std::string>& inputs, const std::string& output) {
    text::TextWriter writer(output);
    std::optional<std::string> common;
    for (const std::string& input : inputs) {
      std::ifstream file(input, std::ios::binary);
      std::string line;
      std::getline(file, line);
      if (!common) writer.write(common.emplace(line) + "\n");
      if (line != *common)
        throw Error(fmt::format("{} has other columns than {}", input, inputs[0]));
      while (!file.eof() && std::getline(file, line)) {
        if (file.eof()) throw Error(input + " ends in the middle of a line");
        writer.write(line += '\n');
      }
      if (file.bad()) throw Error("cannot read " + input);
    }
    writer.close();
  }

 private:
  Input<AnyTable> table_{this, "table", "The table to write"};
  Parameter<OutputFile> file_{this, "file", required, "The CSV file"};
  std::optional<text::TextWriter> writer_;
};
CONVOY_MODULE(CsvWriter, "Writes a table's rows, each after its event's number, to a CSV file");

}  // namespace convoy::csv
