#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// Connects inputs to products, configures each module after those that it reads, and marks the
/// needed ones. Returns that order, which depends on labels and never on the order in the file.
std::vector<Instance*> wire(std::map<std::string, Instance>& instances, Problems& problems);

/// "table Jets", or the C++ name of another type.
std::string describeProduct(const ProductType& type);

}  // namespace convoy::detail
