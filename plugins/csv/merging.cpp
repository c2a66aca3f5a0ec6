#include "csv/merging.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <map>
#include <ranges>

#include "csv/rows_writer.hpp"

namespace convoy::csv {

namespace {

using Extra = RowsWriter::Extra;

/// Removes the last cell from a line, and returns it.
std::string_view takeLastCell(std::string_view& line) {
  const std::size_t comma = line.rfind(',');
  const std::string_view cell = line.substr(comma + 1);
  line = line.substr(0, comma);
  return cell;
}

/// A file, with the extra columns taken off its lines. A table's own last column `weight` is taken
/// for one of those, which does no harm, since weights are copied as they are.
class RowsReader {
 public:
  explicit RowsReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    std::getline(file_, header);
    // A column's name may have a line end inside its quotes.
    for (std::string more; std::ranges::count(header, '"') % 2 != 0 && std::getline(file_, more);)
      header += '\n' + more;
    for (std::string_view rest = header;; header.resize(rest.size())) {
      const std::string_view name = takeLastCell(rest);
      const bool isWeight = name.substr(0, name.find_last_not_of('_') + 1) == "weight";
      const Extra extra = isWeight ? Extra::Weight : Extra::Series;
      if ((!isWeight && name != seriesColumn) || has(extra)) break;
      if (isWeight) weightColumn = name;
      extras.insert(extras.begin(), extra);
    }
  }

  bool has(Extra extra) const { return std::ranges::count(extras, extra) > 0; }

  /// Goes to the next line. False if there is none.
  bool next() {
    if (file_.eof() || !std::getline(file_, line_)) {
      if (file_.bad()) throw Error("cannot read " + path_);
      return false;
    }
    if (file_.eof()) throw Error(path_ + " ends in the middle of a line");
    row = line_;
    for (const Extra extra : extras | std::views::reverse)
      (extra == Extra::Weight ? weight : series) = takeLastCell(row);
    return true;
  }

  std::string header, weightColumn = "weight";
  std::vector<Extra> extras;
  std::string_view row, weight = "1", series;

 private:
  std::string path_, line_;
  std::ifstream file_;
};

/// Where two files overlap, the first rows of one are also in the other.
class OverlapFinder {
 public:
  explicit OverlapFinder(const std::vector<std::string>& paths) : paths_(paths) {
    constexpr std::size_t mostRows = 16;
    for (const std::string& path : paths) {
      std::vector<std::string>& start = starts_.emplace_back();
      for (RowsReader reader(path); start.size() < mostRows && reader.next();)
        start.push_back(textOf(reader));
      if (!start.empty()) byFirstRow_.emplace(start[0], starts_.size() - 1);
    }
  }

  /// To be called for each row of each file, in order.
  void look(std::size_t file, const RowsReader& reader) {
    if (std::exchange(file_, file) != file) matches_.clear();
    const std::string text = textOf(reader);
    for (auto [other, end] = byFirstRow_.equal_range(text); other != end; ++other) {
      if (other->second != file) matches_.push_back({other->second, 0});
    }
    std::erase_if(matches_,
                  [&](const Match& match) { return starts_[match.file][match.rows] != text; });
    for (Match& match : matches_) {
      if (++match.rows < starts_[match.file].size()) continue;
      throw Error(fmt::format(
          "the first rows of {} are in {} too, so events would be counted twice. Leave one out, or "
          "use --force to join them all the same",
          paths_[match.file], paths_[file]));
    }
  }

 private:
  struct Match {
    std::size_t file, rows;
  };

  static std::string textOf(const RowsReader& reader) {
    return fmt::format("{},{}", reader.row, reader.weight);
  }

  const std::vector<std::string>& paths_;
  std::vector<std::vector<std::string>> starts_;
  std::multimap<std::string, std::size_t> byFirstRow_;
  std::size_t file_ = 0;
  std::vector<Match> matches_;
};

/// Throws unless the files have the same columns. Returns the extra ones that all of them have.
std::vector<Extra> commonExtras(const MergeRequest& request, std::string& weightColumn) {
  const RowsReader first(request.inputs[0]);
  std::vector<Extra> common = first.extras;
  std::optional<std::string> weighted, unweighted;
  for (const std::string& input : request.inputs) {
    RowsReader reader(input);
    if (reader.header != first.header)
      throw Error(fmt::format("{} has other columns than {}", input, request.inputs[0]));
    std::erase_if(common, [&](Extra extra) { return !reader.has(extra); });
    if (reader.has(Extra::Weight)) weightColumn = reader.weightColumn;
    if (reader.next()) (reader.has(Extra::Weight) ? weighted : unweighted) = input;
  }
  // Releases before 0.4 left the weights out whatever they were.
  if (weighted && unweighted && !request.ofOneJob && !request.force)
    throw Error(fmt::format(
        "{} has weights, and {} has none. If its events do have the weight 1, use --force",
        *weighted, *unweighted));
  return common;
}

void copyRows(const MergeRequest& request, RowsWriter& writer) {
  std::optional<OverlapFinder> overlaps;
  if (!request.ofOneJob && !request.force) overlaps.emplace(request.inputs);
  std::string line;
  for (std::size_t file = 0; file < request.inputs.size(); ++file) {
    std::optional<std::pair<std::int64_t, std::string>> event;
    for (RowsReader reader(request.inputs[file]); reader.next();) {
      if (overlaps) overlaps->look(file, reader);
      std::int64_t number = 0;
      std::from_chars(reader.row.begin(), reader.row.end(), number);
      if (!event || event->first != number || event->second != reader.series) {
        event.emplace(number, reader.series);
        writer.beginEvent(number);
      }
      writer.write(line.assign(reader.row) += '\n', reader.weight);
    }
  }
  writer.close();
}

}  // namespace

void mergeFiles(const MergeRequest& request) {
  std::string weightColumn;
  std::vector<Extra> extras = commonExtras(request, weightColumn);
  const std::string header = RowsReader(request.inputs[0]).header;
  if (!RowsWriter::canWiden(request.output)) {
    RowsWriter trial(RowsWriter::nowhere, header, weightColumn, extras);
    copyRows(request, trial);
    extras = trial.extras();
  }
  RowsWriter writer(request.output, header, weightColumn, extras);
  copyRows(request, writer);
}

}  // namespace convoy::csv
