#include <fmt/format.h>

#include <convoy/producer.hpp>

#include "csv/layout.hpp"

namespace convoy::csv {

class CsvConditions : public Conditions {
 public:
  void configure() override {
    columns_ = layout_.configure([this](const std::string& name) { return &tableType(name); });
  }

  void beginJob() override {
    std::vector<Column> wanted = columns_;
    const auto width = std::ssize(wanted);
    wanted.insert(wanted.end(),
                  {{"first_run", ColumnType::Int64}, {"last_run", ColumnType::Int64}});
    Warnings warnings{[this](const std::string& message) { warn(message); }};
    Rows rows(std::span(&*file_, 1),
              Request{wanted, std::vector(wanted.size(), true), *layout_.decimal, *layout_.header},
              warnings, nullptr);
    for (Rows::Found found{}; (found = rows.next()) != Rows::Found::End;) {
      if (found != Rows::Found::Row) continue;
      const std::span<const Word> row = rows.row();
      const RunRange runs{row[width], row[width + 1]};
      if (runs.first > runs.last) throw Error(rows.where() + ": first_run is above last_run");
      auto range = byLastRun_.lower_bound(runs.first);
      if (range == byLastRun_.end() || range->second.runs.first > runs.last)
        range = byLastRun_.emplace(runs.last, Range{runs, {}}).first;
      if (const RunRange known = range->second.runs;
          known.first != runs.first || known.last != runs.last) {
        throw Error(fmt::format("{}: runs {} to {} overlap runs {} to {}", rows.where(), runs.first,
                                runs.last, known.first, known.last));
      }
      range->second.rows.insert(range->second.rows.end(), row.begin(), row.begin() + width);
    }
  }

  RunRange load(Event& event) const {
    const auto found = byLastRun_.lower_bound(event.run());
    if (found == byLastRun_.end() || found->second.runs.first > event.run()) {
      throw Error(fmt::format("{} has no rows for run {}", file_->path, event.run()));
    }
    const Range& range = found->second;
    fillTable(event.create(*layout_.output, std::ssize(range.rows) / std::ssize(columns_)),
              range.rows);
    return range.runs;
  }

 private:
  struct Range {
    RunRange runs;
    std::vector<Word> rows;
  };

  Parameter<InputFile> file_{this, "file", required,
                             "A CSV file with first_run, last_run and the table's columns"};
  Layout layout_{this};
  std::vector<Column> columns_;
  std::map<std::int64_t, Range> byLastRun_;
};
CONVOY_MODULE(CsvConditions, "Reads a table for each range of runs from a CSV file");

}  // namespace convoy::csv
