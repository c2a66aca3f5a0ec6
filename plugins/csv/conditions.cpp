#include <fmt/format.h>

#include <convoy/producer.hpp>
#include <convoy/services/coverage.hpp>

#include "csv/layout.hpp"

namespace convoy::csv {

class CsvConditions : public Conditions {
 public:
  void configure() override {
    columns_ = layout_.configure([this](const std::string& name) { return &tableType(name); });
  }

  void beginJob() override {
    std::vector<Column> wanted = columns_;
    const std::size_t width = wanted.size();
    wanted.insert(wanted.end(), {{"first_run", ColumnType::Int64},
                                 {"first_block", ColumnType::Int64, {.optional = true}},
                                 {"last_run", ColumnType::Int64},
                                 {"last_block", ColumnType::Int64, {.optional = true}}});
    Warnings warnings{[this](const std::string& message) { warn(message); }};
    Rows rows(std::span(&*file_, 1),
              Request{wanted,
                      std::vector(wanted.size(), true),
                      *layout_.decimal,
                      *layout_.header,
                      {{width + 1, INT64_MIN}, {width + 3, INT64_MAX}}},
              warnings, nullptr);
    for (Rows::Found found{}; (found = rows.next()) != Rows::Found::End;) {
      if (found != Rows::Found::Row) continue;
      const std::span<const Word> row = rows.row(), ends = row.subspan(width);
      try {
        if (ends[3] != INT64_MAX && inputFactsOf(*this).lacksBlock)
          throw Error("the range ends at a block, but " + InputFacts::lackOf(false));
        std::ranges::copy(row.first(width),
                          std::back_inserter(rowsOf({{ends[0], ends[1]}, {ends[2], ends[3]}})));
      } catch (const Error& error) {
        throw Error(rows.where() + ": " + error.what());
      }
    }
  }

  BlockRange load(Event& event) const {
    const RunAndBlock block{event.run(), event.luminosityBlock()};
    const auto found = byLastBlock_.lower_bound(block);
    if (found == byLastBlock_.end() || !found->second.blocks.contains(block)) {
      throw Error(fmt::format("{} has no rows for run {}{}", file_->name, block.run,
                              block.block != 0 ? fmt::format(", block {}", block.block) : ""));
    }
    const Range& range = found->second;
    fillTable(event.create(*layout_.output, std::ssize(range.rows) / std::ssize(columns_)),
              range.rows);
    return range.blocks;
  }

 private:
  struct Range {
    BlockRange blocks;
    std::vector<Word> rows;
  };

  static std::string describe(const BlockRange& range) {
    const auto& [first, last] = range;
    if (first.block == INT64_MIN && last.block == INT64_MAX)
      return fmt::format("runs {} to {}", first.run, last.run);
    return fmt::format("runs and blocks {}:{} to {}:{}", first.run, first.block, last.run,
                       last.block);
  }

  std::vector<Word>& rowsOf(const BlockRange& blocks) {
    if (blocks.first > blocks.last)
      throw Error(blocks.first.run > blocks.last.run ? "first_run is above last_run"
                                                     : "first_block is above last_block");
    auto range = byLastBlock_.lower_bound(blocks.first);
    if (range == byLastBlock_.end() || range->second.blocks.first > blocks.last)
      range = byLastBlock_.emplace(blocks.last, Range{blocks, {}}).first;
    if (const BlockRange& known = range->second.blocks;
        known.first != blocks.first || known.last != blocks.last)
      throw Error(fmt::format("{} overlap {}", describe(blocks), describe(known)));
    return range->second.rows;
  }

  Parameter<io::Address> file_{this, "file", required,
                               "A CSV file with first_run, last_run and the table's columns"};
  Layout layout_{this};
  std::vector<Column> columns_;
  std::map<RunAndBlock, Range> byLastBlock_;
};
CONVOY_MODULE(CsvConditions, "Reads a table for each range of runs or blocks from a CSV file");

}  // namespace convoy::csv
