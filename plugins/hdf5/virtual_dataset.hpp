#pragma once

#include "hdf5/library.hpp"

namespace convoy::hdf5 {

/// Throws an `Error` if the dataset is virtual and one of its sources is gone, for which the
/// library would give the fill value in silence. `path` is the dataset's. Needs the `Lock`.
void checkSourcesExist(hid_t dataset, const std::string& path);

}  // namespace convoy::hdf5
