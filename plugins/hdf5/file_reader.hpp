#pragma once

#include "hdf5/events.hpp"
#include "hdf5/library.hpp"

namespace convoy::hdf5 {

/// Every failure is an `Error` that names the file.
class FileReader {
 public:
  explicit FileReader(std::string path);

  static bool isHdf5(const std::string& path);

  const Description& description() const { return description_; }
  std::int64_t size() const { return size_; }
  /// Throws unless the file has the same tables as the file `first`.
  void checkMatches(const Description& other, const std::string& first) const;
  /// Reads events from `first` on, at least one.
  void read(std::int64_t first, Events& events);

 private:
  struct Dataset {
    Handle handle;
    ColumnType type;
    std::int64_t size;
    Handle space, inMemory;

    void read(hsize_t first, hsize_t count, void* values) const;
    template <class T>
    void read(std::int64_t first, std::int64_t count, std::vector<T>& values) const;
  };
  struct Table {
    Dataset offsets;
    std::vector<Dataset> columns{};
    std::vector<std::int64_t> ahead{};  ///< The offsets from `aheadFrom_` on.
  };

  /// Its values are read as `as`, or else as they are stored.
  Dataset open(hid_t group, const std::string& name, std::optional<std::int64_t> size,
               std::optional<ColumnType> as = {});
  void openTable(hid_t group, const std::string& name);
  void readOffsets(std::int64_t first);
  void readBlock(std::int64_t first, Events& events);

  std::string path_;
  Handle file_;
  Description description_;
  std::int64_t size_ = 0;
  std::vector<Dataset> headers_;
  std::vector<Table> tables_;
  // The events whose headers and offsets have been read.
  std::int64_t aheadFrom_ = 0, aheadTo_ = 0;
  std::vector<std::int64_t> numbers_, runs_;
  std::vector<double> weights_;
};

}  // namespace convoy::hdf5
