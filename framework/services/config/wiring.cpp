#include "config/wiring.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

#include "config/column_matching.hpp"
#include "config/formula.hpp"
#include "config/job_services.hpp"
#include "config/narrowing.hpp"
#include "config/parameters.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

/// Throws unless the input can read the product. Returns the optional columns that it lacks.
std::vector<std::string> checkTypes(const ProductType& wanted, const ProductType& given,
                                    const std::string& product) {
  ColumnMatch match;
  const bool tables = wanted.schema != nullptr && given.schema != nullptr;
  if (tables) match = matchColumns(*wanted.schema, *given.schema);
  const bool fits = wanted.object != nullptr
                        ? given.object != nullptr && *wanted.object == *given.object &&
                              wanted.bytes == given.bytes
                        : given.schema != nullptr && match.mismatches.empty();
  if (fits) return match.absent;
  throw Error(fmt::format("needs {}, but {} is {}{}{}", describeProduct(wanted), product,
                          describeProduct(given), tables ? ", which " : "",
                          fmt::join(match.mismatches, ", and ")));
}

OutputSpec& findOutput(const ConfiguredModule& producer, const std::string& name) {
  std::vector<std::string> names;
  for (OutputSpec* output : producer.module->convoyOutputs) {
    if (name.empty() || output->name == name) return *output;
    names.push_back(output->name);
  }
  if (names.empty()) throw Error(fmt::format("{} makes no products", producer.title()));
  throw Error(
      fmt::format("{} has no product '{}'{}", producer.title(), name, suggestion(name, names)));
}

/// The columns that the input sees of a product, before it selects any.
const Schema* schemaSeenBy(const InputSpec& input, const OutputSpec& output) {
  if (input.type.object != nullptr) return output.type.words;
  return input.type.schema != nullptr ? input.type.schema : &output.type.schema->convoyFlat();
}

void leaveUnconnected(Instance& instance, InputSpec& input) {
  const Schema* schema = input.type.schema != nullptr ? input.type.schema : &plainSchema(0);
  input.links.push_back({static_cast<int>(instance.connections.size()), schema, "", ""});
  instance.connections.push_back({&input, 0, nullptr, nullptr});
}

/// False if the module has a mistake that hides what it would have made.
bool hasKnownProducts(const ConfiguredModule& instance) {
  return instance.module != nullptr && !(instance.broken && instance.module->convoyOutputs.empty());
}

}  // namespace

std::vector<ConfiguredModule*> Wiring::run() {
  if (instances_.contains("source")) visit(instances_.at("source"));
  for (auto& [label, instance] : instances_) visit(instance);
  for (ConfiguredModule* instance : order_ | std::views::reverse) {
    if (instance->module == nullptr) continue;
    const Kind kind = instance->type->kind;
    instance->needed |= kind == Kind::Sink || kind == Kind::Filter || kind == Kind::Source;
    for (ConfiguredModule* earlier : needs_[instance]) earlier->needed |= instance->needed;
  }
  return order_;
}

void Wiring::visit(ConfiguredModule& instance) {
  if (!visited_.insert(&instance).second) return;
  if (instance.module != nullptr) {
    path_.push_back(instance.label);
    onPath_.insert(&instance);
    for (InputSpec* input : instance.module->convoyInputs) {
      if (input->hasKey()) {
        for (const Reference& reference : readInput(instance, *input)) follow(instance, reference);
      } else if (input->findLabels) {
        visitMentioned(instance, *input);
      }
    }
    if (instance.type->kind != Kind::Source) followWhen(instance);
    if (!instance.broken) configure(instance);
    gates_.note(instance);
    if (!instance.broken) checkNegations(instance);
    path_.pop_back();
    onPath_.erase(&instance);
  }
  order_.push_back(&instance);
}

std::vector<Wiring::Reference> Wiring::readInput(ConfiguredModule& instance, InputSpec& input) {
  std::vector<Reference> references;
  try {
    const Value* value = instance.section->find(input.name);
    if (value == nullptr && input.optional) {
      if (!input.list) leaveUnconnected(instance, input);
      return {};
    }
    if (value == nullptr) {
      throw Error(fmt::format("is required: {} (the label of a module that makes {})",
                              input.description, describeProduct(input.type)));
    }
    std::vector<std::string> quoted;
    for (const std::string& text : textsOf(*value, input.list)) {
      const std::size_t dot = text.find('.');
      references.push_back({&input, &findLabel(text.substr(0, dot)),
                            dot != std::string::npos ? text.substr(dot + 1) : ""});
      quoted.push_back(tomlString(text));
    }
    instance.resolved += fmt::format(fmt::runtime(input.list ? "{} = [{}]\n" : "{} = {}\n"),
                                     tomlKey(input.name), fmt::join(quoted, ", "));
  } catch (const Error& error) {
    report(instance, input.name, error.what());
  }
  return references;
}

void Wiring::follow(ConfiguredModule& instance, const Reference& reference) {
  ConfiguredModule& target = *reference.target;
  try {
    refuseCycle(target);
    visit(target);
    if (hasKnownProducts(target)) {
      connect(*instance.module, *reference.input, target.label,
              findOutput(target, reference.product));
    } else {
      instance.broken = true;
    }
  } catch (const Error& error) {
    report(instance, reference.input->name, error.what());
  }
}

// A wrong label or a cycle is left to `findProduct`, whose caller can point at the place.
void Wiring::visitMentioned(ConfiguredModule& instance, const InputSpec& input) {
  for (const std::string& label : input.findLabels()) {
    const auto found = instances_.find(label);
    if (found == instances_.end() || onPath_.contains(&found->second)) continue;
    visit(found->second);
    instance.broken |= !hasKnownProducts(found->second);
  }
}

void Wiring::followWhen(ConfiguredModule& instance) {
  const Value* value = instance.section->find("when");
  if (value == nullptr) return;
  try {
    Formula formula(textsOf(*value, false)[0]);
    instance.resolved += fmt::format("when = {}\n", tomlString(formula.text));
    auto label = formula.labels.begin();
    for (FilterTerm& term : formula.terms) {
      if (term.form == FilterTerm::Form::Filter) term.filter = &visitFilter(*label++);
    }
    if (formula.terms.size() == 1) {
      instance.when = formula.terms[0].filter;
      return;
    }
    if (!instances_.contains(formula.text))
      addImplied(formulaType(), formula.text).formula = formula.terms;
    instance.when = &instances_.at(formula.text);
  } catch (const Error& error) {
    report(instance, "when", error.what());
  }
}

ConfiguredModule& Wiring::visitFilter(const std::string& label) {
  ConfiguredModule& filter = findLabel(label);
  refuseCycle(filter);
  visit(filter);
  if (filter.module != nullptr && filter.type->kind != Kind::Filter)
    throw Error(fmt::format("{} is not a filter", filter.title()));
  return filter;
}

void Wiring::configure(ConfiguredModule& instance) {
  const std::vector<InputSpec*>& inputs = instance.module->convoyInputs;
  const std::size_t declared = inputs.size();
  try {
    if (instance.type->kind == Kind::Sink) gates_.giveAllEventsTo(instance);
    instance.module->configure();
    for (const InputSpec* late : inputs | std::views::drop(declared)) {
      if (!late->hasKey()) continue;
      throw Error(fmt::format(
          "its input '{}' is declared in configure, when all inputs are connected already; declare "
          "it as a member, with {{.optional = true}} if the config may leave it out",
          late->name));
    }
  } catch (const Rejection& rejection) {
    report(instance, rejection.key, rejection.what());
  } catch (...) {
    problems_.add(instance.section->where, fmt::format("{}: {}", instance.title(), currentError()));
    instance.broken = true;
  }
}

void Wiring::checkNegations(ConfiguredModule& instance) {
  try {
    gates_.checkNegations(instance);
  } catch (const Error& error) {
    report(instance, "when", error.what());
  }
}

Premises Wiring::whereMade(const std::string& label) {
  return gates_.whereMade(instances_.at(label));
}

void Wiring::requireInputsWhere(const Module& reader, const Premises& premises,
                                const std::string& what) {
  gates_.requireInputsWhere(instances_.at(Access::label(reader)), premises, what);
}

OutputSpec& Wiring::findProduct(const std::string& label, const std::string& name) {
  const bool isHelper = instances_.contains(label) && instances_.at(label).implied;
  const ConfiguredModule& maker = isHelper ? instances_.at(label) : findLabel(label);
  refuseCycle(maker);
  if (maker.module == nullptr) throw Error(fmt::format("module '{}' has a mistake", label));
  return findOutput(maker, name);
}

void Wiring::connect(const Module& reader, InputSpec& input, const std::string& label,
                     OutputSpec& product) {
  ConfiguredModule& instance = instances_.at(Access::label(reader));
  const std::string name = label + "." + product.name;
  if (instance.type->kind == Kind::Conditions) {
    const ConfiguredModule& maker = instances_.at(label);
    if (maker.type->kind != Kind::Conditions)
      throw Error(fmt::format(
          "conditions can be made only of other conditions, and {} makes a product for each event",
          maker.title()));
    input.optional = false;  // What is loaded must not depend on the event that has asked for it.
  }
  for (const std::string& column : checkTypes(input.type, product.type, name)) {
    instance.warnings.push_back(fmt::format("{}: {} has no column '{}', which is taken as 0",
                                            instance.label, name, column));
  }
  instance.connections.push_back(
      {&input, static_cast<int>(input.links.size()), &product, &instances_.at(label)});
  input.links.push_back({static_cast<int>(instance.connections.size()) - 1,
                         schemaSeenBy(input, product), label, product.name});
  needs_[&instance].push_back(&instances_.at(label));
}

// The helper can take its place in the order now, since all that it may read has been visited.
Module& Wiring::addHelper(const ModuleType& type, const std::string& label) {
  const ConfiguredModule& owner = instances_.at(path_.back());
  ConfiguredModule& helper = addImplied(type, label);
  Access::attach(*helper.module, servicesOf(*owner.module), label);
  helper.when = owner.when;
  helper.section = owner.section;
  return *helper.module;
}

ConfiguredModule& Wiring::addImplied(const ModuleType& type, const std::string& label) {
  ConfiguredModule& instance =
      instances_[label] = {{.label = label, .type = &type, .module = type.make(), .implied = true}};
  visited_.insert(&instance);
  return *order_.emplace_back(&instance);
}

ConfiguredModule& Wiring::findLabel(const std::string& label) {
  if (const auto found = instances_.find(label);
      found != instances_.end() && !found->second.implied)
    return found->second;
  if (!mayExplain()) throw Error(fmt::format("no module is labelled '{}'", label));
  std::vector<std::string> labels;
  for (const auto& [known, instance] : instances_) {
    if (!instance.implied) labels.push_back(known);
  }
  throw Error(fmt::format("no module is labelled '{}'{}", label, suggestion(label, labels)));
}

void Wiring::refuseCycle(const ConfiguredModule& target) const {
  if (!onPath_.contains(&target)) return;
  if (!mayExplain()) throw Error("the modules form a cycle");
  const auto start = std::ranges::find(path_, target.label);
  throw Error(fmt::format("the modules form a cycle: {} needs {}",
                          fmt::join(start, path_.end(), " needs "), *start));
}

void Wiring::report(ConfiguredModule& instance, const std::string& key,
                    const std::string& message) {
  // A key of a table within the section is given as "columns.ht".
  const Value* value = instance.section;
  for (const std::string& part : {key.substr(0, key.find('.')), key.substr(key.find('.') + 1)}) {
    if (const Value* inner = value->find(part)) value = inner;
  }
  problems_.add(value->where, fmt::format("{}.{}: {}", instance.label, key, message));
  instance.broken = true;
}

void takeOver(Instance& instance, std::unique_ptr<Module> successor) {
  const std::vector<InputSpec*>& before = instance.module->convoyInputs;
  std::vector<Instance::Connection> connections;
  for (const auto& [input, link, output, maker] : instance.connections) {
    InputSpec* same = successor->convoyInputs[std::ranges::find(before, input) - before.begin()];
    Link& copy = same->links.emplace_back(input->links[link]);
    if (std::exchange(copy.selection, nullptr) && output != nullptr)
      copy.schema = schemaSeenBy(*same, *output);
    connections.push_back({same, link, output, maker});
  }
  successor->configure();
  instance.connections = std::move(connections);
  instance.module = std::move(successor);
  locateSelections(instance);
}

std::string describeProduct(const ProductType& type) {
  if (type.schema != nullptr) return "table " + type.schema->name();
  return type.object != nullptr ? boost::core::demangle(type.object->name()) : "any table";
}

}  // namespace convoy::detail
