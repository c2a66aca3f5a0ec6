#include "plan/lifetimes.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>

namespace convoy::detail {

namespace {

using NodeSet = boost::dynamic_bitset<>;

/// For each node, itself and all nodes that come after it along these edges.
std::vector<NodeSet> descendants(const std::vector<Node>& nodes, std::vector<int> Node::* edges) {
  std::vector after(nodes.size(), NodeSet(nodes.size()));
  for (std::size_t node = nodes.size(); node-- > 0;) {
    if (nodes[node].is(Kind::Sink)) continue;
    after[node].set(node);
    // It goes on even if the nodes before it have had no events, and so have waited for nothing.
    if (nodes[node].role == Node::Role::Rejoin) continue;
    for (const int earlier : nodes[node].*edges) after[earlier] |= after[node];
  }
  return after;
}

/// A product that is not a table may point into anything that its module has read or allocated,
/// and so may a script. A rejoin points into its original.
bool mayKeepPointers(const Node& node, const std::vector<Product>& products) {
  if (node.role == Node::Role::Module && node.instance->type->scripted) return true;
  return node.role == Node::Role::Rejoin || std::ranges::any_of(node.outputs, [&](int product) {
           return products[product].output->type.object != nullptr;
         });
}

}  // namespace

void planReleases(std::vector<Node>& nodes, const std::vector<Product>& products) {
  const std::vector<NodeSet> onHost = descendants(nodes, &Node::needs);
  const std::vector<NodeSet> onDevice = descendants(nodes, &Node::follows);
  std::vector<std::vector<int>> users(products.size());
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int product : nodes[node].inputs) users[product].push_back(node);
  }
  for (int product = 0; product < std::ssize(products); ++product) {
    const Product& planned = products[product];
    if (planned.space == Space::Pinned || mayKeepPointers(nodes[planned.node], products)) continue;
    const std::vector<NodeSet>& after = planned.space == Space::Device ? onDevice : onHost;
    NodeSet afterAll = after[planned.node];
    for (const int user : users[product]) {
      afterAll &= after[user];
      if (mayKeepPointers(nodes[user], products)) afterAll.reset();
    }
    if (afterAll.any()) nodes[afterAll.find_first()].releases.push_back(product);
  }
}

}  // namespace convoy::detail
