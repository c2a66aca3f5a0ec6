#pragma once

#include <set>

#include <convoy/detail/module_type.hpp>

namespace convoy {

/// Tables that a module finds only in `configure`, such as those that an expression names. They
/// have no key in the config. All of its own functions are for `configure`, and throw `Error`.
class NamedTables : public TableInputs {
 public:
  struct Found {
    std::string name;
    const Schema* schema;  ///< Null for a product that is no table.
  };
  /// Formulas over filters that are known to be true for an event.
  using Premises = std::set<std::string>;

  /// `labels` is called once the parameters are set. It gives the labels of all modules that
  /// `configure` may ask for, which are then configured first.
  explicit NamedTables(Module* owner, detail::Callback<std::vector<std::string>()> labels = {})
      : TableInputs(owner, "", ""), owner_(*owner) {
    findLabels = std::move(labels);
  }

  /// A product of the module with that label. An empty `name` means its first.
  Found lookUp(const std::string& label, const std::string& name) const;
  /// Adds that product to these tables.
  void connect(const std::string& label, const std::string& name);

  /// What holds for every event for which that module makes its products.
  Premises whereMade(const std::string& label) const;
  /// Refuses the config, and names the `when` to add, unless the owner has all its inputs wherever
  /// the `premises` hold. `what` is the part of the owner that needs no more than those.
  void requireWhere(const Premises& premises, const std::string& what) const;

  /// Adds a module that the config does not have, under the same `when` as the owner. The owner has
  /// to set it up, since neither are its keys read nor is its `configure` called.
  template <class M>
  M& addHelper(const char* typeName, const std::string& label) const {
    static const detail::ModuleType type = detail::describeModule<M>(typeName, "");
    return static_cast<M&>(addHelper(type, label));
  }

 private:
  Module& addHelper(const detail::ModuleType& type, const std::string& label) const;

  Module& owner_;
};

}  // namespace convoy
