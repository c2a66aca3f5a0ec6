#pragma once

#include <deque>

#include "hdf5/dataset_reader.hpp"
#include "hdf5/events.hpp"
#include "hdf5/sample.hpp"

namespace convoy::hdf5 {

/// Every failure is an `Error` that names the file. Many threads may call the `const` functions at
/// once.
class FileReader {
 public:
  /// `threads` is how many will read at once.
  explicit FileReader(std::string path, int threads = 1);

  static bool isHdf5(const std::string& path);

  std::int64_t size() const { return size_; }
  const std::optional<StoredSample>& sample() const { return sample_; }
  /// Looks at every column of the file, which nothing else here does.
  Description describe() const;
  /// Opens these tables with these columns alone. The functions below count tables and columns in
  /// this order. Throws unless each column has the same type and unit as in the file `first`.
  void select(const std::vector<StoredTable>& tables, const std::string& first);
  /// Throws if the file has tables or columns besides these, or a table of another type.
  void checkHasNoMore(const std::vector<StoredTable>& tables, const std::string& first) const;

  /// The highest gzip level of what is selected.
  int compression() const;
  /// About how many events a compressed chunk holds, in the table that has most to decompress.
  int eventsInAChunk() const;

  /// Reads the headers of `count` events into `headers`, from the place `at` on.
  void readHeaders(std::int64_t first, std::int64_t count, Headers& headers, std::size_t at) const;
  /// Reads and checks the offsets of `offsets.size() - 1` events, as the file has them.
  void readOffsets(std::size_t table, std::int64_t first, std::span<std::int64_t> offsets) const;
  void readRows(std::size_t table, std::int64_t firstRow, std::int64_t rows,
                std::span<void* const> columns) const;
  /// Throws if the file has been written to since it was opened. Call it after reading.
  void checkUnchanged() const;

 private:
  struct Table {
    std::string name;
    std::unique_ptr<DatasetReader> offsets;
    std::int64_t rows = 0;
    std::deque<DatasetReader> columns{};
  };

  template <class Action>
  auto namingFile(const Action& action) const;
  /// Leaves the table without columns.
  Table openTable(const std::string& name) const;
  /// Returns how the file differs from `wanted`, if it does.
  std::optional<std::string> selectTable(const StoredTable& wanted);
  [[noreturn]] void refuseAsUnlike(const std::string& first, const std::string& difference) const;

  std::string path_;
  DatasetReader::Options options_;
  Handle file_, tableGroup_;
  std::int64_t size_ = 0;
  std::optional<StoredSample> sample_;
  std::deque<DatasetReader> headers_;
  std::deque<Table> tables_;
};

}  // namespace convoy::hdf5
