#pragma once

#include "hdf5/dataset_reader.hpp"
#include "io/tables/file.hpp"

namespace convoy::hdf5 {

struct StoredBranch {
  const io::Branch* branch;  ///< Its `counter` is the path of its table's offsets.
  std::string path;          ///< Of its values. Empty if all are 0.
};

/// `handle` is the library's for `file`. Throws `Error` if the datasets' sizes do not fit together.
std::unique_ptr<io::BranchReader> readBranches(std::shared_ptr<const io::File> file, hid_t handle,
                                               const std::vector<StoredBranch>& branches,
                                               const DatasetReader::Options& options);

}  // namespace convoy::hdf5
