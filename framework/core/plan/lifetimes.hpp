#pragma once

#include "plan/plan.hpp"

namespace convoy::detail {

/// Fills `Node::releases`. A table or a node's scratch memory is released by the first node that
/// comes after all of its users. What is pinned, or is read by a sink, lasts as long as its batch.
void planReleases(std::vector<Node>& nodes, const std::vector<Product>& products);

}  // namespace convoy::detail
