/// How the members of a module note themselves down, for the config to find.
#include <convoy/detail/plugin.hpp>

namespace convoy::detail {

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

}  // namespace convoy::detail
