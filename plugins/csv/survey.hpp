#pragma once

#include "io/bytes/address.hpp"

namespace convoy::csv {

/// The number of rows of a file, and its columns with the types that their cells would fit. The
/// header is taken to be the line above the first that has a number. Empty if the file is HepMC.
std::string survey(const io::Address& file);

}  // namespace convoy::csv
