/// The graph that every batch runs: the modules, the copies that their inputs imply, and which of
/// them share a stream. It is made once, and does not change while the job runs.
#pragma once

#include <array>
#include <deque>
#include <set>

#include <convoy/detail/device.hpp>

#include "base/access.hpp"

namespace convoy::detail {

struct Instance;

/// A part of a formula over filters, such as `dijet && !veto`. The parts are in postfix order.
struct FilterTerm {
  enum class Form : std::uint8_t { Filter, Not, And, Or };
  Form form;
  const Instance* filter = nullptr;
};

/// A module that has been constructed, configured and connected.
struct Instance {
  struct Connection {
    InputSpec* input;
    int link;  ///< Which of the input's links. Its `index` is the place of this connection.
    OutputSpec* output;  ///< Null for an optional key that the config leaves out.
    const Instance* maker;
  };

  std::string label;
  const ModuleType* type = nullptr;
  std::unique_ptr<Module> module{};
  const Instance* when = nullptr;  ///< The filter that has to pass an event first.
  std::vector<Connection> connections{};
  std::vector<FilterTerm> formula{};  ///< Set for a filter that only combines others.
  bool implied = false;               ///< It has no section in the config.
  std::uint64_t seed = 0;             ///< Keys its random numbers.

  /// "module 'jets' (ClusterJets)"
  std::string title() const { return "module '" + label + "' (" + type->name + ")"; }
};

/// Why a kernel may fail an event. The kernel leaves its address in the event's alarm.
struct AlarmCause {
  int node;
  std::string message;
};

/// What a node makes for each event, in one place and one layout. A copy is a second `Product` of
/// the same output. A node's scratch memory is a `Product` too, with no output, and so is what an
/// input reads that is not connected.
struct Product {
  const OutputSpec* output = nullptr;
  std::string name{};  ///< "label.product"
  int node = 0;
  Space space = Space::Host;
  const Schema* schema = nullptr;     ///< Null for an object that cannot be transferred.
  std::vector<ColumnCopy> columns{};  ///< For a copy, how it is made from the original.
  bool isShared = false;              ///< Several nodes, or several batches, read its memory.
};

/// A module, or a copy of one product. A *rejoin* is a copy that shares the original's memory, and
/// that is empty for the events which the original's node has not run for. Nodes and products are
/// named by their index in the plan.
struct Node {
  enum class Role : std::uint8_t { Module, Upload, Download, Conversion, Rejoin };
  static constexpr int none = -1;

  Role role = Role::Module;
  const Instance* instance = nullptr;  ///< For a copy, the module whose product it copies.
  std::string label{};
  bool onDevice = false;

  std::vector<int> inputs{};   ///< Products.
  std::vector<int> outputs{};  ///< Products.
  std::vector<int>
      productOfConnection{};  ///< For a module, the product that each of its connections reads.
  int scratch = none;         ///< A product.
  int when = none;            ///< The node that stands for its filter.
  std::vector<int> needs{};   ///< The nodes that must have passed an event, with `when`.
  /// The nodes that only have to have ended: one for each filter of a formula, or the maker of what
  /// a rejoin reads.
  std::vector<int> after{};

  // The rest is for a node on the device.
  int stream = none;
  std::vector<int> follows{};  ///< The nodes whose work on the device has to come first.
  bool guarded = false;        ///< A node in another stream follows this one.
  /// The next node of the stream starts at once, and enqueues the calls of both with one upload of
  /// their arguments.
  bool submittedByNext = false;
  /// Earlier filters on the device, whose decisions the host has not seen when this node starts.
  std::vector<int> openFilters{};

  // These follow from how the module is called. `describeCalls` sets them.
  /// It cannot leave it to a mask to skip rejected events, so it waits for the `openFilters`.
  bool needsDecisions = false;
  /// No mask stops its work for an event that has failed either, so it waits for any earlier mask.
  bool ignoresMask = false;
  bool seesStream = false;  ///< Its own code may be given the stream.
  bool spreads = false;     ///< Several workers may share its events.

  /// The products that nothing reads after this node, whose memory later nodes can have.
  std::vector<int> releases{};

  bool isCalled(Calling how) const {
    return role == Role::Module && instance->type->calling == how;
  }
  bool is(Kind kind) const { return role == Role::Module && instance->type->kind == kind; }
  /// The name of the module's type, or what kind of copy this is.
  const char* typeName() const {
    constexpr std::array copies{"", "upload", "download", "conversion", "rejoin"};
    return role == Role::Module ? instance->type->name : copies.at(static_cast<std::size_t>(role));
  }
  std::string title() const { return role == Role::Module ? instance->title() : "the " + label; }
};

class Plan {
 public:
  /// Where kernels run. On the host they use its memory, so nothing is transferred.
  enum class Target : std::uint8_t { Host, Simulated, Cuda };

  /// `modules` has the source first, and each module after those that it reads.
  Plan(const std::vector<const Instance*>& modules, Target target);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// What the node makes of one of its module's outputs.
  int productOf(const Node& node, const OutputSpec& output) const;

  /// The source first, and each after those that it needs.
  std::vector<Node> nodes;
  std::vector<Product> products;
  int streams = 0;

 private:
  /// The nodes of all the filters that an event has to pass for a module to run.
  using Gates = std::set<int>;

  /// `reader` is set for conditions, and is the module that needs them.
  int addModule(const Instance& instance, const Gates& gates, const Instance* reader = nullptr);
  void addProductsOf(Node& node);
  Gates gatesOf(const Instance& instance) const;
  int originalOf(const Instance::Connection& connection, const Instance& reader, Gates gates);
  bool runsOnDevice(const Instance& instance) const;
  Space spaceFor(bool onDevice) const {
    return onDevice && target_ != Target::Host ? Space::Device : Space::Host;
  }
  int connect(const Instance::Connection& connection, int product, bool onDevice, int when);
  int converted(int product, const Schema& wanted, int when);
  int transferred(int product, int when);
  int rejoined(int product);
  /// Adds a node that makes `copy` from the product `original`, and returns the new product.
  int addCopy(Node::Role role, int original, Product copy, int when);
  int addProduct(Product product);
  int filterFor(bool onDevice, int filter);
  void link(Node& node);
  void assignStream(int index, std::vector<int>& lastInStream);

  const Target target_;
  std::map<const Instance*, int> nodeOf_;
  std::map<const Instance*, Gates> gatesOf_;
  std::map<const Instance*, std::map<Gates, int>> nodesOfConditions_;
  std::map<int, int> transferOf_, rejoinOf_;  ///< By the original product.
  std::map<int, int> decisionOf_;             ///< The node that downloads it, by filter.
  std::map<std::tuple<int, const Schema*, int>, int> conversionOf_;
  std::deque<AlarmCause> sites_;
};

}  // namespace convoy::detail
