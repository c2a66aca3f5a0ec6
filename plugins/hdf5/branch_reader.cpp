#include "hdf5/branch_reader.hpp"

#include <climits>
#include <fmt/format.h>
#include <numeric>

#include "io/limits.hpp"
#include "io/tables/conversion.hpp"

namespace convoy::hdf5 {

namespace {

/// The offsets of one table, which a file may hold as any type of number.
class TableOffsets {
 public:
  TableOffsets(std::shared_ptr<const StoredDataset> dataset, const DatasetReader::Options& options)
      : forPlanning_(dataset, {.pool = options.pool}),
        inOrder_(std::move(dataset), options, 1),
        rows_(at(inOrder_.dataset().size - 1)) {
    if (at(0) != 0) throw Error(inOrder_.dataset().path + " does not begin with 0");
  }

  const StoredDataset& dataset() const { return inOrder_.dataset(); }
  std::int64_t rows() const { return rows_; }
  /// The first row of an event. It is not checked.
  std::int64_t at(std::int64_t event) const { return read(forPlanning_, event, 1)[0]; }

  /// Those of the events from `first` up to `end`, as the file has them.
  std::vector<std::int64_t> readChecked(std::int64_t first, std::int64_t end) const {
    std::vector<std::int64_t> offsets = read(inOrder_, first, end - first + 1);
    for (std::size_t event = 0; event + 1 < offsets.size(); ++event) {
      const std::int64_t from = offsets[event], to = offsets[event + 1];
      if (from >= 0 && from <= to && to <= rows_ && to - from <= limits::eventRows) continue;
      throw Error(
          fmt::format("{} gives the event at position {} the rows {} to {}, of {}; the limit for "
                      "an event is {}",
                      dataset().path, first + event, from, to, rows_, limits::eventRows));
    }
    return offsets;
  }

 private:
  static std::vector<std::int64_t> read(const DatasetReader& reader, std::int64_t first,
                                        std::int64_t count) {
    const ColumnType type = reader.dataset().type;
    std::vector<std::int64_t> offsets(count), stored(type != ColumnType::Int64 ? count : 0);
    PostponedReads postponed;
    reader.read(first, count, (stored.empty() ? offsets : stored).data(), postponed);
    postponed.finish();
    if (stored.empty()) return offsets;
    if (const auto misfit =
            io::convert(type, stored.data(), count, ColumnType::Int64, offsets.data()))
      throw Error(fmt::format("{} has a value at position {} which is not an int64",
                              reader.dataset().path, first + *misfit));
    return offsets;
  }

  DatasetReader forPlanning_, inOrder_;
  std::int64_t rows_;
};

/// The open datasets of some branches, which their reader shares with its stretches.
struct Datasets {
  static constexpr int noTable = -1;
  struct OfBranch {
    int table;
    std::unique_ptr<DatasetReader> values;  ///< Null if all are 0.
  };

  template <class Action>
  auto namingFile(const Action& action) const {
    try {
      return action();
    } catch (const Error& error) {
      file->checkUnchanged();
      throw Error(fmt::format("cannot read {}: {}", file->name, error.what()));
    }
  }

  std::shared_ptr<const io::File> file;
  std::deque<TableOffsets> tables;
  std::vector<OfBranch> branches;
};

/// It keeps only offsets. Values go from the file straight to where they are wanted.
class DatasetStretch final : public io::Stretch {
 public:
  DatasetStretch(std::shared_ptr<const Datasets> datasets, std::int64_t first, std::int64_t end)
      : datasets_(std::move(datasets)), first_(first) {
    for (const TableOffsets& table : datasets_->tables) {
      offsets_.emplace_back([=, this, &table] {
        return datasets_->namingFile([&] { return table.readChecked(first, end); });
      });
    }
  }

  void readOffsets(std::size_t branch, std::int64_t from,
                   std::span<std::int64_t> offsets) const override {
    const int table = datasets_->branches[branch].table;
    if (table == Datasets::noTable) {
      std::iota(offsets.begin(), offsets.end(), offsets[0]);
      return;
    }
    const std::span stored =
        std::span(offsets_[table].get()).subspan(from - first_, offsets.size());
    std::ranges::transform(
        stored, offsets.begin(),
        [shift = offsets[0] - stored[0]](std::int64_t offset) { return offset + shift; });
  }

  std::int64_t countValues(std::size_t branch, std::int64_t from,
                           std::int64_t events) const override {
    return rowOf(branch, from + events) - rowOf(branch, from);
  }

  void readValues(std::span<const Target> targets, std::int64_t from,
                  std::int64_t events) const override {
    PostponedReads postponed;
    for (const Target& target : targets) {
      const std::int64_t first = rowOf(target.branch, from),
                         count = countValues(target.branch, from, events);
      if (const DatasetReader* reader = datasets_->branches[target.branch].values.get()) {
        datasets_->namingFile([&] { reader->read(first, count, target.values, postponed); });
      } else {
        std::fill_n(static_cast<std::int64_t*>(target.values), count, 0);
      }
    }
    datasets_->namingFile([&] { postponed.finish(); });
    for (const auto& [branch, values] : targets) {
      const DatasetReader* reader = datasets_->branches[branch].values.get();
      if (reader != nullptr && reader->dataset().type == ColumnType::Bool)
        io::normaliseBools(
            std::span(static_cast<std::byte*>(values), countValues(branch, from, events)));
    }
  }

 private:
  std::int64_t rowOf(std::size_t branch, std::int64_t event) const {
    const int table = datasets_->branches[branch].table;
    return table != Datasets::noTable ? offsets_[table].get()[event - first_] : event;
  }

  std::shared_ptr<const Datasets> datasets_;
  std::int64_t first_;
  std::deque<io::Deferred<std::vector<std::int64_t>>> offsets_;  ///< Of each table.
};

class DatasetsReader final : public io::BranchReader {
 public:
  explicit DatasetsReader(std::shared_ptr<const Datasets> datasets)
      : datasets_(std::move(datasets)) {
    for (const auto& [table, values] : datasets_->branches) {
      if (table != Datasets::noTable && values->dataset().storage.isFiltered() &&
          values->dataset().size > (longest_ != nullptr ? longest_->size : 0))
        longest_ = &values->dataset();
    }
  }

  std::unique_ptr<const io::Stretch> take(std::int64_t first, std::int64_t end,
                                          std::int64_t /*horizon*/) override {
    return std::make_unique<DatasetStretch>(datasets_, first, end);
  }

  void addExtents(std::int64_t first, std::int64_t end,
                  std::vector<io::Extent>& extents) const override {
    std::vector<std::pair<std::int64_t, std::int64_t>> rows;
    for (const TableOffsets& table : datasets_->tables) {
      table.dataset().addExtents(first, end + 1, extents);
      rows.emplace_back(table.at(first), table.at(end));
    }
    for (const auto& [table, values] : datasets_->branches) {
      const auto [from, to] = table != Datasets::noTable ? rows[table] : std::pair(first, end);
      if (values != nullptr) values->dataset().addExtents(from, to, extents);
    }
  }

  // A chunk that one batch has to itself is read only once. If each event has one value, it is
  // known where the chunks end.
  std::int64_t fitBatch(std::int64_t first, std::int64_t wanted) const override {
    if (longest_ == nullptr || longest_->size != datasets_->file->events) return wanted;
    const std::int64_t chunk = longest_->storage.chunkSize;
    return wanted < chunk ? wanted : wanted - (first + wanted) % chunk;
  }

  // A batch had best hold a compressed chunk. A chunk with a checksum is read twice if batches
  // share it, so a batch had best hold several, unless that takes so many events that reading is
  // the least of their cost.
  int leastBatch() const override {
    constexpr double chunksToVerify = 8, manyEvents = 1024;
    if (longest_ == nullptr) return 1;
    const double share =
        static_cast<double>(longest_->storage.chunkSize) / static_cast<double>(longest_->size);
    double events = std::min(share, 1.0) * static_cast<double>(datasets_->file->events);
    if (!longest_->storage.isPacked())
      events = chunksToVerify * events < manyEvents ? chunksToVerify * events : 1;
    return static_cast<int>(std::clamp<double>(events, 1, INT_MAX));
  }

 private:
  std::shared_ptr<const Datasets> datasets_;
  /// Of the tables' columns whose chunks have to be read whole, the one that has most values.
  const StoredDataset* longest_ = nullptr;
};

}  // namespace

std::unique_ptr<io::BranchReader> readBranches(std::shared_ptr<const io::File> file, hid_t handle,
                                               const std::vector<StoredBranch>& branches,
                                               const DatasetReader::Options& options) {
  const auto datasets = std::make_shared<Datasets>(std::move(file));
  const std::int64_t events = datasets->file->events;
  const auto open = [&](const std::string& path, std::int64_t size) {
    const Lock lock;
    return std::make_shared<const StoredDataset>(handle, path, size);
  };
  std::map<std::string, int> tables{{"", Datasets::noTable}};
  for (const auto& [branch, path] : branches) {
    const auto [known, isNew] = tables.emplace(branch->counter, datasets->tables.size());
    if (isNew) datasets->tables.emplace_back(open(branch->counter, events + 1), options);
    const int table = known->second;
    const std::int64_t size = table != Datasets::noTable ? datasets->tables[table].rows() : events;
    datasets->branches.push_back(
        {table,
         path.empty() ? nullptr : std::make_unique<DatasetReader>(open(path, size), options)});
  }
  const Lock lock;
  limitMetadataCache(handle, branches.size() + tables.size());
  return std::make_unique<DatasetsReader>(datasets);
}

}  // namespace convoy::hdf5
