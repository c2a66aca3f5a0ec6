#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <convoy/batch.hpp>

#include "io/endings.hpp"
#include "io/text/text_writer.hpp"

namespace convoy::csv {

/// Its figures are all counts, so that those of pieces add up exactly.
class RunSummary : public Reducer {
 public:
  /// The events, and then for each table the events that have it and its rows.
  using Partial = std::vector<std::int64_t>;

  void configure() override {
    if (const auto warning = misleadingEnding(*file_, "CSV")) warn(*warning);
    header_ = *perBlock_ ? "run,block,events" : "run,events";
    std::map<std::string, int> labels;
    for (int table = 0; table < tables_.size(); ++table) ++labels[tables_.moduleLabel(table)];
    for (int table = 0; table < tables_.size(); ++table) {
      std::string name = tables_.moduleLabel(table);
      if (labels[name] > 1) name += "_" + tables_.productName(table);
      // The name may come from a user's file, and has to stay one cell that is no formula.
      std::ranges::replace_if(
          name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
      header_ += fmt::format(",{0}_events,{0}_rows", name);
      tables_.select(table, {});  // Rows can be counted with no column read.
    }
  }

  void beginBlock(RunAndBlock block) {
    open_ = &lines_[*perBlock_ ? Key{block.run, block.block} : Key{block.run}];
    open_->resize(1 + 2 * tables_.size());
  }

  void reduce(const EventBatch& batch, Partial& counts) const {
    counts.assign(1, batch.size());
    for (int table = 0; table < tables_.size(); ++table) {
      std::int64_t events = 0, rows = 0;
      for (int index = 0; index < batch.size(); ++index) {
        events += batch[index].has(tables_, table) ? 1 : 0;
        rows += batch[index].read(tables_, table).size();
      }
      counts.insert(counts.end(), {events, rows});
    }
  }

  void add(const Partial& counts) { addTo(*open_, counts); }

  void endJob() override { save(file_->path, header_, lines_); }

  static bool wrote(const std::string& path) {
    return text::fileBeginsWith(path, "run,events") ||
           text::fileBeginsWith(path, "run,block,events");
  }

  static void merge(const std::vector<std::string>& inputs, const std::string& output) {
    std::optional<std::string> header;
    Lines lines;
    for (const std::string& input : inputs) {
      std::ifstream file(input, std::ios::binary);
      std::string line;
      std::getline(file, line);
      if (!header) header = line;
      if (line != *header)
        throw Error(fmt::format("{} has other columns than {}", input, inputs[0]));
      const std::size_t keys = header->starts_with("run,block,") ? 2 : 1;
      for (int number = 2; std::getline(file, line); ++number) {
        const std::vector<std::int64_t> cells = integersIn(line);
        if (file.eof() || std::ssize(cells) != std::ranges::count(*header, ',') + 1)
          throw Error(fmt::format("{}:{}: this is no whole line of a run summary", input, number));
        const auto key = std::span(cells).first(keys);
        addTo(lines[{key.begin(), key.end()}], std::span(cells).subspan(keys));
      }
      if (file.bad()) throw Error("cannot read " + input);
    }
    save(output, header.value_or(""), lines);
  }

 private:
  using Key = std::vector<std::int64_t>;  ///< The run, and perhaps the block.
  using Lines = std::map<Key, Partial>;

  static void addTo(Partial& total, std::span<const std::int64_t> counts) {
    total.resize(counts.size());
    std::ranges::transform(total, counts, total.begin(), std::plus());
  }

  /// Empty unless every cell is an integer.
  static std::vector<std::int64_t> integersIn(const std::string& line) {
    std::vector<std::int64_t> cells;
    for (const char *at = line.data(), *end = at + line.size(); at <= end;) {
      const auto [next, error] = std::from_chars(at, end, cells.emplace_back());
      if (error != std::errc() || (next != end && *next != ',')) return {};
      at = next + 1;
    }
    return cells;
  }

  static void save(const std::string& path, const std::string& header, const Lines& lines) {
    text::TextWriter writer(path);
    writer.write(header + "\n");
    for (const auto& [key, counts] : lines)
      writer.write(fmt::format("{},{}\n", fmt::join(key, ","), fmt::join(counts, ",")));
    writer.close();
  }

  TableInputs tables_{
      this, "tables", "Tables whose events and rows are counted", {.optional = true}};
  Choice<bool> perBlock_{this, "per", {{"run", false}, {"block", true}}, "What a line is for"};
  Parameter<OutputFile> file_{this, "file", required, "The CSV file"};
  std::string header_;
  Lines lines_;
  Partial* open_ = nullptr;
};
CONVOY_MODULE(RunSummary,
              "Counts the events and the rows of each run or luminosity block, into a CSV file");

}  // namespace convoy::csv
