#include "csv/rows_writer.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <filesystem>
#include <fmt/format.h>

#include <convoy/error.hpp>

#include "io/text/chunk.hpp"

namespace convoy::csv {

namespace {

constexpr std::int64_t blockBytes = 256 << 10;

/// Puts `cell` before each line end after the first `start` bytes, and `name` before the one that
/// those end in. It works from the end, so that it needs no second file.
void addColumn(const std::string& path, std::int64_t start, const std::string& name,
               const std::string& cell) {
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  const auto read = [&](std::int64_t first, std::int64_t end) {
    std::string block(end - first, '\0');
    file.seekg(first).read(block.data(), end - first);
    return block;
  };
  std::int64_t place = size + std::ssize(name);
  for (std::int64_t first = start; first < size; first += blockBytes)
    place += std::ssize(cell) * text::countLines(read(first, std::min(first + blockBytes, size)));
  for (std::int64_t end = size; end > start; end -= blockBytes) {
    const std::string wider =
        boost::replace_all_copy(read(std::max(end - blockBytes, start), end), "\n", cell + "\n");
    file.seekp(place -= std::ssize(wider)) << wider;
  }
  file.seekp(start - 1) << name << '\n';
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

}  // namespace

RowsWriter::RowsWriter(const std::string& path, std::string header, std::string weightColumn,
                       std::vector<Extra> fromStart)
    : path_(path),
      header_(std::move(header)),
      weightColumn_(std::move(weightColumn)),
      extras_(std::move(fromStart)),
      file_(path) {
  for (const Extra extra : extras_) header_ += "," + nameOf(extra);
  file_->write(header_ + "\n");
}

bool RowsWriter::canWiden(const std::string& path) {
  return !path.starts_with("/dev/fd/") && !path.starts_with("/dev/std") &&
         !path.starts_with("/proc/") && !std::filesystem::is_other(path);
}

std::string RowsWriter::nameOf(Extra extra) const {
  return extra == Extra::Weight ? weightColumn_ : std::string(seriesColumn);
}

void RowsWriter::require(Extra extra) {
  if (std::ranges::count(extras_, extra) > 0) return;
  if (path_ == nowhere) {
    extras_.push_back(extra);
    return;
  }
  const bool isWeight = extra == Extra::Weight;
  if (!canWiden(path_))
    throw Error(fmt::format(
        "{}, and a column for that cannot be added to a pipe; give the writer add = [\"{}\"]",
        isWeight ? "an event has a weight" : "several events have the same number",
        isWeight ? "weight" : seriesColumn));
  close();
  addColumn(path_, std::ssize(header_) + 1, "," + nameOf(extra), isWeight ? ",1" : ",0");
  header_ += "," + nameOf(extra);
  extras_.push_back(extra);
  file_.emplace(path_);
}

void RowsWriter::beginEvent(std::int64_t number) {
  if (seen_.insert(0, number)) return;
  require(Extra::Series);
  ++series_;
  seen_.clear();
  seen_.insert(0, number);
}

void RowsWriter::write(std::string_view lines, std::string_view weight) {
  if (weight != "1") require(Extra::Weight);
  if (extras_.empty()) {
    pending_ += lines;
  } else {
    std::string ending;
    for (const Extra extra : extras_)
      (ending += ',') += extra == Extra::Weight ? weight : fmt::format_int(series_).c_str();
    ending += '\n';
    while (!lines.empty()) pending_.append(text::takeLine(lines)).append(ending);
  }
  if (std::ssize(pending_) >= blockBytes) flush();
}

void RowsWriter::flush() {
  file_->write(pending_);
  pending_.clear();
}

void RowsWriter::close() {
  flush();
  file_->close();
}

}  // namespace convoy::csv
