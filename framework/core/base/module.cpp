/// The parts of the public headers that are not templates.
#include <fmt/format.h>

#include <convoy/claim.hpp>
#include <convoy/detail/event_streams.hpp>
#include <convoy/detail/plugin.hpp>

#include "base/clock.hpp"

namespace convoy {

Module::~Module() = default;

bool Claim::overdue() const { return detail::now() > deadline_; }

namespace detail {

void Plugin::add(ModuleType type) { modules.push_back(std::move(type)); }

void Link::select(const std::vector<std::string>& columns) {
  std::vector<Column> chosen;
  chosen.reserve(columns.size());
  for (const std::string& name : columns) chosen.push_back(schema->columns()[schema->column(name)]);
  selection = std::make_shared<Schema>(schema->name(), std::move(chosen));
  schema = selection.get();
}

Declaration::Declaration(std::string name, std::string description)
    : name(std::move(name)), description(std::move(description)) {}

Declaration::~Declaration() = default;

ParameterSpec::ParameterSpec(Declarations* owner, std::string name, std::string description)
    : Declaration(std::move(name), std::move(description)) {
  owner->convoyParameters.push_back(this);
}

ParameterSpec::~ParameterSpec() = default;

InputSpec::InputSpec(Declarations* owner, std::string name, std::string description,
                     ProductType type, Place place, InputNotes notes, bool list)
    : Declaration(std::move(name), std::move(description)),
      type(type),
      place(place),
      optional(notes.optional),
      list(list) {
  owner->convoyInputs.push_back(this);
}

InputSpec::~InputSpec() = default;

OutputSpec::OutputSpec(Declarations* owner, std::string name, std::string description,
                       ProductType type, Place place)
    : Declaration(std::move(name), std::move(description)),
      type(type),
      place(place),
      index(static_cast<int>(owner->convoyOutputs.size())) {
  owner->convoyOutputs.push_back(this);
}

void refuseSize(std::int64_t size) {
  throw Error(fmt::format("a size of {} is outside 0 to {}", size, mostRows));
}

void refuseUnread(const OutputSpec& output) {
  throw Error(fmt::format("no module reads '{}', so it has no columns to make", output.name));
}

void refuseAbsent(const InputSpec& input) {
  throw Error(
      fmt::format("the event lacks the optional input '{}'; ask event.has first", input.name));
}

WrapperLinks& wrapperLinks() {
  static constinit WrapperLinks links;
  return links;
}

// Of the producer and the answer, whichever arrives second releases the batch.
bool Rendezvous::await(Scope& scope) {
  scope_ = &scope;
  scope.addHold();
  if (arrivals_.fetch_add(1) == 0) return true;
  scope.dropHold();
  return false;
}

void Rendezvous::wake() {
  if (arrivals_.fetch_add(1) == 1) scope_->dropHold();
}

}  // namespace detail

}  // namespace convoy
