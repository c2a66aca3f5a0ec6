#include "config/wiring.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

#include "base/text.hpp"
#include "config/column_matching.hpp"
#include "config/parameters.hpp"

namespace convoy::detail {

namespace {

/// A mention of another module: under an input, or under `when` if `input` is null.
struct Reference {
  InputSpec* input;
  const Value* value;
  ConfiguredModule* target;
  std::string product;  ///< Empty for the first.
};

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

class Wiring {
 public:
  Wiring(std::map<std::string, ConfiguredModule>& instances, Problems& problems)
      : instances_(instances), problems_(problems) {}

  std::vector<ConfiguredModule*> run() {
    if (instances_.contains("source")) visit(instances_.at("source"));
    for (auto& [label, instance] : instances_) visit(instance);
    for (ConfiguredModule* instance : order_ | std::views::reverse) {
      if (instance->module == nullptr) continue;
      const Kind kind = instance->type->kind;
      instance->needed |= kind == Kind::Sink || kind == Kind::Filter || kind == Kind::Source;
      for (const Reference& reference : references_[instance])
        reference.target->needed |= instance->needed;
    }
    return order_;
  }

 private:
  void report(ConfiguredModule& instance, const Value* value, const std::string& key,
              const std::string& message) {
    problems_.add(value != nullptr ? value->where : instance.section->where,
                  fmt::format("{}.{}: {}", instance.label, key, message));
    instance.broken = true;
  }

  void readReferences(ConfiguredModule& instance, InputSpec* input) {
    const std::string key = input != nullptr ? input->name : "when";
    const Value* value = instance.section->find(key);
    if (value == nullptr) {
      if (input != nullptr) {
        report(instance, value, key,
               fmt::format("is required: {} (the label of a module that makes {})",
                           input->description, describeProduct(input->type)));
      }
      return;
    }
    try {
      const bool list = input != nullptr && input->list;
      std::vector<std::string> quoted;
      for (const std::string& text : textsOf(*value, list)) {
        const std::size_t dot = input != nullptr ? text.find('.') : std::string::npos;
        references_[&instance].push_back({input, value, &findLabel(text.substr(0, dot)),
                                          dot != std::string::npos ? text.substr(dot + 1) : ""});
        quoted.push_back(tomlString(text));
      }
      instance.resolved += fmt::format(fmt::runtime(list ? "{} = [{}]\n" : "{} = {}\n"),
                                       tomlKey(key), fmt::join(quoted, ", "));
    } catch (const Error& error) {
      report(instance, value, key, error.what());
    }
  }

  /// An explanation looks at all modules, so only the first mistakes get one.
  bool mayExplain() const { return problems_.count() < 50; }

  ConfiguredModule& findLabel(const std::string& label) {
    if (const auto found = instances_.find(label); found != instances_.end()) return found->second;
    if (!mayExplain()) throw Error(fmt::format("no module is labelled '{}'", label));
    const auto labels =
        instances_ | std::views::transform([](const auto& entry) { return entry.first; });
    throw Error(fmt::format("no module is labelled '{}'{}", label,
                            suggestion(label, {labels.begin(), labels.end()})));
  }

  void visit(ConfiguredModule& instance) {
    if (!visited_.insert(&instance).second) return;
    if (instance.module != nullptr) {
      for (InputSpec* input : instance.module->convoyInputs) readReferences(instance, input);
      if (instance.type->kind != Kind::Source) readReferences(instance, nullptr);
      path_.push_back(instance.label);
      onPath_.insert(&instance);
      for (const Reference& reference : references_[&instance]) follow(instance, reference);
      path_.pop_back();
      onPath_.erase(&instance);
      if (!instance.broken) configure(instance);
    }
    order_.push_back(&instance);
  }

  void follow(ConfiguredModule& instance, const Reference& reference) {
    try {
      if (onPath_.contains(reference.target)) {
        if (!mayExplain()) throw Error("the modules form a cycle");
        const auto start = std::ranges::find(path_, reference.target->label);
        throw Error(fmt::format("the modules form a cycle: {} needs {}",
                                fmt::join(start, path_.end(), " needs "), *start));
      }
      visit(*reference.target);
      connect(instance, reference);
    } catch (const Error& error) {
      report(instance, reference.value, reference.input != nullptr ? reference.input->name : "when",
             error.what());
    }
  }

  static void connect(ConfiguredModule& instance, const Reference& reference) {
    const ConfiguredModule& target = *reference.target;
    const bool known = target.module != nullptr;
    if (known && reference.input == nullptr) {
      if (target.type->kind != Kind::Filter)
        throw Error(fmt::format("{} is not a filter", target.title()));
      instance.when = &target;
    } else if (!known || (target.broken && target.module->convoyOutputs.empty())) {
      instance.broken = true;  // What it would have made is unknown.
    } else {
      OutputSpec& output = findOutput(target, reference.product);
      const std::string product = target.label + "." + output.name;
      for (const std::string& column : checkTypes(reference.input->type, output.type, product)) {
        instance.doubts.push_back(fmt::format("{}: {} has no column '{}', which is taken as 0",
                                              instance.label, product, column));
      }
      auto& links = reference.input->links;
      instance.connections.push_back({reference.input, static_cast<int>(links.size()), &output});
      links.push_back({.schema = output.type.schema, .module = target.label, .name = output.name});
    }
  }

  void configure(ConfiguredModule& instance) {
    try {
      instance.module->configure();
    } catch (const Rejection& rejection) {
      report(instance, instance.section->find(rejection.key), rejection.key, rejection.what());
    } catch (...) {
      problems_.add(instance.section->where,
                    fmt::format("{}: {}", instance.title(), currentError()));
      instance.broken = true;
    }
  }

  std::map<std::string, ConfiguredModule>& instances_;
  Problems& problems_;
  std::map<const ConfiguredModule*, std::vector<Reference>> references_;
  std::set<const ConfiguredModule*> visited_, onPath_;
  std::vector<std::string> path_;
  std::vector<ConfiguredModule*> order_;
};

}  // namespace

std::vector<ConfiguredModule*> wire(std::map<std::string, ConfiguredModule>& instances,
                                    Problems& problems) {
  return Wiring(instances, problems).run();
}

void takeOver(Instance& instance, std::unique_ptr<Module> successor) {
  const std::vector<InputSpec*>& before = instance.module->convoyInputs;
  std::vector<Instance::Connection> connections;
  for (const auto& [input, link, output] : instance.connections) {
    InputSpec* same = successor->convoyInputs[std::ranges::find(before, input) - before.begin()];
    Link& copy = same->links.emplace_back(input->links[link]);
    if (std::exchange(copy.selection, nullptr)) copy.schema = output->type.schema;
    connections.push_back({same, link, output});
  }
  successor->configure();
  // The plan has found where the columns lie that the first module selected.
  for (std::size_t index = 0; index < connections.size(); ++index) {
    const auto& [input, link, output] = connections[index];
    if (const auto& selection = input->links[link].selection)
      selection->convoyTakeOffsets(*instance.connections[index].input->links[link].selection);
  }
  instance.connections = std::move(connections);
  instance.module = std::move(successor);
}

std::string describeProduct(const ProductType& type) {
  if (type.schema != nullptr) return "table " + type.schema->name();
  return type.object != nullptr ? demangle(type.object->name()) : "any table";
}

}  // namespace convoy::detail
