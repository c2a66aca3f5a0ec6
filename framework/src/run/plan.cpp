#include "run/plan.hpp"

#include <algorithm>

#include "core/widths.hpp"

namespace convoy::detail {

namespace {

void addOnce(std::vector<int>& list, int value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
}

}  // namespace

Plan::Plan(const Pipeline& pipeline, bool transfers) : transfers_(transfers) {
  for (const Instance* instance : pipeline.modules()) {
    if (instance->needed) addModule(*instance);
  }
  for (int index = 1; index < std::ssize(nodes); ++index) {
    link(index);
    assignLane(index);
  }
  for (Node& node : nodes) {
    if (!transfers_ || node.lane < 0 || node.successors.size() != 1) continue;
    const Node& next = nodes[node.successors[0]];
    node.deferred = next.lane == node.lane && next.predecessors == 1;
  }
}

void Plan::addModule(const Instance& instance) {
  Node node{.instance = &instance, .label = instance.label};
  if (instance.when != nullptr) node.when = nodeOf_.at(instance.when);
  for (const Instance::Connection& connection : instance.connections) {
    int product = connection.output->product;
    if (transfers_ && connection.input->place != connection.output->place)
      product = transferred(product, node.when);
    connection.input->links[connection.link].product = product;
    addOnce(node.inputs, product);
  }
  for (OutputSpec* output : instance.module->convoyOutputs) {
    output->product = addProduct(*output, instance.label + "." + output->name, output->place);
    node.outputs.push_back(output->product);
  }
  nodeOf_[&instance] = static_cast<int>(nodes.size());
  nodes.push_back(std::move(node));
}

/// The product belongs to the node that is added next.
int Plan::addProduct(const OutputSpec& output, const std::string& name, Place place) {
  products.push_back({&output, name, static_cast<int>(nodes.size()),
                      transfers_ && place == Place::Device ? Space::Device : Space::Host});
  if (output.type.schema != nullptr) products.back().widths = widthsOf(*output.type.schema);
  return static_cast<int>(products.size()) - 1;
}

/// A transfer is made only for the events that pass a filter, if all its readers have that filter.
int Plan::transferred(int product, int when) {
  if (const auto known = copyOf_.find(product); known != copyOf_.end()) {
    if (Node& transfer = nodes[products[known->second].node]; transfer.when != when)
      transfer.when = -1;
    return known->second;
  }
  const Product original = products[product];
  const bool up = original.space != Space::Device;
  const int copy = addProduct(*original.output, original.name, up ? Place::Device : Place::Host);
  products[up ? product : copy].space = Space::Pinned;
  nodes.push_back({.role = up ? Node::Role::Upload : Node::Role::Download,
                   .instance = nodes[original.node].instance,
                   .label = (up ? "upload of " : "download of ") + original.name,
                   .inputs = {product},
                   .outputs = {copy},
                   .when = when});
  return copyOf_[product] = copy;
}

void Plan::link(int index) {
  Node& node = nodes[index];
  for (const int product : node.inputs) addOnce(node.needs, products[product].node);
  if (node.needs.empty()) node.needs.push_back(0);
  if (node.is(Kind::Sink)) return;
  std::vector<int> before = node.needs;
  if (node.when >= 0) addOnce(before, node.when);
  node.predecessors = static_cast<int>(before.size());
  for (const int earlier : before) nodes[earlier].successors.push_back(index);
}

/// The first reader of a device product goes on in its maker's lane. Any other takes a new one.
void Plan::assignLane(int index) {
  Node& node = nodes[index];
  if (node.role == Node::Role::Module && !node.is(Kind::DeviceProducer)) return;
  for (const int product : node.inputs) {
    if (products[product].space != Space::Device) continue;
    const Node& maker = nodes[products[product].node];
    if (node.lane < 0 && laneTails_[maker.lane] == products[product].node) node.lane = maker.lane;
  }
  if (node.lane < 0) {
    node.lane = lanes++;
    laneTails_.push_back(index);
  }
  laneTails_[node.lane] = index;
  for (const int product : node.inputs) {
    Node& maker = nodes[products[product].node];
    if (products[product].space != Space::Device || maker.lane == node.lane) continue;
    addOnce(node.waits, products[product].node);
    maker.guarded = true;
  }
}

}  // namespace convoy::detail
