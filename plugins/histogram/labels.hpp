/// The labels of the axes that a config has not set.
#pragma once

#include <convoy/schema.hpp>

#include "histogram/bins.hpp"

namespace convoy::histogram {

/// `collection` is the name that the input file has for the rows, such as "Jet", or empty.
std::string labelOfColumn(const Column& column, const std::string& collection);
/// `unit` is that of x.
std::string labelOfSums(const Bins& bins, bool oneRowAnEvent, bool integers,
                        const std::string& unit);

/// Also true where one is the label that Convoy 0.2 gave to the column of the other.
bool nameSameQuantity(const std::string& label, const std::string& other);

}  // namespace convoy::histogram
