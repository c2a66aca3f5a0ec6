#include "io/tables/open_file.hpp"

#include <algorithm>

namespace convoy::io {

OpenFile::OpenFile(const Job& job, const std::shared_ptr<const File>& file, Origins origins,
                   bool isRemote)
    : job_(job),
      isRemote_(isRemote),
      binding_(std::make_shared<Binding>(job.catalog, job.selection, file)),
      reader_(file->read(binding_->branches, &job.workers)),
      origins_(origins),
      originsOfRepeats_(std::move(origins)) {
  try {
    identityBinding_ = withErrorsAfter("cannot read " + file->name, [&] {
      return std::make_shared<Binding>(job.catalog, job.identity, file);
    });
  } catch (const Error&) {
    whyNoIdentity_ = std::current_exception();
    return;
  }
  identityReader_ = file->read(identityBinding_->branches, &job.workers);
  if (job.needsKeys && job.identity.headers[numberAt] != nullptr)
    keysReader_ = file->read(identityBinding_->branches, nullptr);
}

void OpenFile::beginFetching() {
  if (!isRemote_ || ahead_) return;
  ahead_.emplace(*binding_->file, position_, [this](auto first, auto end, auto& extents) {
    reader_->addExtents(first, end, extents);
    if (job_.usesIdentity && !whyNoIdentity_) identityReader_->addExtents(first, end, extents);
  });
}

std::optional<OpenFile::Claimed> OpenFile::claim(std::int64_t wanted) {
  beginFetching();
  const std::int64_t horizon = ahead_ ? ahead_->arrivedUpTo(position_) : events();
  const std::int64_t end = std::min(position_ + reader_->fitBatch(position_, wanted), horizon);
  if (end == position_) return std::nullopt;
  Claimed claimed{{binding_, reader_->take(position_, end, horizon), position_, end},
                  {identityBinding_, nullptr, position_, end},
                  whyNoIdentity_,
                  origins_.keyAt(position_)};
  if (!whyNoIdentity_)
    claimed.identity.stretch =
        identityReader_->take(position_, end, job_.usesIdentity ? horizon : position_);
  if (ahead_) claimed.fetches = ahead_->fetchesUpTo(end);
  if (keysReader_ != nullptr) claimed.keys = findKeys(end - position_);
  if (origins_.hasSeveral() || keysReader_ != nullptr) {
    claimed.keys.resize(end - position_);
    for (std::int64_t event = position_; std::uint64_t& key : claimed.keys)
      key += origins_.keyAt(event++);
  }
  position_ = end;
  return claimed;
}

// The events of the file that were skipped bear on the keys too. In a file that was made of
// several, a number repeats only within one of those, whose start the position then counts from.
std::vector<std::uint64_t> OpenFile::findKeys(std::int64_t count) {
  constexpr std::int64_t mostAtOnce = 1 << 16;
  std::vector<std::uint64_t> keys;
  for (std::int64_t at = 0; (at = repeats_.events()) < position_ + count;) {
    const std::int64_t end = std::min(position_ + count, at + mostAtOnce);
    const Segment segment{identityBinding_, keysReader_->take(at, end, end), at, end};
    std::vector<std::int64_t> numbers(end - at), runs(end - at);
    segment.readHeader(numberAt, job_.identity, at, std::span(numbers));
    segment.readHeader(runAt, job_.identity, at, std::span(runs));
    for (std::int64_t event = at; event < end; ++event) {
      const auto run = static_cast<std::int64_t>(roughlyOfFile(originsOfRepeats_.keyAt(event))) ^
                       runs[event - at];
      const std::uint64_t key = repeats_.next(run, numbers[event - at]);
      if (event >= position_) keys.push_back(key != 0 ? key - originsOfRepeats_.first() : 0);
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
