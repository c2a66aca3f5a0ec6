// How a `TableSource` goes through its files.
#include "io/tables/table_source.hpp"

#include <algorithm>

namespace convoy::io {

namespace {

/// Opening a remote file takes several round trips, which is longer than a small one takes to read.
constexpr std::size_t filesOpenedAtOnce = 4;

std::launch launchFor(const Address& file) {
  return file.isRemote() ? std::launch::async : std::launch::deferred;
}

}  // namespace

std::shared_ptr<const File> TableSource::open(std::size_t file) const {
  if (file == 0 && first_ != nullptr) return first_;
  const Address& address = (*files_)[file];
  return withErrorsAfter("cannot read " + address.name, [&] { return opener_(address); });
}

void TableSource::forEachFile(
    const std::function<void(const File&, const FileRecord&)>& look) const {
  const auto openWithRecord = [this](std::size_t index) {
    const std::shared_ptr<const File> file = open(index);
    return std::pair(file, recordOf(*file));
  };
  std::deque<std::future<decltype(openWithRecord(0))>> opening;
  for (std::size_t next = 0; next < files_->size() || !opening.empty(); opening.pop_front()) {
    for (; next < files_->size() && opening.size() < filesOpenedAtOnce; ++next)
      opening.push_back(std::async(launchFor((*files_)[next]), openWithRecord, next));
    const auto [file, record] = opening.front().get();
    look(*file, record);
  }
}

void TableSource::openAhead() {
  for (std::size_t file = file_ + (input_ != nullptr ? 1 : 0) + opening_.size();
       file < endFile_ && file < file_ + filesOpenedAtOnce; ++file) {
    const Address& address = (*files_)[file];
    // The present file may be about to be skipped in, so only later ones begin to fetch.
    opening_.push_back(std::async(launchFor(address), [&, file, isLater = file > file_] {
      const std::shared_ptr<const File> opened = open(file);
      auto input = withErrorsAfter("cannot read " + address.name, [&] {
        const FileRecord& record = ledger_.entries()[file].record;
        if (opened->events != record.events) throw Error("it has changed since the job began");
        const bool countsFiles = !inputFactsOf(*this).uniqueNumbers;
        return std::make_unique<OpenFile>(
            *job_, opened, countsFiles ? record.origins() : Origins{{0, record.events}},
            address.isRemote());
      });
      if (isLater) input->beginFetching();
      return input;
    }));
  }
}

Next TableSource::findEvents(bool waits) {
  using namespace std::chrono_literals;
  for (; file_ < endFile_; ++file_) {
    if (input_ == nullptr) {
      openAhead();
      if (!waits && opening_.front().wait_for(0s) == std::future_status::timeout)
        return Next::Later;
      auto opened = std::move(opening_.front());
      opening_.pop_front();
      input_ = opened.get();
      leastBatch_ = input_->leastBatch();
    }
    if (input_->position() < input_->events()) return Next::Event;
    std::exchange(input_, nullptr)->countIn(ledger_, file_);
  }
  return Next::End;
}

Next TableSource::claim(Range& range, Claim& claim) {
  // A range keeps its files open, and a job has a few ranges for each thread. This keeps a job on
  // many tiny files within the usual limit of 1024 descriptors.
  const std::size_t mostFiles = std::clamp(64 / workers().threads(), 1, 8);
  range.clear();
  for (int room = claim.room(); room > 0 && range.size() < mostFiles; room = claim.room()) {
    if (const Next found = findEvents(false); found != Next::Event) return found;
    std::optional<OpenFile::Claimed> claimed = input_->claim(room);
    if (!claimed) return Next::Later;
    claim.add(static_cast<int>(claimed->rows.end - claimed->rows.first));
    if (range.emplace_back(std::move(*claimed)).rows.end < input_->events()) break;
  }
  return Next::Event;
}

std::vector<TableSource::Share> TableSource::sharesOf(const Range& range,
                                                      const SourceBatch& batch) {
  std::vector<Share> shares;
  for (std::int64_t start = -batch.first(); const OpenFile::Claimed& claimed : range) {
    const std::int64_t end = start + claimed.rows.end - claimed.rows.first;
    const auto at = static_cast<int>(std::max<std::int64_t>(start, 0)),
               count = static_cast<int>(std::min<std::int64_t>(end, batch.size()) - at);
    if (count > 0) shares.push_back({&claimed, claimed.rows.first + at - start, at, count});
    start = end;
  }
  return shares;
}

void TableSource::fill(const Range& range, SourceBatch& batch) const {
  Scratch& scratch = batch[0].state(scratch_);
  const std::vector<Share> shares = sharesOf(range, batch);
  for (const auto& [claimed, from, at, count] : shares) {
    scratch.weights.resize(count);
    if (!claimed->rows.readHeader(weightAt, selection_, from, std::span(scratch.weights))) continue;
    for (int index = 0; index < count; ++index) batch[at + index].setWeight(scratch.weights[index]);
  }
  scratch.offsets.resize(batch.size() + 1);
  const auto offsetsOf = [&](const Share& share) {
    return std::span(scratch.offsets).subspan(share.at, share.count + 1);
  };
  for (std::size_t table = 0; table < outputsInUse_.size(); ++table) {
    for (const Share& share : shares)
      share.claimed->rows.readOffsets(selection_, table, share.from, offsetsOf(share));
    const AnyTable::View view = batch.create(*outputsInUse_[table], scratch.offsets);
    for (const Share& share : shares)
      share.claimed->rows.readRows(table, share.from, offsetsOf(share), view);
  }
  for (const Share& share : shares) share.claimed->rows.binding->file->checkUnchanged();
}

void TableSource::identify(const Range& range, SourceBatch& batch) const {
  usesIdentity_ = true;
  for (const Share& share : sharesOf(range, batch)) {
    const OpenFile::Claimed& claimed = *share.claimed;
    if (claimed.whyNoIdentity) std::rethrow_exception(claimed.whyNoIdentity);
    const auto read = [&](Header header) {
      std::vector<std::int64_t> values(share.count);
      if (!claimed.identity.readHeader(header, identity_, share.from, std::span(values)))
        values.clear();
      return values;
    };
    const std::vector<std::int64_t> numbers = read(numberAt), runs = read(runAt),
                                    blocks = read(blockAt);
    const std::span keys =
        std::span(claimed.keys).subspan(claimed.keys.empty() ? 0 : share.from - claimed.rows.first);
    for (int index = 0; index < share.count; ++index) {
      SourceEvent event = batch[share.at + index];
      event.setNumber(numbers.empty() ? share.from + index : numbers[index]);
      event.distinguish(keys.empty() ? claimed.keyOfFile : keys[index]);
      if (!runs.empty()) event.setRun(runs[index]);
      if (!blocks.empty()) event.setLuminosityBlock(blocks[index]);
    }
    claimed.rows.binding->file->checkUnchanged();
  }
}

std::int64_t TableSource::skip(std::int64_t events) {
  std::int64_t left = events;
  while (left > 0 && findEvents(true) == Next::Event) {
    const std::int64_t step = std::min(left, input_->events() - input_->position());
    input_->skip(step);
    left -= step;
  }
  if (events > 0) ledger_.forgetCounted();
  return events - left;
}

std::optional<double> TableSource::progress() const {
  const double share =
      input_ != nullptr && input_->position() > 0
          ? static_cast<double>(input_->position()) / static_cast<double>(input_->events())
          : 0;
  return (static_cast<double>(file_) + share) / static_cast<double>(files_->size());
}

std::vector<std::optional<std::int64_t>> TableSource::parts() const {
  std::vector<std::optional<std::int64_t>> sizes;
  for (const Ledger::Entry& entry : ledger_.entries()) sizes.emplace_back(entry.record.events);
  if (sizes.empty())
    forEachFile(
        [&](const File& file, const FileRecord& /*record*/) { sizes.emplace_back(file.events); });
  return sizes;
}

void TableSource::openPart(int part) {
  opening_.clear();
  input_.reset();
  file_ = part;
  endFile_ = file_ + 1;
}

Coverage TableSource::cover(const SampleTotals& read) {
  if (input_ != nullptr) input_->countIn(ledger_, file_);
  return ledger_.cover(read);
}

}  // namespace convoy::io
