#pragma once

#include "hdf5/events.hpp"
#include "hdf5/library.hpp"

namespace convoy::hdf5 {

/// Every failure is an `Error` that names the file.
class FileWriter {
 public:
  FileWriter(std::string path, Description description);

  const Description& description() const { return description_; }
  void append(const Events& events);
  void close();

 private:
  /// Made when its first values come, with chunks no larger than those, so that a small file is
  /// small.
  struct Dataset {
    hid_t group;
    Column column;
    Handle handle{};
    hsize_t size = 0;
  };
  struct Table {
    Dataset offsets;
    std::vector<Dataset> columns{};
    std::int64_t rows = 0;
  };

  template <class Action>
  void guarded(const Action& action);
  void append(Dataset& dataset, const void* values, hsize_t count) const;

  std::string path_;
  Description description_;
  Handle file_;
  std::vector<Handle> groups_;
  std::vector<Dataset> headers_;
  std::vector<Table> tables_;
};

}  // namespace convoy::hdf5
