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
  /// Reads events from `first` on, at least one, for about `blockBytes`.
  void read(std::int64_t first, Events& events);

 private:
  struct Dataset {
    Handle handle;
    ColumnType type;
    std::int64_t size;
  };
  struct Table {
    Dataset offsets;
    std::vector<Dataset> columns{};
    std::vector<std::int64_t> ahead{};  ///< The offsets from `aheadFrom_` on.
  };

  Dataset open(hid_t group, const std::string& name, std::optional<std::int64_t> size);
  void openTable(hid_t group, const std::string& name);
  void readOffsets(std::int64_t first);
  void readBlock(std::int64_t first, Events& events);

  std::string path_;
  Handle file_;
  Description description_;
  std::int64_t size_ = 0;
  std::vector<Dataset> headers_;
  std::vector<Table> tables_;
  std::int64_t aheadFrom_ = 0, aheadTo_ = 0;
};

}  // namespace convoy::hdf5
