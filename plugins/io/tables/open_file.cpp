#include "io/tables/open_file.hpp"

#include <algorithm>

namespace convoy::io {

OpenFile::OpenFile(const Job& job, const std::shared_ptr<const File>& file, Origins origins,
                   bool isRemote)
    : job_(job),
      isRemote_(isRemote),
      binding_(std::make_shared<Binding>(job.catalog, job.selection, file)),
      reader_(file->read(binding_->branches, &job.workers)),
      origins_(std::move(origins)) {
  if (!job.needsKeys || job.selection.headers[numberAt] == nullptr) return;
  for (const Header header : {numberAt, runAt})
    identity_.headers.at(header) = job.selection.headers.at(header);
  identityBinding_ = std::make_shared<Binding>(job.catalog, identity_, file);
  identityReader_ = file->read(identityBinding_->branches, nullptr);
}

void OpenFile::beginFetching() {
  if (isRemote_ && !ahead_) ahead_.emplace(*binding_->file, *reader_, position_);
}

std::optional<Segment> OpenFile::claim(std::int64_t wanted) {
  beginFetching();
  const std::int64_t horizon = ahead_ ? ahead_->arrivedUpTo(position_) : events();
  const std::int64_t end = std::min(position_ + reader_->fitBatch(position_, wanted), horizon);
  if (end == position_) return std::nullopt;
  Segment segment{binding_, reader_->take(position_, end, horizon), position_, end,
                  origins_.keyAt(position_)};
  if (ahead_) segment.fetches = ahead_->fetchesUpTo(end);
  if (identityReader_ != nullptr) segment.keys = findKeys(end - position_);
  if (origins_.hasSeveral() || identityReader_ != nullptr) {
    segment.keys.resize(end - position_);
    for (std::int64_t event = position_; std::uint64_t& key : segment.keys)
      key += origins_.keyAt(event++);
  }
  position_ = end;
  return segment;
}

// The events of the file that were skipped bear on the keys too.
std::vector<std::uint64_t> OpenFile::findKeys(std::int64_t count) {
  constexpr std::int64_t mostAtOnce = 1 << 16;
  std::vector<std::uint64_t> keys;
  for (std::int64_t at = 0; (at = repeats_.events()) < position_ + count;) {
    const std::int64_t end = std::min(position_ + count, at + mostAtOnce);
    const Segment segment{identityBinding_, identityReader_->take(at, end, end), at, end};
    std::vector<std::int64_t> numbers(end - at), runs(end - at);
    segment.readHeader(numberAt, identity_, at, std::span(numbers));
    segment.readHeader(runAt, identity_, at, std::span(runs));
    for (std::int64_t event = at; event < end; ++event) {
      const std::uint64_t key = repeats_.next(runs[event - at], numbers[event - at]);
      if (event >= position_) keys.push_back(key);
    }
  }
  return keys;
}

void OpenFile::skip(std::int64_t events) {
  ahead_.reset();
  counted_ = position_ += events;
}

void OpenFile::countIn(Ledger& ledger, std::size_t index) {
  ledger.count(index, *binding_->file, std::exchange(counted_, position_), position_);
}

}  // namespace convoy::io
