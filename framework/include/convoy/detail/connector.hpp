/// Lets a module read products whose names it finds only in `configure`, as in an expression.
#pragma once

#include <convoy/detail/module_type.hpp>

namespace convoy::detail {

/// Formulas over filters that are known to be true for an event.
using Premises = std::set<std::string>;

class Connector {
 public:
  /// The product of that name, or the first for an empty name. The label has to be among those that
  /// `InputSpec::findLabels` has given. Throws an `Error` that says what there is instead.
  virtual OutputSpec& findProduct(const std::string& label, const std::string& name) = 0;
  /// Adds a link to the input of `reader`, which is the module being configured or its helper.
  virtual void connect(const Module& reader, InputSpec& input, const std::string& label,
                       OutputSpec& product) = 0;
  /// Adds a module that the config does not have, under the same `when` as the one being
  /// configured. That one has to set it up, since neither its keys are read nor its `configure` is
  /// called.
  virtual Module& addHelper(const ModuleType& type, const std::string& label) = 0;

  /// What holds for every event for which that module makes its products.
  virtual Premises whereMade(const std::string& label) = 0;
  /// Throws an `Error` that names the `when` to add, unless `reader` has all its inputs wherever
  /// the `premises` hold. `what` is the part of it that needs no more than those.
  virtual void requireInputsWhere(const Module& reader, const Premises& premises,
                                  const std::string& what) = 0;

 protected:
  ~Connector() = default;
};

/// Valid while the config is being checked.
Connector& connectorOf(const Module& module);

}  // namespace convoy::detail
