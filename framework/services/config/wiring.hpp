#pragma once

#include "config/gates.hpp"
#include "config/pipeline.hpp"

namespace convoy::detail {

/// Connects inputs to products, configures each module after those that it reads, and marks the
/// needed ones. It adds the modules that formulas under `when` and helpers imply.
class Wiring {
 public:
  Wiring(std::map<std::string, ConfiguredModule>& instances, Problems& problems)
      : instances_(instances), problems_(problems) {}

  /// Returns the modules in an order that depends on labels, and never on the order in the file.
  std::vector<ConfiguredModule*> run();

  // These serve `NamedTables`, and `connect` the inputs that have keys too.
  OutputSpec& findProduct(const std::string& label, const std::string& name);
  void connect(const Module& reader, InputSpec& input, const std::string& label,
               OutputSpec& product);
  Module& addHelper(const ModuleType& type, const std::string& label);
  Premises whereMade(const std::string& label);
  void requireInputsWhere(const Module& reader, const Premises& premises, const std::string& what);

 private:
  /// A product that the config names under an input's key.
  struct Reference {
    InputSpec* input;
    ConfiguredModule* target;
    std::string product{};  ///< Empty for the first.
  };

  void visit(ConfiguredModule& instance);
  std::vector<Reference> readInput(ConfiguredModule& instance, InputSpec& input);
  void followWhen(ConfiguredModule& instance);
  ConfiguredModule& visitFilter(const std::string& label);
  void visitMentioned(ConfiguredModule& instance, const InputSpec& input);
  void follow(ConfiguredModule& instance, const Reference& reference);
  void configure(ConfiguredModule& instance);
  void checkNegations(ConfiguredModule& instance);
  ConfiguredModule& addImplied(const ModuleType& type, const std::string& label);

  ConfiguredModule& findLabel(const std::string& label);
  void refuseCycle(const ConfiguredModule& target) const;
  void report(ConfiguredModule& instance, const std::string& key, const std::string& message);
  /// An explanation looks at all modules, so only the first mistakes get one.
  bool mayExplain() const { return problems_.count() < 50; }

  std::map<std::string, ConfiguredModule>& instances_;
  Problems& problems_;
  Gates gates_;
  std::map<const ConfiguredModule*, std::vector<ConfiguredModule*>> needs_;
  std::set<const ConfiguredModule*> visited_, onPath_;
  std::vector<std::string> path_;  ///< Ends in the module that is being visited.
  std::vector<ConfiguredModule*> order_;
};

/// Puts `successor`, whose parameters are set, in the place of a module that is part of a plan. It
/// is connected to the same products, and configured.
void takeOver(Instance& instance, std::unique_ptr<Module> successor);

/// "table Jets", or the C++ name of another type.
std::string describeProduct(const ProductType& type);

}  // namespace convoy::detail
