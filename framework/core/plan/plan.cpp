#include "plan/plan.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "plan/columns.hpp"
#include "plan/lifetimes.hpp"

namespace convoy::detail {

namespace {

void addOnce(std::vector<int>& list, int value) {
  if (std::ranges::find(list, value) == list.end()) list.push_back(value);
}

void describeCalls(Node& node) {
  const ModuleType& type = *node.instance->type;
  const Module& module = *node.instance->module;
  const auto onDevice = [](const auto* port) { return port->place == Place::Device; };
  // A mask can undo a call only if all that the call does is to record launches for its event.
  node.needsDecisions = type.calling != Calling::EachEvent ||
                        !std::ranges::all_of(module.convoyInputs, onDevice) ||
                        !std::ranges::all_of(module.convoyOutputs, onDevice);
  node.ignoresMask = type.calling == Calling::WholeBatch || type.needsCuda;
  node.seesStream = node.onDevice && (type.needsCuda || type.scripted);
  node.spreads =
      type.calling == Calling::EachEvent && !node.onDevice && module.convoyStates.empty();
}

}  // namespace

Plan::Plan(const std::vector<const Instance*>& modules, Target target) : target_(target) {
  for (const Instance* instance : modules) {
    const Gates& gates = gatesOf_[instance] = gatesOf(*instance);
    if (instance->type->kind != Kind::Conditions) nodeOf_[instance] = addModule(*instance, gates);
  }

  std::vector<int> lastInStream;
  std::vector<int> readers(nodes.size());
  for (int index = 1; index < std::ssize(nodes); ++index) {
    link(nodes[index]);
    if (nodes[index].onDevice) assignStream(index, lastInStream);
    if (nodes[index].is(Kind::Sink)) continue;
    for (const int earlier : nodes[index].needs) ++readers[earlier];
    for (const int earlier : nodes[index].after) ++readers[earlier];
  }
  for (const Node& node : nodes) {
    if (node.follows.size() != 1 || node.needs.size() != 1) continue;
    Node& before = nodes[node.follows[0]];
    before.submittedByNext = before.stream == node.stream && readers[node.follows[0]] == 1;
  }
  std::set<int> read;
  for (const Node& node : nodes) {
    for (const int product : node.inputs) {
      const Node& maker = nodes[products[product].node];
      products[product].isShared = !read.insert(product).second ||
                                   maker.role == Node::Role::Rejoin ||
                                   maker.instance->type->kind == Kind::Conditions;
    }
  }
  planReleases(nodes, products);
}

int Plan::addModule(const Instance& instance, const Gates& gates, const Instance* reader) {
  Node node{.instance = &instance, .label = instance.label, .onDevice = runsOnDevice(instance)};
  describeCalls(node);
  const int when = instance.when != nullptr ? nodeOf_.at(instance.when) : Node::none;
  // A sink runs once the batch has drained, when the host knows every decision.
  node.when = instance.type->kind == Kind::Sink ? when : filterFor(node.onDevice, when);
  if (reader != nullptr) {
    if (nodesOfConditions_[&instance].size() > 1) node.label += " for " + reader->label;
    for (const int gate : gates) node.needs.push_back(filterFor(false, gate));
  }
  for (const Instance::Connection& connection : instance.connections) {
    const bool onDevice = instance.type->side == Side::Either
                              ? node.onDevice
                              : connection.input->place == Place::Device;
    if (connection.output == nullptr) {
      node.productOfConnection.push_back(
          addProduct({.space = spaceFor(onDevice), .schema = &plainSchema(0)}));
      continue;
    }
    const int original = originalOf(connection, reader != nullptr ? *reader : instance, gates);
    addOnce(node.inputs,
            node.productOfConnection.emplace_back(connect(connection, original, onDevice, when)));
  }
  for (const FilterTerm& term : instance.formula) {
    if (term.filter != nullptr) node.after.push_back(filterFor(false, nodeOf_.at(term.filter)));
  }
  addProductsOf(node);
  nodes.push_back(std::move(node));
  return static_cast<int>(nodes.size()) - 1;
}

/// Adds the module's outputs, and its scratch memory.
void Plan::addProductsOf(Node& node) {
  const bool followsNode = node.instance->type->side == Side::Either;
  for (const OutputSpec* output : node.instance->module->convoyOutputs) {
    if (output->isUnread()) continue;
    node.outputs.push_back(
        addProduct({.output = output,
                    .name = node.label + "." + output->name,
                    .space = spaceFor(followsNode ? node.onDevice : output->place == Place::Device),
                    .schema = output->made != nullptr ? output->made : output->type.words}));
  }
  if (node.onDevice || node.isCalled(Calling::WholeBatch))
    node.scratch = addProduct({.space = spaceFor(node.onDevice)});
}

Plan::Gates Plan::gatesOf(const Instance& instance) const {
  Gates gates;
  if (instance.when != nullptr) gates.insert(nodeOf_.at(instance.when));
  for (const Instance::Connection& connection : instance.connections) {
    if (!connection.input->optional) gates.merge(Gates(gatesOf_.at(connection.maker)));
  }
  return gates;
}

/// Conditions are loaded only for the events of their readers. They get a node for each set of
/// gates that some reader is behind, and all those share one cache.
int Plan::originalOf(const Instance::Connection& connection, const Instance& reader, Gates gates) {
  const Instance& maker = *connection.maker;
  if (maker.type->kind != Kind::Conditions)
    return productOf(nodes[nodeOf_.at(&maker)], *connection.output);
  gates.merge(Gates(gatesOf_.at(&maker)));
  const auto [known, isNew] = nodesOfConditions_[&maker].try_emplace(gates);
  if (isNew) known->second = addModule(maker, gates, &reader);
  return productOf(nodes[known->second], *connection.output);
}

int Plan::productOf(const Node& node, const OutputSpec& output) const {
  return *std::ranges::find(node.outputs, &output,
                            [this](int product) { return products[product].output; });
}

bool Plan::runsOnDevice(const Instance& instance) const {
  const ModuleType& type = *instance.type;
  if (type.side != Side::Either) return type.side == Side::Device;
  const auto liesOnDevice = [this](const Instance::Connection& connection) {
    return connection.output == nullptr ||
           (connection.maker->type->kind != Kind::Conditions &&
            products[productOf(nodes[nodeOf_.at(connection.maker)], *connection.output)].space ==
                Space::Device);
  };
  return (target_ == Target::Cuda ? type.hasCudaCode
                                  : target_ != Target::Host && !type.needsCuda) &&
         !instance.connections.empty() && std::ranges::all_of(instance.connections, liesOnDevice);
}

/// Returns the product that the input is to read: the output itself, or a copy of it that has the
/// reader's columns and lies on the reader's side.
int Plan::connect(const Instance::Connection& connection, int product, bool onDevice, int when) {
  const Schema* stored = products[product].schema;
  if (const Schema* wanted = connection.input->type.schema) {
    if (!canViewAs(*stored, *wanted)) product = converted(product, *wanted, when);
  } else if (connection.input->type.object == nullptr && &stored->convoyFlat() != stored) {
    product = converted(product, stored->convoyFlat(), when);
  }
  if (target_ != Target::Host && onDevice != (products[product].space == Space::Device))
    product = transferred(product, when);
  const bool mayBeAbsent = connection.input->optional && !gatesOf_.at(connection.maker).empty();
  return mayBeAbsent ? rejoined(product) : product;
}

/// A conversion runs where the original lies. It can fail an event, and so it runs only for the
/// events of its readers.
int Plan::converted(int product, const Schema& wanted, int when) {
  const auto [known, isNew] = conversionOf_.try_emplace({product, &wanted, when});
  if (!isNew) return known->second;
  Product copy = products[product];
  const bool onDevice = copy.space == Space::Device;
  const int filter = filterFor(onDevice, when);
  copy.columns = mapColumns(*copy.schema, wanted);
  for (std::size_t index = 0; index < copy.columns.size(); ++index) {
    const Column& column = wanted.columns()[index];
    copy.columns[index].misfit = &sites_.emplace_back(AlarmCause{
        static_cast<int>(nodes.size()),
        fmt::format("column '{}' has a value that is no {}", column.name, typeName(column.type))});
  }
  copy.name += " as " + wanted.name();
  copy.space = onDevice ? Space::Device : Space::Host;
  copy.schema = &wanted;
  return known->second = addCopy(Node::Role::Conversion, product, std::move(copy), filter);
}

/// A product is transferred once. If all its readers have the same filter, only the events that
/// pass it are. An upload does not wait for a filter on the device.
int Plan::transferred(int product, int when) {
  const bool up = products[product].space != Space::Device;
  if (up && when != Node::none && nodes[when].onDevice) when = Node::none;
  if (const auto known = transferOf_.find(product); known != transferOf_.end()) {
    if (Node& transfer = nodes[products[known->second].node]; transfer.when != when)
      transfer.when = Node::none;
    return known->second;
  }
  Product copy = products[product];
  copy.columns = mapColumns(*copy.schema, *copy.schema);
  copy.space = up ? Space::Device : Space::Pinned;
  if (up) products[product].space = Space::Pinned;
  return transferOf_[product] = addCopy(up ? Node::Role::Upload : Node::Role::Download, product,
                                        std::move(copy), when);
}

int Plan::rejoined(int product) {
  const auto [known, isNew] = rejoinOf_.try_emplace(product);
  if (!isNew) return known->second;
  Product copy = products[product];
  if (copy.space == Space::Pinned) copy.space = Space::Host;
  known->second = addCopy(Node::Role::Rejoin, product, std::move(copy), Node::none);
  nodes.back().after = {products[product].node};
  nodes.back().needsDecisions = true;
  if (nodes.back().onDevice) nodes.back().label += " on the device";
  return known->second;
}

int Plan::addCopy(Node::Role role, int original, Product copy, int when) {
  Node node{.role = role,
            .instance = nodes[copy.node].instance,
            .onDevice = copy.space != Space::Host,
            .inputs = {original},
            .when = when};
  node.label = fmt::format("{} of {}", node.typeName(), copy.name);
  node.outputs = {addProduct(std::move(copy))};
  return nodes.emplace_back(std::move(node)).outputs[0];
}

/// The product belongs to the node that is added next.
int Plan::addProduct(Product product) {
  product.node = static_cast<int>(nodes.size());
  products.push_back(std::move(product));
  return static_cast<int>(products.size()) - 1;
}

/// A node on the host learns what a filter on the device has decided through a download.
int Plan::filterFor(bool onDevice, int filter) {
  if (onDevice || filter == Node::none || !nodes[filter].onDevice || target_ == Target::Host)
    return filter;
  const auto [known, isNew] = decisionOf_.try_emplace(filter, static_cast<int>(nodes.size()));
  if (isNew) {
    nodes.push_back({.role = Node::Role::Download,
                     .instance = nodes[filter].instance,
                     .label = "download of the decision of " + nodes[filter].label,
                     .onDevice = true,
                     .when = filter});
  }
  return known->second;
}

void Plan::link(Node& node) {
  for (const int product : node.inputs) {
    if (node.role != Node::Role::Rejoin) addOnce(node.needs, products[product].node);
  }
  if (node.when != Node::none) addOnce(node.needs, node.when);
  if (node.needs.empty()) node.needs.push_back(0);
  if (!node.onDevice || node.is(Kind::Sink) || target_ == Target::Host) return;

  for (const int product : node.inputs) {
    if (products[product].space == Space::Device) addOnce(node.follows, products[product].node);
  }
  if (node.when != Node::none && nodes[node.when].onDevice) {
    addOnce(node.follows, node.when);
    addOnce(node.openFilters, node.when);
  }
  for (const int earlier : node.follows) {
    if (nodes[earlier].needsDecisions) continue;
    for (const int filter : nodes[earlier].openFilters) addOnce(node.openFilters, filter);
  }
}

/// The first node to follow another goes on in its stream. Any later one takes a new stream.
void Plan::assignStream(int index, std::vector<int>& lastInStream) {
  Node& node = nodes[index];
  const auto continued = std::ranges::find_if(
      node.follows, [&](int earlier) { return lastInStream[nodes[earlier].stream] == earlier; });
  node.stream = continued != node.follows.end() ? nodes[*continued].stream : streams++;
  lastInStream.resize(streams);
  lastInStream[node.stream] = index;
  for (const int earlier : node.follows)
    nodes[earlier].guarded |= nodes[earlier].stream != node.stream;
}

}  // namespace convoy::detail
