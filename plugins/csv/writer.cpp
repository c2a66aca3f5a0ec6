#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <fmt/compile.h>

#include <convoy/batch.hpp>
#include <convoy/detail/event_set.hpp>

#include "io/endings.hpp"
#include "io/text/shrink.hpp"
#include "io/text/text_writer.hpp"

namespace convoy::csv {

namespace {

/// A column's name may come from a user's file, and a spreadsheet must not take it for a formula.
std::string asCell(std::string name) {
  if (name.find_first_of("=+-@\t\r") == 0) name.insert(0, "'");
  if (name.find_first_of(",\"\r\n") == std::string::npos) return name;
  return '"' + boost::replace_all_copy(name, "\"", "\"\"") + '"';
}

}  // namespace

/// Notices events that a CSV file cannot tell apart, since it has only their numbers.
class Repeats {
 public:
  /// Returns true for the first event whose number has come before.
  bool add(std::int64_t number) { return !seen_.insert(0, number) && !std::exchange(found_, true); }

  static constexpr const char* warning =
      "several events have the same number, so their rows cannot be told apart in CSV; Hdf5Writer "
      "keeps events apart";

 private:
  detail::EventSet seen_{detail::EventSet::fewPages};
  bool found_ = false;
};

class CsvWriter : public BatchSink {
 public:
  struct Encoded {
    fmt::memory_buffer lines;
    std::vector<std::int64_t> numbers;  ///< Of the events that have rows.
  };

  void configure() override {
    if (const auto doubt = misleadingEnding(*file_, "CSV")) warn(*doubt);
    if (file_->name.ends_with(".gz") || file_->name.ends_with(".zst"))
      file_.reject("is written as plain text; to pack it, set it to \"-\" and use a pipe");
  }

  void beginJob() override {
    std::string header = "event";
    for (const Column& column : table_.schema().columns()) {
      std::string name = column.name;
      while (column.name == "event" && table_.schema().find(name) != nullptr) name += '_';
      header += "," + asCell(name);
    }
    writer_.emplace(file_->path).write(header + "\n");
  }

  void encode(const EventBatch& batch, Encoded& encoded) const {
    const Columns<AnyTable::ConstView> table = batch.read(table_);
    const auto columns = static_cast<int>(table.rows.schema().columns().size());
    fmt::memory_buffer& lines = encoded.lines;
    lines.clear();
    encoded.numbers.clear();
    for (int event = 0; event < batch.size(); ++event) {
      if (table.offsets[event] == table.offsets[event + 1]) continue;
      const fmt::format_int number(encoded.numbers.emplace_back(batch[event].number()));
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

  void write(Encoded& encoded) {
    for (const std::int64_t number : encoded.numbers) {
      if (repeats_.add(number)) warn(Repeats::warning);
    }
    writer_->write({encoded.lines.data(), encoded.lines.size()});
    if (text::isOversized(encoded.lines)) encoded.lines = fmt::memory_buffer();
  }

  void endJob() override { writer_->close(); }

  static bool wrote(const std::string& path) { return text::fileBeginsWith(path, "event,"); }

  static void merge(const MergeRequest& request) {
    const std::vector<std::string>& inputs = request.inputs;
    text::TextWriter writer(request.output);
    Repeats repeats;
    std::optional<std::string> common;
    for (const std::string& input : inputs) {
      std::ifstream file(input, std::ios::binary);
      std::string line;
      std::getline(file, line);
      // A column's name may have a line end inside its quotes.
      for (std::string more; std::ranges::count(line, '"') % 2 != 0 && std::getline(file, more);)
        line += '\n' + more;
      if (!common) writer.write(common.emplace(line) + "\n");
      if (line != *common)
        throw Error(fmt::format("{} has other columns than {}", input, inputs[0]));
      for (std::optional<std::int64_t> last; !file.eof() && std::getline(file, line);) {
        std::int64_t number = 0;
        std::from_chars(line.data(), line.data() + line.size(), number);
        if (std::exchange(last, number) != number && repeats.add(number))
          request.warn(std::string(Repeats::warning) +
                       (request.ofOneJob ? "" : ". If these files are shards, they may overlap"));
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
  Repeats repeats_;
};
CONVOY_MODULE(CsvWriter, "Writes a table's rows, each after its event's number, to a CSV file");

}  // namespace convoy::csv
