/// A module's *gates* are the filters that an event has to pass before the module runs: its own
/// `when`, and those of the modules whose products it needs.
#pragma once

#include <convoy/named_tables.hpp>

#include "plan/plan.hpp"

namespace convoy::detail {

using Premises = NamedTables::Premises;

/// Finds where a config would lose events without saying so. Ask about a module only once all that
/// it reads has been noted.
class Gates {
 public:
  /// To be called once the module is connected.
  void note(const Instance& instance);

  /// What holds for every event for which the module's products are made.
  Premises whereMade(const Instance& maker) const;
  /// Throws an `Error` that names the `when` to add, unless the module has all its inputs wherever
  /// its own `when` and the `premises` hold. `what` would lose the other events.
  void requireInputsWhere(const Instance& reader, Premises premises, const std::string& what) const;

  /// Has a sink get all events that pass its own `when`, by making its tables optional, unless they
  /// all have the same gates. Throws `Error` if it has no `when` to say which events it wants.
  void giveAllEventsTo(Instance& sink) const;
  /// Throws `Error` if the module's `when` negates a filter whose own gates it leaves open.
  void checkNegations(const Instance& instance) const;

 private:
  using Filters = std::set<const Instance*>;

  const Filters& gatesOf(const Instance* instance) const;
  Filters gatesOfInputs(const Instance& reader) const;
  Premises premisesOf(const Filters& gates) const;
  Premises premisesOf(std::span<const FilterTerm> formula) const;

  std::map<const Instance*, Filters> gates_;
  mutable std::map<const Instance*, Premises> afterFilter_;
};

}  // namespace convoy::detail
