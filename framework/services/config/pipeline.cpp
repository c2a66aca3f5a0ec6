#include "config/pipeline.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "config/narrowing.hpp"
#include "config/parameters.hpp"
#include "config/plugin_list.hpp"
#include "config/wiring.hpp"
#include "coverage/digest.hpp"
#include "loading/source_plugin.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

constexpr std::size_t maxModules = 10'000;

bool checkIsTable(const Value& parent, const Value& value, Problems& problems) {
  if (value.type == Value::Type::Table) return true;
  problems.add(value.where,
               fmt::format("'{}' must be a table, written [{}]", value.key,
                           parent.key.empty() ? value.key : parent.key + "." + value.key));
  return false;
}

/// The table under `key`; an empty one if it is missing, or is no table.
const Value& tableAt(const Value& parent, const char* key, Problems& problems) {
  static const Value none;
  const Value* value = parent.find(key);
  return value != nullptr && checkIsTable(parent, *value, problems) ? *value : none;
}

void refuseUnknownKeys(const Value& section, const std::vector<std::string>& known,
                       const std::string& prefix, Problems& problems) {
  for (const Value& value : section.children) {
    if (std::ranges::find(known, value.key) != known.end()) continue;
    const char* hint = nullptr;
    if (value.key == "plugins") hint = "; it belongs under [job], or above the first table";
    if (value.key == "include") hint = "; it belongs in a file, above the first table";
    problems.add(value.where, fmt::format("{}unknown key '{}'{}", prefix, value.key,
                                          hint != nullptr ? hint : suggestion(value.key, known)));
  }
}

/// Throws unless the members of a module fit its kind and can be told apart.
void checkDeclarations(const ModuleType& type, const Module& module) {
  std::set<std::string> keys{"type", "when"};
  const auto claim = [&](const Declaration& member) {
    if (!keys.insert(member.name).second)
      throw Error(fmt::format("its key '{}' is taken", member.name));
  };
  for (const ParameterSpec* parameter : module.convoyParameters) claim(*parameter);
  const auto checkPlace = [&](const auto& port) {
    if (port.place == Place::Device && type.side != Side::Device) {
      throw Error(fmt::format(
          "'{}' is on the device, which only a produce or an accept that takes a context can "
          "reach{}",
          port.name,
          type.side == Side::Either ? "; with both forms, declare Input and Output" : ""));
    }
  };
  for (const InputSpec* input : module.convoyInputs) {
    if (input->hasKey()) claim(*input);
    checkPlace(*input);
    if (input->place == Place::Device && input->type.schema == nullptr &&
        input->type.object == nullptr && type.calling != Calling::WholeBatch)
      throw Error("only a BatchProducer can read any table on the device");
    if (type.kind == Kind::Source) throw Error("a source cannot have inputs");
  }
  std::set<std::string> products;
  for (const OutputSpec* output : module.convoyOutputs) {
    checkPlace(*output);
    if (type.kind == Kind::Sink || type.kind == Kind::Filter)
      throw Error("sinks and filters cannot have outputs");
    if (!products.insert(output->name).second)
      throw Error(fmt::format("two of its outputs are named '{}'", output->name));
  }
}

}  // namespace

Pipeline::Pipeline(Config config, Log log, Extensions extensions)
    : config_(std::move(config)), log_(std::move(log)), extensions_(std::move(extensions)) {
  const Value& root = config_.root();
  refuseUnknownKeys(root, {"job", "source", "modules", "plugins"}, "", problems_);
  if (!root.where.file.empty() && std::filesystem::is_regular_file(root.where.file)) {
    files_.addInput(root.where.file, {}, false);
  }
  for (const std::filesystem::path& file : config_.includedFiles())
    files_.addInput(file, {}, false);
  if (!extensions_.keepOutputs) files_.keepNothing();
  readOptions();
  files_.endJobOutputs();
  loadPlugins();

  if (root.find("source") == nullptr) {
    problems_.add(root.where, "there is no [source] table to say where events come from");
  } else if (const Value& source = tableAt(root, "source", problems_); !source.key.empty()) {
    construct("source", source);
  }
  const Value& modules = tableAt(root, "modules", problems_);
  if (modules.children.size() > maxModules) {
    throw ConfigError(
        fmt::format("{}: more than {} modules, which is the limit", root.where.file, maxModules));
  }
  for (const Value& section : modules.children) {
    if (section.key == "source" || tomlKey(section.key) != section.key) {
      problems_.add(
          section.where,
          fmt::format("'{}' cannot be a label: use letters, digits, '_' and '-', and not 'source'",
                      section.key));
    } else if (checkIsTable(modules, section, problems_)) {
      construct(section.key, section);
    }
  }
  Wiring wiring(instances_, problems_);
  wiring_ = &wiring;
  order_ = wiring.run();
  wiring_ = nullptr;
  files_.checkOutputsAreNoInputs(problems_);
  problems_.throwIfAny();
  leaveOutUnusedColumns(instances(true), narrowedSchemas_);
  for (ConfiguredModule* instance : order_) {
    resolved_ += instance->resolved;
    instance->seed = Random(*options_.seed).fork(Digest().add(instance->label).value())();
  }
}

Pipeline::~Pipeline() = default;

std::vector<const Instance*> Pipeline::instances(bool neededOnly) const {
  std::vector<const Instance*> chosen;
  for (const ConfiguredModule* instance : order_) {
    if (instance->needed || !neededOnly) chosen.push_back(instance);
  }
  return chosen;
}

WorkerPool& Pipeline::workers() const {
  if (workers_ == nullptr) throw Error("the job has workers only from beginJob on");
  return *workers_;
}

Wiring& Pipeline::wiring() const {
  if (wiring_ == nullptr) throw Error("inputs can be connected only while the config is checked");
  return *wiring_;
}

// A library that draws and has no module of its own may be called by any of the user's.
bool Pipeline::drawsRandom() const {
  if (facts_.drawsRandom) return true;
  std::set<const bool*> helpers = flagsOfLibrariesThatDraw();
  for (const auto& [name, known] : registry_.modules()) helpers.erase(known.type->mayDrawRandom);
  return std::ranges::any_of(order_, [&](const ConfiguredModule* instance) {
    if (!instance->needed || instance->implied) return false;
    return *instance->type->mayDrawRandom ||
           (!helpers.empty() && !registry_.module(instance->type->name).isConvoys());
  });
}

void Pipeline::log(Level level, const std::string& message) const {
  if (level != Level::Info || !*options_.quiet) log_(level, message);
}

void Pipeline::warn(const std::string& message) const {
  constexpr std::size_t mostKept = 1000;
  {
    const std::scoped_lock lock(warningsMutex_);
    if (const auto known = warnings_.find(message);
        known != warnings_.end() && known->second != piece_)
      return;
    if (warnings_.size() < mostKept) warnings_.emplace(message, piece_);
  }
  log(Level::Warning, message);
}

void Pipeline::giveConfigWarnings() const {
  for (const ConfiguredModule* instance : order_) {
    for (const std::string& warning : instance->warnings) warn(warning);
    if (!instance->needed) warn(instance->title() + " does not run: no sink or filter needs it");
  }
}

void Pipeline::noteInputFiles(const std::string& label, const std::string& key,
                              const Items& files) {
  instances_.at(label).inputFiles.emplace_back(key, files);
  facts_.hasSeveralFiles |= label == "source" && files.size() > 1;
  std::set<std::filesystem::path> seen;
  for (const Item& file : files) {
    const bool isRemote = !file.second.empty();
    if (facts_.force || (!isRemote && !std::filesystem::is_regular_file(file.text)) ||
        seen.insert(isRemote ? file.second : std::filesystem::canonical(file.text).string()).second)
      continue;
    throw Error(fmt::format(
        "has {} more than once, so it would be counted twice; if that is meant, use --force",
        file.text));
  }
}

void Pipeline::readOptions() {
  // `assignAll` goes in the order of declaration, in which the outputs come last.
  const std::string keys =
      assignAll(options_, tableAt(config_.root(), "job", problems_), "job", {});
  resolved_ = "[job]\n" + keys;
  facts_.force = *options_.force;
  facts_.uniqueNumbers = *options_.uniqueNumbers;
  facts_.inPieces = options_.inPieces() || extensions_.inPieces;
}

void Pipeline::loadPlugins() {
  const Log toUser = [this](Level level, const std::string& message) { log(level, message); };
  try {
    registry_.loadDefaults(toUser);
    for (const Plugin* plugin : extensions_.plugins) registry_.add(*plugin, "the running program");
    for (const std::string& path : config_.addedPlugins())
      loadListedPlugin(registry_, path, toUser);
  } catch (const Error& error) {
    throw ConfigError(error.what());
  }
  const std::size_t before = problems_.count();
  const Value* job = config_.root().find("job");
  for (const Value* listed :
       {config_.root().find("plugins"), job != nullptr ? job->find("plugins") : nullptr}) {
    if (listed != nullptr) loadPluginList(*listed, registry_, problems_, toUser);
  }
  // Without its plugins, every later message would be about an unknown type.
  if (problems_.count() > before) problems_.throwIfAny();
}

std::unique_ptr<Module> Pipeline::makeModule(const ModuleType& type, const std::string& label) {
  auto module = type.make();
  Access::attach(*module, *this, label);
  if (extensions_.prepare) extensions_.prepare(label, *module);
  checkDeclarations(type, *module);
  return module;
}

// The order is that of construction, by which the outputs of a piece are numbered.
void Pipeline::renewSinks(Files& files) {
  {
    const std::scoped_lock lock(warningsMutex_);
    ++piece_;
  }
  files.setOutputFolder(*options_.outputDir);
  for (const Value& section : tableAt(config_.root(), "modules", problems_).children) {
    ConfiguredModule& instance = instances_.at(section.key);
    if (instance.type->kind != Kind::Sink) continue;
    std::unique_ptr<Module> sink = makeModule(*instance.type, instance.label);
    for (ParameterSpec* parameter : sink->convoyParameters)
      assignParameter(*parameter, section.find(parameter->name), files, instance.label);
    takeOver(instance, std::move(sink));
  }
}

void Pipeline::construct(const std::string& label, const Value& section) {
  ConfiguredModule& instance = instances_[label] = {{label}, &section, true};
  const Value* typeName = section.find("type");
  if (typeName == nullptr) {
    problems_.add(section.where,
                  fmt::format("{}: 'type' is missing; 'convoy list' shows the types", label));
    return;
  }
  try {
    const std::string name = textsOf(*typeName, false)[0];
    registry_.loadOptionalFor(name);
    const ModuleType* type = registry_.module(name).type;
    if ((type->kind == Kind::Source) != (label == "source")) {
      throw Error(fmt::format(
          fmt::runtime(label == "source" ? "{} is not a source"
                                         : "{} is a source, and belongs under [source]"),
          type->name));
    }
    instance.type = type;
    files_.setOwnerType(label, *type);
    instance.module = makeModule(*type, label);
  } catch (...) {
    problems_.add(typeName->where, instance.type != nullptr
                                       ? fmt::format("{} cannot be constructed: {}",
                                                     instance.title(), currentError())
                                       : fmt::format("{}.type: {}", label, currentError()));
    return;
  }

  std::vector<std::string> others{"type"};
  if (label != "source") others.emplace_back("when");
  for (const InputSpec* input : instance.module->convoyInputs) {
    if (input->hasKey()) others.push_back(input->name);
  }
  const std::size_t before = problems_.count();
  instance.resolved =
      fmt::format("\n[{}{}]\ntype = \"{}\"\n{}", label == "source" ? "" : "modules.", label,
                  instance.type->name, assignAll(*instance.module, section, label, others));
  instance.broken = problems_.count() > before;
}

std::string Pipeline::assignAll(const Declarations& declared, const Value& section,
                                const std::string& label, std::vector<std::string> others) {
  std::string resolved;
  for (ParameterSpec* parameter : declared.convoyParameters) {
    others.push_back(parameter->name);
    const Value* value = section.find(parameter->name);
    try {
      const Items items = assignParameter(*parameter, value, files_, label);
      if (parameter->kind == ValueKind::InputFile) noteInputFiles(label, parameter->name, items);
      const std::string text = formatItems(*parameter, items);
      if (!text.empty()) resolved += fmt::format("{} = {}\n", tomlKey(parameter->name), text);
      if (parameter == &options_.outputDir) files_.setOutputFolder(*options_.outputDir);
    } catch (const std::exception& error) {
      problems_.add(value != nullptr ? value->where : section.where,
                    fmt::format("{}.{}: {}", label, parameter->name, error.what()));
    }
  }
  refuseUnknownKeys(section, others, label + ": ", problems_);
  return resolved;
}

}  // namespace convoy::detail
