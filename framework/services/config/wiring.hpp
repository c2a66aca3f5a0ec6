#pragma once

#include "config/pipeline.hpp"

namespace convoy::detail {

/// Connects inputs to products, configures each module after those that it reads, and marks the
/// needed ones. Returns that order, which depends on labels and never on the order in the file.
std::vector<ConfiguredModule*> wire(std::map<std::string, ConfiguredModule>& instances,
                                    Problems& problems);

/// Puts `successor`, whose parameters are set, in the place of a module that is part of a plan. It
/// is connected to the same products, and configured.
void takeOver(Instance& instance, std::unique_ptr<Module> successor);

/// "table Jets", or the C++ name of another type.
std::string describeProduct(const ProductType& type);

}  // namespace convoy::detail
