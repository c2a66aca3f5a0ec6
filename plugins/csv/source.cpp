#include <algorithm>
#include <bit>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <filesystem>
#include <fmt/format.h>

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "csv/layout.hpp"
#include "csv/row_list.hpp"
#include "csv/survey.hpp"
#include "io/event_keys.hpp"
#include "io/limits.hpp"
#include "io/sum_w_key.hpp"
#include "io/text/file_digests.hpp"

namespace convoy::csv {

namespace {

/// The last run of digits in a file's name.
std::optional<std::int64_t> numberInName(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  constexpr const char* digits = "0123456789";
  const std::size_t last = name.find_last_of(digits);
  if (last == std::string::npos) return std::nullopt;
  std::int64_t number = 0;
  const char* first = name.data() + (name.find_last_not_of(digits, last) + 1);
  return std::from_chars(first, name.data() + last + 1, number).ec == std::errc()
             ? std::optional(number)
             : std::nullopt;
}

/// A file of one line may have only a header, as many others have.
std::optional<Coverage::Span> lookAtStart(std::string_view start) {
  const std::size_t secondLine = start.find_first_of("\r\n");
  const bool hasRows = start.find_first_of("0123456789", secondLine) != std::string::npos;
  return hasRows ? std::optional(Coverage::Span()) : std::nullopt;
}

}  // namespace

class CsvSource : public BatchSource, public CoveringSource {
 public:
  struct EventHeader {
    std::int64_t number = 0, run = 0;
    double weight = 1;
    std::uint64_t key = 0;
    std::int64_t block = 0;
    std::size_t file = 0;
    std::int64_t firstRow = 0;  ///< In that file.
  };
  struct Range {
    std::vector<EventHeader> events;
    std::vector<std::int64_t> offsets;  ///< Where each event begins in `rows`, and the last ends.
    RowList rows;
  };

  void configure() override {
    wanted_ = layout_.configure([this](const std::string& name) { return &tableType(name); });
    if (*eventPer_ == Per::Value && !*eventColumn_)
      eventColumn_.reject(R"(is required, unless event_per is "row" or "file")");
    if (*eventPer_ == Per::File && *eventColumn_)
      eventColumn_.reject(R"(has no meaning with event_per = "file")");
    const auto want = [this](const std::optional<std::string>& name, ColumnType type) {
      if (name) wanted_.push_back({*name, type});
      return name ? static_cast<int>(wanted_.size()) - 1 : -1;
    };
    numberAt_ = want(*eventColumn_, ColumnType::Int64);
    runAt_ = want(*runColumn_, ColumnType::Int64);
    blockAt_ = want(*blockColumn_, ColumnType::Int64);
    const bool hasWeights = !weightColumn_->value_or("").empty();
    if (hasWeights) weightAt_ = want(*weightColumn_, ColumnType::Double);
    lookForColumnsOfTheWriter();
    endFile_ = files_->size();

    InputFacts& facts = inputFactsOf(*this);
    using enum InputFacts::Weights;
    facts.weights = hasWeights ? Some : None;
    facts.weightName = weightColumn_->value_or("");
    facts.keysTellFiles = true;
    facts.partsAreFiles = *eventPer_ != Per::File;
    facts.sumW = *sumW_;
    facts.lacksNumber = !*eventColumn_;
    facts.lacksRun = !*runColumn_ && *run_ == 0;
    facts.lacksBlock = !*blockColumn_;
  }

  void beginJob() override {
    drawsRandom_ = jobDrawsRandom();
    if (*eventPer_ == Per::File) {
      numberFiles();
    } else {
      digests_ = text::digestFiles(*files_, lookAtStart, inputFactsOf(*this));
    }
    beginFile();
    const Schema& table = tableType(*layout_.table);
    const Schema* inUse = layout_.output->columnsInUse();
    used_.assign(wanted_.size(), true);
    // A job in which no module reads the table is there to check the file, and so checks all of it.
    if (inUse == nullptr) return;
    for (std::size_t column = 0; column < table.columns().size(); ++column)
      used_[column] = inUse->find(table.columns()[column].name) != nullptr;
    wordOfColumn_.clear();
    for (const Column& column : inUse->columns())
      wordOfColumn_.push_back(
          std::count(used_.begin(), used_.begin() + table.column(column.name), true));
  }

  Next claim(Range& range, Claim& claim) {
    if (!rows_) {
      rows_.emplace(std::span(*files_).subspan(file_, endFile_ - file_),
                    Request{wanted_, used_, *layout_.decimal, *layout_.header, defaults_},
                    warnings_, &workers());
    }
    range.events.clear();
    range.offsets.assign(1, 0);
    range.rows = std::exchange(carried_, {});
    for (; claim.room() > 0; claim.add(1)) {
      if (const Next found = readEvent(range.rows); found != Next::Event) {
        carried_ = range.rows.from(range.offsets.back());
        return found;
      }
      range.events.push_back(open_);
      range.offsets.push_back(range.offsets.back() + std::exchange(openRows_, 0));
    }
    return Next::Event;
  }

  void fill(const Range& range, SourceBatch& batch) const {
    const std::int64_t firstRow = range.offsets[batch.first()];
    std::vector<std::int64_t> offsets(batch.size() + 1);
    for (int index = 0; index < batch.size(); ++index) {
      const EventHeader& header = range.events[batch.first() + index];
      SourceEvent event = batch[index];
      event.setNumber(header.number);
      event.setRun(header.run);
      event.setLuminosityBlock(header.block);
      event.setWeight(header.weight);
      event.distinguish(header.key);
      offsets[index + 1] = range.offsets[batch.first() + index + 1] - firstRow;
    }
    if (*eventPer_ != Per::File) countRows(range, batch);
    if (layout_.output->columnsInUse() != nullptr)
      range.rows.copyTo(batch.create(*layout_.output, offsets), firstRow, wordOfColumn_);
  }

  Coverage cover(const SampleTotals& read) override {
    Coverage coverage{.sample = read, .weights = digestOf(weightColumn_->value_or(""))};
    for (const auto& [file, span] : std::exchange(rowsRead_, {})) coverage.spans.push_back(span);
    // This puts the spans into their usual order.
    return join(std::array{NamedCoverage{"", coverage}}, Joining::Pieces);
  }

  std::optional<double> progress() const override {
    return rows_ ? rows_->progress() : std::nullopt;
  }

  // Files of one event each are too small to be parts, and can be skipped without reading them.
  std::vector<std::optional<std::int64_t>> parts() const override {
    if (*eventPer_ == Per::File) return {std::ssize(*files_)};
    return std::vector<std::optional<std::int64_t>>(files_->size());
  }
  void openPart(int part) override {
    rows_.reset();
    file_ = part;
    endFile_ = *eventPer_ == Per::File ? files_->size() : file_ + 1;
    rowWaiting_ = false;
    openRows_ = 0;
    carried_ = {};
    beginFile();
  }
  std::int64_t skip(std::int64_t events) override {
    if (*eventPer_ != Per::File) return 0;
    rows_.reset();
    const std::size_t files = std::min<std::size_t>(events, endFile_ - file_);
    file_ += files;
    return static_cast<std::int64_t>(files);
  }

  static std::string convoyInspect(const std::string& name, const std::string& url) {
    return survey({name, url});
  }

 private:
  enum class Per : std::uint8_t { Value, Row, File };
  static constexpr Word wordOfOne = std::bit_cast<Word>(1.0);

  /// A file of `CsvWriter` would be misread without its `event_series` and its weights.
  void lookForColumnsOfTheWriter() {
    const auto isWanted = [this](const std::string& name) {
      return std::ranges::any_of(
          wanted_, [&](const Column& each) { return boost::iequals(each.name, name); });
    };
    const auto lookFor = [this](const char* name, ColumnType type, Word otherwise) {
      defaults_[wanted_.size()] = otherwise;
      wanted_.push_back({name, type, {.optional = true}});
      return static_cast<int>(wanted_.size()) - 1;
    };
    if (*eventPer_ == Per::Value) seriesAt_ = lookFor("event_series", ColumnType::Int64, 0);
    if (!*weightColumn_)
      unnamedWeightAt_ =
          lookFor(isWanted("weight") ? "weight_" : "weight", ColumnType::Double, wordOfOne);
  }

  /// Adds rows until the open event is complete.
  Next readEvent(RowList& rows) {
    for (;;) {
      const Rows::Found found =
          std::exchange(rowWaiting_, false) ? Rows::Found::Row : rows_->next();
      if (found == Rows::Found::Later) return Next::Later;
      if (found == Rows::Found::End) return Next::End;
      if (found == Rows::Found::Row ? addRow(rows) : endFile()) return Next::Event;
    }
  }

  /// Returns true if the open event is complete.
  bool addRow(RowList& rows) {
    // The event's columns are the last, so those of the table that are left out do not move them.
    const auto word = [row = rows_->row(), this](int column) {
      return row[row.size() - (wanted_.size() - column)];
    };
    const std::int64_t number = numberAt_ >= 0 ? word(numberAt_) : rowsInFile_;
    const std::int64_t run = runAt_ >= 0 ? word(runAt_) : *run_;
    const std::int64_t block = blockAt_ >= 0 ? word(blockAt_) : 0;
    const double weight = weightAt_ >= 0 ? std::bit_cast<double>(word(weightAt_)) : 1;
    const std::int64_t series = seriesAt_ >= 0 ? word(seriesAt_) : 0;
    if (unnamedWeightAt_ >= 0 && word(unnamedWeightAt_) != wordOfOne) {
      refuse(
          unnamedWeightAt_,
          R"(if these are the events' weights, name the column under weight_column; if not, set weight_column = "")");
    }
    if (openRows_ == 0) {
      if (std::exchange(series_, series) != series) {
        keys_.beginFile(keys_.file());
        isLaterSeries_ = true;
      }
      // In a later series the number may be that of an earlier event.
      const std::uint64_t key = keyOf(run, number) + (isLaterSeries_ ? rowsInFile_ : 0);
      open_ = {number, run, weight, key, block, file_, rowsInFile_};
    } else if (*eventPer_ == Per::Value &&
               (number != open_.number || run != open_.run || series != series_)) {
      return rowWaiting_ = true;
    } else if (run != open_.run || block != open_.block || weight != open_.weight) {
      const int other = block != open_.block ? blockAt_ : weightAt_;
      refuse(run != open_.run ? runAt_ : other, "it differs from that of the event's first row");
    }
    if (openRows_ == limits::eventRows) {
      throw Error(fmt::format("{}: the event has more than {} rows, which is the limit",
                              rows_->where(), limits::eventRows));
    }
    rows.append(rows_->parsed(), rows_->indexInParsed());
    ++openRows_;
    ++rowsInFile_;
    return *eventPer_ == Per::Row;
  }

  bool endFile() {
    if (*eventPer_ == Per::File) {
      if (openRows_ == 0) open_ = {.run = *run_};
      std::tie(open_.number, open_.key) = fileEvents_[file_];
    }
    ++file_;
    beginFile();
    return *eventPer_ == Per::File || openRows_ > 0;
  }

  void beginFile() {
    // Files of which nothing is known beforehand, such as pipes, have only their places.
    const bool isKnown = file_ < digests_.size() && digests_[file_] != 0;
    keys_.beginFile(
        inputFactsOf(*this).keyOfFile(isKnown ? digests_[file_] : std::uint64_t{file_} << 40));
    rowsInFile_ = series_ = 0;
    isLaterSeries_ = false;
  }

  void countRows(const Range& range, const SourceBatch& batch) const {
    const std::scoped_lock lock(rowsReadMutex_);
    const auto events = std::span(range.events).subspan(batch.first(), batch.size());
    for (auto first = events.begin(); first != events.end();) {
      const auto end =
          std::ranges::upper_bound(first, events.end(), first->file, {}, &EventHeader::file);
      const std::int64_t* offsets = &range.offsets[batch.first() + (first - events.begin())];
      const std::int64_t endRow = first->firstRow + offsets[end - first] - offsets[0];
      Coverage::Span& span =
          rowsRead_.try_emplace(first->file, digests_[first->file], first->firstRow, endRow)
              .first->second;
      span.first = std::min(span.first, first->firstRow);
      span.end = std::max(span.end, endRow);
      first = end;
    }
  }

  /// Files in different folders may have the same number in their names, and even the same rows.
  void numberFiles() {
    std::map<std::pair<std::int64_t, std::uint64_t>, int> repeats;
    for (const io::Address& file : *files_) {
      const std::int64_t number = numberInName(file.name).value_or(std::ssize(fileEvents_));
      const std::uint64_t digest =
          drawsRandom_ ? inputFactsOf(*this).keyOfFile(text::digestText(text::startOf(file))) : 0;
      fileEvents_.emplace_back(number, digest + repeats[{number, digest}]++);
    }
  }

  std::uint64_t keyOf(std::int64_t run, std::int64_t number) {
    const std::uint64_t ofFirst = keys_.file();
    if (*eventPer_ != Per::Value && (numberAt_ < 0 || !drawsRandom_)) return ofFirst;
    const std::uint64_t key = keys_.next(run, number);
    if (*eventPer_ == Per::Row || key == ofFirst) return key;
    refuse(numberAt_,
           fmt::format("event {} has rows earlier in the file, and an event's rows must be "
                       "together; if these are another event, as after joining files, read those "
                       "files as a list, or name a run_column that tells the two apart",
                       number));
  }

  [[noreturn]] void refuse(int column, const std::string& cause) const {
    throw Error(fmt::format("{}: column {}: {}", rows_->where(), text::quoted(wanted_[column].name),
                            cause));
  }

  Parameter<std::vector<io::Address>> files_{
      this, "files", required, "CSV files, plain or compressed; \"-\" is standard input"};
  Layout layout_{this};
  Choice<Per> eventPer_{
      this,
      "event_per",
      {{"value", Per::Value}, {"row", Per::Row}, {"file", Per::File}},
      "What an event is: a run of rows with one value of event_column, a row, or a file"};
  Parameter<std::optional<std::string>> eventColumn_{this, "event_column", std::nullopt,
                                                     "The column with the event's number"};
  Parameter<std::optional<std::string>> runColumn_{this, "run_column", std::nullopt,
                                                   "The column with the run's number"};
  Parameter<std::int64_t> run_{this, "run", 0, "The run's number, if no column has it"};
  Parameter<std::optional<std::string>> blockColumn_{this, "block_column", std::nullopt,
                                                     "The column with the luminosity block"};
  Parameter<std::optional<std::string>> weightColumn_{
      this, "weight_column", std::nullopt, "The column with the event's weight, or \"\" for none"};
  io::SumWKey sumW_{this};

  std::vector<Column> wanted_;             ///< The table's columns, and then those of the event.
  std::vector<bool> used_;                 ///< Which of those are converted.
  std::vector<std::size_t> wordOfColumn_;  ///< For each column in use, its place in a parsed row.
  int numberAt_ = -1, runAt_ = -1, blockAt_ = -1, weightAt_ = -1;
  int seriesAt_ = -1, unnamedWeightAt_ = -1;
  std::map<std::size_t, Word> defaults_;  ///< Of those two, for a file that lacks them.

  std::size_t file_ = 0, endFile_ = 0;
  Warnings warnings_{[this](const std::string& message) { warn(message); }};
  std::optional<Rows> rows_;
  EventHeader open_;
  std::int64_t openRows_ = 0;
  RowList carried_;          ///< The rows of an event in which the input has paused.
  bool rowWaiting_ = false;  ///< The last row belongs to the next event.
  std::int64_t rowsInFile_ = 0, series_ = 0;
  bool isLaterSeries_ = false;  ///< It stays set if the series begin again, as in joined files.
  std::vector<std::uint64_t> digests_;  ///< Of each file, unless each is one event.
  mutable std::mutex rowsReadMutex_;
  mutable std::map<std::size_t, Coverage::Span> rowsRead_;  ///< By file.
  EventKeys keys_;
  bool drawsRandom_ = false;
  std::vector<std::pair<std::int64_t, std::uint64_t>> fileEvents_;  ///< Each one's number and key.
};
CONVOY_MODULE(CsvSource, "Reads events from CSV files into a table of any type");

}  // namespace convoy::csv
