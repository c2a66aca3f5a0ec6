/// What `convoy list`, `describe` and `graph` print.
#pragma once

#include "loading/registry.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

std::string listModules(const Registry& registry);
std::string describeModule(const Registry::Entry& known);
/// The plan in Graphviz's DOT language.
std::string drawGraph(const Plan& plan);

}  // namespace convoy::detail
