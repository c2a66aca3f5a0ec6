#include <algorithm>
#include <deque>

#include <convoy/batch.hpp>

#include "hdf5/file_reader.hpp"
#include "io/event_keys.hpp"

namespace convoy::hdf5 {

class Hdf5Source : public BatchSource {
 public:
  /// Consecutive events of one file.
  struct Segment {
    std::shared_ptr<const FileReader> file;
    std::int64_t first;
    std::int64_t count;
  };
  using Segments = std::vector<Segment>;
  struct Range {
    Segments segments;
    std::vector<std::uint64_t> keys;  ///< Of each event, if the job draws random numbers.
  };

  void configure() override {
    try {
      description_ = FileReader((*files_)[0].path).describe();
    } catch (const Error& error) {
      files_.reject(error.what());
    }
    for (const StoredTable& table : description_.tables)
      outputs_.emplace_back(this, table.name, "A table of the file", table.schema);
    endFile_ = files_->size();
  }

  void beginJob() override {
    if (jobDrawsRandom()) keys_.emplace();
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      if (const Schema* columns = outputs_[index].columnsInUse()) {
        tablesInUse_.push_back({description_.tables[index].name, *columns});
        outputsInUse_.push_back(&outputs_[index]);
      }
    }
    // A job in which no module reads any table is there to check the file, and so checks the
    // offsets.
    if (!tablesInUse_.empty()) return;
    for (const StoredTable& table : description_.tables)
      tablesInUse_.push_back({table.name, {"", {}}});
  }

  Next claim(Range& range, Claim& claim) {
    // A range keeps its files open, and a job has a few ranges for each thread. This keeps a job on
    // many tiny files within the usual limit of 1024 descriptors.
    const std::size_t mostFiles = std::clamp(64 / workers().threads(), 1, 8);
    range.segments.clear();
    range.keys.clear();
    for (int room = claim.room(); room > 0 && range.segments.size() < mostFiles;
         room = claim.room()) {
      if (!findEvents()) return Next::End;
      const std::int64_t count = std::min<std::int64_t>(room, reader_->size() - position_);
      if (keys_) appendKeys(count, range.keys);
      range.segments.push_back({reader_, position_, count});
      position_ += count;
      claim.add(static_cast<int>(count));
    }
    return Next::Event;
  }

  void fill(const Range& range, SourceBatch& batch) const {
    const Segments segments = cut(range.segments, batch.first(), batch.size());
    Scratch& scratch = batch[0].state(scratch_);
    fillHeaders(segments, batch, scratch.headers);
    for (int index = 0; !range.keys.empty() && index < batch.size(); ++index)
      batch[index].distinguish(range.keys[batch.first() + index]);
    for (std::size_t table = 0; table < tablesInUse_.size(); ++table)
      fillTable(segments, batch, table, scratch.offsets);
    for (const Segment& segment : segments) segment.file->checkUnchanged();
  }

  int leastBatch() const override { return leastBatch_; }

  std::int64_t skip(std::int64_t events) override {
    std::int64_t left = events;
    while (left > 0 && findEvents()) {
      const std::int64_t step = std::min(left, reader_->size() - position_);
      position_ += step;
      left -= step;
    }
    sample_ = {};
    counted_ = position_;
    return events - left;
  }

  std::optional<SampleTotals> describeSample(const SampleTotals& read) override {
    if (reader_) countInSample();
    return std::exchange(sample_, {}).totals(read);
  }

  std::optional<double> progress() const override {
    const double share = reader_ && position_ > 0
                             ? static_cast<double>(position_) / static_cast<double>(reader_->size())
                             : 0;
    return (static_cast<double>(file_) + share) / static_cast<double>(files_->size());
  }

  std::vector<std::optional<std::int64_t>> parts() const override {
    std::vector<std::optional<std::int64_t>> sizes;
    sizes.reserve(files_->size());
    for (const InputFile& file : *files_) sizes.emplace_back(FileReader(file.path).size());
    return sizes;
  }

  void openPart(int part) override {
    file_ = part;
    endFile_ = file_ + 1;
    reader_.reset();
  }

 private:
  struct Scratch {
    Headers headers;
    std::vector<std::int64_t> offsets;
  };

  /// The `count` events of a range that follow its `first`.
  static Segments cut(const Segments& range, std::int64_t first, std::int64_t count) {
    Segments segments;
    for (const Segment& whole : range) {
      const std::int64_t from = std::max<std::int64_t>(first, 0),
                         to = std::min(first + count, whole.count);
      if (from < to) segments.push_back({whole.file, whole.first + from, to - from});
      first -= whole.count;
    }
    return segments;
  }

  static void fillHeaders(const Segments& segments, SourceBatch& batch, Headers& headers) {
    const int events = batch.size();
    headers.resize(events);
    std::size_t at = 0;
    for (const Segment& segment : segments) {
      segment.file->readHeaders(segment.first, segment.count, headers, at);
      at += segment.count;
    }
    for (int index = 0; index < events; ++index) {
      SourceEvent event = batch[index];
      event.setNumber(headers.numbers[index]);
      event.setRun(headers.runs[index]);
      event.setLuminosityBlock(headers.blocks[index]);
      event.setWeight(headers.weights[index]);
    }
  }

  void fillTable(const Segments& segments, SourceBatch& batch, std::size_t table,
                 std::vector<std::int64_t>& offsets) const {
    struct Rows {
      std::int64_t firstInFile, firstInBatch, count;
    };
    std::vector<Rows> rows;
    offsets.resize(batch.size() + 1);
    std::int64_t eventsBefore = 0, rowsBefore = 0;
    for (const Segment& segment : segments) {
      const std::span own = std::span(offsets).subspan(eventsBefore, segment.count + 1);
      segment.file->readOffsets(table, segment.first, own);
      rows.push_back({own.front(), rowsBefore, own.back() - own.front()});
      const std::int64_t shift = rowsBefore - own.front();
      for (std::int64_t& offset : own) offset += shift;
      eventsBefore += segment.count;
      rowsBefore = own.back();
    }
    if (outputsInUse_.empty()) return;

    const AnyTable::View view = batch.create(*outputsInUse_[table], offsets);
    std::vector<void*> columns(view.schema().columns().size());
    for (std::size_t index = 0; index < segments.size(); ++index) {
      for (int column = 0; column < std::ssize(columns); ++column)
        view.visit(column,
                   [&](auto* values) { columns[column] = values + rows[index].firstInBatch; });
      segments[index].file->readRows(table, rows[index].firstInFile, rows[index].count, columns);
    }
  }

  /// For the next `count` events. Those of the file that were skipped bear on their keys too.
  void appendKeys(std::int64_t count, std::vector<std::uint64_t>& keys) {
    constexpr std::int64_t mostAtOnce = 1 << 16;
    Headers headers;
    for (std::int64_t at = 0; (at = keys_->events()) < position_ + count;) {
      const std::int64_t events = std::min(position_ + count - at, mostAtOnce);
      headers.resize(events);
      reader_->readHeaders(at, events, headers, 0);
      for (std::int64_t event = 0; event < events; ++event) {
        const std::uint64_t key = keys_->next(headers.runs[event], headers.numbers[event]);
        if (at + event >= position_) keys.push_back(key);
      }
    }
  }

  void countInSample() {
    sample_.add(reader_->sample(), std::exchange(counted_, position_), position_, reader_->size());
  }

  /// Goes on to the next file that has events left, if there is one.
  bool findEvents() {
    for (; file_ < endFile_; ++file_) {
      if (!reader_) {
        auto reader = std::make_shared<FileReader>((*files_)[file_].path, workers().threads());
        reader->select(tablesInUse_, (*files_)[0].path);
        leastBatch_ = reader->eventsInAChunk();
        reader_ = std::move(reader);
        position_ = counted_ = 0;
        if (keys_) keys_->beginFile(file_);
      }
      if (position_ < reader_->size()) return true;
      countInSample();
      reader_.reset();
    }
    return false;
  }

  Parameter<std::vector<InputFile>> files_{
      this, "files", required, "Files of Hdf5Writer, whose tables become this source's products"};
  SlotState<Scratch> scratch_{this};
  Description description_;
  std::deque<Output<AnyTable>> outputs_;
  std::vector<StoredTable> tablesInUse_;  ///< Each with its columns in use alone.
  std::vector<const Output<AnyTable>*> outputsInUse_;

  std::size_t file_ = 0;
  std::size_t endFile_ = 0;
  std::shared_ptr<const FileReader> reader_;
  std::int64_t position_ = 0;  ///< Of the next event, in the file.
  std::int64_t counted_ = 0;   ///< The position up to which the file is in `sample_`.
  io::SampleOfFiles sample_;
  int leastBatch_ = 1;
  std::optional<EventKeys> keys_;
};
CONVOY_MODULE(Hdf5Source, "Reads the tables that Hdf5Writer wrote");

}  // namespace convoy::hdf5
