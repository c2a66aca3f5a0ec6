#include <algorithm>
#include <cstring>
#include <deque>

#include <convoy/producer.hpp>

#include "hdf5/file_reader.hpp"

namespace convoy::hdf5 {

class Hdf5Source : public Source {
 public:
  struct Record {
    std::shared_ptr<const Events> block;
    std::size_t index = 0;
  };

  void configure() override {
    try {
      description_ = FileReader((*files_)[0].path).description();
    } catch (const Error& error) {
      files_.reject(error.what());
    }
    for (const StoredTable& table : description_.tables)
      outputs_.emplace_back(this, table.name, "A table of the file", table.schema);
    endFile_ = files_->size();
  }

  Next next(Record& record) {
    if (next_.block == nullptr || next_.index == next_.block->numbers.size()) {
      if (!findEvents()) return Next::End;
      next_ = {};
      const std::shared_ptr<Events> block = spareBlock();
      reader_->read(position_, *block);
      next_.block = block;
    }
    record = next_;
    ++next_.index;
    ++position_;
    return Next::Event;
  }

  void produce(const Record& record, SourceEvent& event) const {
    const Events& block = *record.block;
    event.setNumber(block.numbers[record.index]);
    event.setRun(block.runs[record.index]);
    event.setWeight(block.weights[record.index]);
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      const Events::Table& stored = block.tables[index];
      const std::int64_t first = stored.offsets[record.index];
      const AnyTable::View table =
          event.create(outputs_[index], stored.offsets[record.index + 1] - first);
      for (int column = 0; column < std::ssize(stored.columns) && table.size() > 0; ++column) {
        table.visit(column, [&](auto* values) {
          std::memcpy(values, &stored.columns[column][first * sizeof *values],
                      table.size() * sizeof *values);
        });
      }
    }
  }

  std::int64_t skip(std::int64_t events) override {
    next_ = {};
    std::int64_t left = events;
    while (left > 0 && findEvents()) {
      const std::int64_t step = std::min(left, reader_->size() - position_);
      position_ += step;
      left -= step;
    }
    return events - left;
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
    next_ = {};
  }

 private:
  /// Goes on to the next file that has events left, if there is one.
  bool findEvents() {
    for (; file_ < endFile_; ++file_) {
      if (!reader_) {
        reader_.emplace((*files_)[file_].path).checkMatches(description_, (*files_)[0].path);
        position_ = 0;
      }
      if (position_ < reader_->size()) return true;
      reader_.reset();
    }
    return false;
  }

  /// Records are overwritten only in `next`, so a count of 1 cannot change under us.
  std::shared_ptr<Events> spareBlock() {
    const auto spare = std::ranges::find(blocks_, 1, &std::shared_ptr<Events>::use_count);
    return spare != blocks_.end() ? *spare
                                  : blocks_.emplace_back(std::make_shared<Events>(description_));
  }

  Parameter<std::vector<InputFile>> files_{
      this, "files", required, "Files of Hdf5Writer, whose tables become this source's products"};
  Description description_;
  std::deque<Output<AnyTable>> outputs_;

  // What `next` changes is apart from what the other threads read.
  alignas(64) std::size_t file_ = 0;
  std::size_t endFile_ = 0;
  std::optional<FileReader> reader_;
  std::int64_t position_ = 0;  ///< Of the next event, in the file.
  Record next_;
  std::vector<std::shared_ptr<Events>> blocks_;
};
CONVOY_MODULE(Hdf5Source, "Reads the tables that Hdf5Writer wrote");

}  // namespace convoy::hdf5
