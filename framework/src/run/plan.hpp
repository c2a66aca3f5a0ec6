/// The graph that every batch runs: the needed modules, the transfers that their inputs imply, and
/// which of them share a stream.
#pragma once

#include <convoy/detail/device.hpp>

#include "config/pipeline.hpp"

namespace convoy::detail {

/// A product in one place. A transfer makes a second `Product` of the same output.
struct Product {
  const OutputSpec* output;
  std::string name;  ///< "label.product"
  int node;
  Space space;
  Widths widths{};
};

struct Node {
  enum class Role : std::uint8_t { Module, Upload, Download };

  Role role = Role::Module;
  const Instance* instance = nullptr;  ///< For a transfer, the module whose product it moves.
  std::string label{};
  std::vector<int> inputs{};   ///< Products.
  std::vector<int> outputs{};  ///< Products.
  std::vector<int> needs{};    ///< Nodes that must have run for an event.
  int when = -1;               ///< The filter that must have passed it.

  std::vector<int> successors{};  ///< Without the sinks, which run when the batch is complete.
  int predecessors = 0;

  /// The nodes of a lane follow each other in one stream. -1 for a node on the host.
  int lane = -1;
  std::vector<int> waits{};  ///< Nodes in other lanes, whose guards the stream must wait for.
  bool guarded = false;      ///< Some node waits for this one.
  /// The next node of the lane follows at once, so both are enqueued together, with one copy of
  /// their arguments.
  bool deferred = false;

  bool is(Kind kind) const { return role == Role::Module && instance->type->kind == kind; }
  std::string title() const { return role == Role::Module ? instance->title() : "the " + label; }
};

class Plan {
 public:
  /// Without `transfers`, kernels work in the host's memory. Points the modules' inputs and outputs
  /// at this plan's products.
  Plan(const Pipeline& pipeline, bool transfers);

  /// The source first, and each after those that it needs.
  std::vector<Node> nodes;
  std::vector<Product> products;
  int lanes = 0;

 private:
  void addModule(const Instance& instance);
  int addProduct(const OutputSpec& output, const std::string& name, Place place);
  int transferred(int product, int when);
  void link(int index);
  void assignLane(int index);

  bool transfers_;
  std::map<const Instance*, int> nodeOf_;
  std::map<int, int> copyOf_;
  std::vector<int> laneTails_;
};

}  // namespace convoy::detail
