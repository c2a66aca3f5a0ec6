#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/compile.h>

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "csv/merging.hpp"
#include "csv/rows_writer.hpp"
#include "io/endings.hpp"
#include "io/text/shrink.hpp"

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
  struct Encoded {
    struct Event {
      std::int64_t number;
      std::size_t linesEnd, weightEnd;  ///< Its weight follows its lines in the text.
    };

    fmt::memory_buffer text;
    std::vector<Event> events;  ///< Those that have rows.
  };

  void configure() override {
    if (const auto warning = misleadingEnding(*file_, "CSV")) warn(*warning);
    if (file_->name.ends_with(".gz") || file_->name.ends_with(".zst"))
      file_.reject("is written as plain text; to pack it, set it to \"-\" and use a pipe");
    for (const std::string& name : *added_) {
      if (name != "weight" && name != seriesColumn)
        added_.reject(R"(may have "weight" and "event_series", and not ")" + name + '"');
    }
  }

  void beginJob() override {
    const Schema& schema = table_.schema();
    const auto unused = [&](std::string name) {
      while (schema.find(name) != nullptr) name += '_';
      return name;
    };
    std::string header = "event";
    for (const auto& [name, type, notes] : schema.columns())
      header += "," + asCell(name == "event" || name == seriesColumn ? unused(name) : name);

    // What is known to be needed is there from the start, so that all shards have it.
    using enum InputFacts::Weights;
    const InputFacts& facts = inputFactsOf(*this);
    std::vector<RowsWriter::Extra> extras;
    if (std::ranges::count(*added_, "weight") > 0 || facts.weights == Some ||
        (facts.weights == Unknown && schema.find("weight") != nullptr))
      extras.push_back(RowsWriter::Extra::Weight);
    if (std::ranges::count(*added_, seriesColumn) > 0 ||
        (facts.hasSeveralFiles && !RowsWriter::canWiden(file_->path)))
      extras.push_back(RowsWriter::Extra::Series);
    writer_.emplace(file_->path, header, unused("weight"), extras);
  }

  void encode(const EventBatch& batch, Encoded& encoded) const {
    const Columns<AnyTable::ConstView> table = batch.read(table_);
    const auto columns = static_cast<int>(table.rows.schema().columns().size());
    fmt::memory_buffer& text = encoded.text;
    text.clear();
    encoded.events.clear();
    for (int event = 0; event < batch.size(); ++event) {
      if (table.offsets[event] == table.offsets[event + 1]) continue;
      const fmt::format_int number(batch[event].number());
      for (std::int64_t row = table.offsets[event]; row < table.offsets[event + 1]; ++row) {
        text.append(number.data(), number.data() + number.size());
        for (int column = 0; column < columns; ++column) {
          // fmt writes the fewest digits that read back exactly. The plus makes numbers of bools.
          table.rows.visit(column, [&](const auto* values) {
            fmt::format_to(fmt::appender(text), FMT_COMPILE(",{}"), +values[row]);
          });
        }
        text.push_back('\n');
      }
      const std::size_t linesEnd = text.size();
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), batch[event].weight());
      encoded.events.push_back({batch[event].number(), linesEnd, text.size()});
    }
  }

  void write(Encoded& encoded) {
    const char* text = encoded.text.data();
    for (std::size_t start = 0; const auto& [number, linesEnd, weightEnd] : encoded.events) {
      writer_->beginEvent(number);
      writer_->write({text + start, text + linesEnd}, {text + linesEnd, text + weightEnd});
      start = weightEnd;
    }
    writer_->flush();
    if (text::isOversized(encoded.text)) encoded.text = fmt::memory_buffer();
  }

  void endJob() override { writer_->close(); }

  static bool wrote(const std::string& path) { return text::fileBeginsWith(path, "event,"); }
  static void merge(const MergeRequest& request) { mergeFiles(request); }

 private:
  Input<AnyTable> table_{this, "table", "The table to write"};
  Parameter<OutputFile> file_{this, "file", required, "The CSV file"};
  Parameter<std::vector<std::string>> added_{
      this, "add", {}, "Of the columns weight and event_series, those to add even if not needed"};
  std::optional<RowsWriter> writer_;
};
CONVOY_MODULE(CsvWriter, "Writes a table's rows, each after its event's number, to a CSV file");

}  // namespace convoy::csv
