#include "loading/registry.hpp"

#include <algorithm>
#include <csignal>
#include <fmt/format.h>
#include <sstream>

#include <convoy/services/plugin_notes.hpp>

#include "job/replay_source.hpp"
#include "loading/installation.hpp"
#include "loading/library.hpp"
#include "loading/library_files.hpp"
#include "loading/script_plugin.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

std::set<fs::path> librariesIn(const fs::path& folder) {
  std::set<fs::path> libraries;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".so") libraries.insert(entry.path());
  }
  return libraries;
}

/// Puts the handlers of signals back as they were. ROOT, for one, installs its own while it loads.
/// It locks, since two threads that each put them back could leave those of the library in place.
class KeptSignals {
 public:
  KeptSignals() {
    for (int signal = 1; signal < count; ++signal) sigaction(signal, nullptr, &actions_.at(signal));
  }
  KeptSignals(const KeptSignals&) = delete;
  KeptSignals& operator=(const KeptSignals&) = delete;
  ~KeptSignals() {
    for (int signal = 1; signal < count; ++signal) sigaction(signal, &actions_.at(signal), nullptr);
  }

 private:
  static constexpr int count = 32;
  std::scoped_lock<std::recursive_mutex> lock_{loadingMutex()};
  std::array<struct sigaction, count> actions_{};
};

}  // namespace

bool Registry::Entry::isConvoys() const {
  return origin.starts_with((installationRoot() / "lib/convoy/").string());
}

void Registry::loadDefaults(const Log& log) {
  add(replaySource(), (installationRoot() / "lib/convoy/").string(), "Convoy itself");
  loadOwn("lib/convoy", &Registry::load);
  const char* variable = std::getenv("CONVOY_PLUGIN_PATH");
  std::istringstream folders(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::exists(folder)) {
      load(folder);
    } else if (!folder.empty()) {
      log(Level::Warning, fmt::format("{}, in CONVOY_PLUGIN_PATH, does not exist", folder));
    }
  }
}

void Registry::load(const fs::path& path) {
  for (const fs::path& library : fs::is_directory(path) ? librariesIn(path) : std::set{path}) {
    add(Library(library).plugin(), library.string());
    if (!Entry{nullptr, library, ""}.isConvoys()) requireUnchangedSinceLoading(library);
  }
}

void Registry::loadCompiled(const fs::path& library, const std::string& source) {
  add(Library(library, source).plugin(), library, source);
  requireUnchangedSinceLoading(library);
}

void Registry::loadScript(const fs::path& path) {
  if (!fs::is_regular_file(path)) throw Error(fmt::format("{} does not exist", path.string()));
  std::shared_ptr<const Plugin>& plugin = scripts_[fs::canonical(path)];
  if (plugin == nullptr) plugin = runScript(path);
  add(*plugin, identityOfScript(path), path);
}

void Registry::loadOptionalFor(const std::string& type) {
  for (const PluginNotes& plugin : pluginNotes()) {
    const bool hasType = !type.empty() && (type == plugin.source || type == plugin.writer);
    if (plugin.optional && hasType && !modules_.contains(type)) loadLate(plugin.library());
  }
  if (!type.empty() && !modules_.contains(type)) loadExamples();
}

void Registry::loadExamples() {
  if (!std::exchange(hasExamples_, true)) loadOwn("lib/convoy/examples", &Registry::loadLate);
}

void Registry::loadOwn(const fs::path& folder, void (Registry::*loadOne)(const fs::path&)) {
  if (!fs::is_directory(installationRoot() / folder)) return;
  for (const fs::path& library : librariesIn(installationRoot() / folder)) {
    try {
      (this->*loadOne)(library);
    } catch (const Error& error) {
      unavailable_ += fmt::format(" ({})", error.what());
    }
  }
}

// A user's own module of the same name stays as it is.
void Registry::loadLate(const fs::path& library) {
  const KeptSignals kept;
  for (const ModuleType& own : Library(library).plugin().modules)
    modules_.emplace(own.name, Entry{&own, library, library});
}

void Registry::add(const Plugin& plugin, const std::string& origin, const std::string& shownAs) {
  if (!plugins_.insert(&plugin).second) return;
  for (const ModuleType& type : plugin.modules) {
    // A user's type hides one of Convoy's, or every new type would break some plugin.
    Entry& entry = modules_[type.name];
    if (entry.type != nullptr && !entry.isConvoys()) {
      throw Error(fmt::format("two module types are named {}, in {} and in {}; rename one",
                              type.name, entry.shownAs, shownAs));
    }
    entry = {&type, origin, shownAs};
  }
  for (const DeviceType& type : plugin.devices) devices_[type.name] = &type;
}

const Registry::Entry& Registry::module(const std::string& name) const {
  if (const auto found = modules_.find(name); found != modules_.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(modules_.size());
  for (const auto& [known, entry] : modules_) names.push_back(known);
  for (const PluginNotes& plugin : pluginNotes()) {
    if (plugin.optional && !plugin.source.empty())
      names.insert(names.end(), {plugin.source, plugin.writer});
  }
  throw Error(
      fmt::format("unknown module type '{}'{}{}", name, suggestion(name, names), unavailable_));
}

const DeviceType* Registry::device(const std::string& name) const {
  const auto found = devices_.find(name);
  return found != devices_.end() ? found->second : nullptr;
}

std::unique_ptr<Cluster> Registry::joinCluster() {
  if (const fs::path library = installationRoot() / "lib/convoy/optional/mpi.so";
      fs::exists(library))
    return (*static_cast<const ClusterJoiner*>(Library(library).call("convoyClusterJoiner")))();
  throw Error(
      "this Convoy has no MPI plugin; install Open MPI's development files and build again");
}

const Schema& Registry::table(const std::string& name) const {
  std::set<std::string> names;
  const Schema* match = nullptr;
  // A user's table type hides one of Convoy's, as their module types do.
  bool isConvoys = false;
  const auto consider = [&](const Schema* schema, const Entry& entry) {
    if (schema == nullptr) return;
    names.insert(schema->name());
    if (schema->name() != name || (match != nullptr && entry.isConvoys() && !isConvoys)) return;
    if (match != nullptr && *match != *schema && isConvoys == entry.isConvoys()) {
      throw Error(fmt::format(
          "the loaded plugins have two different table types named {}; rename one", name));
    }
    match = schema;
    isConvoys = entry.isConvoys();
  };
  for (const auto& [typeName, entry] : modules_) {
    std::unique_ptr<Module> module;
    try {
      module = entry.type->make();
    } catch (...) {
      continue;  // Reported if a config uses this type.
    }
    for (const InputSpec* input : module->convoyInputs) consider(input->type.schema, entry);
    for (const OutputSpec* output : module->convoyOutputs) consider(output->type.schema, entry);
  }
  if (match == nullptr && !hasExamples_) {
    Registry all = *this;
    all.loadExamples();
    return all.table(name);
  }
  if (match == nullptr) {
    throw Error(fmt::format("no loaded module uses a table type '{}'{}", name,
                            suggestion(name, {names.begin(), names.end()})));
  }
  return match->convoyFlat();
}

}  // namespace convoy::detail

const void* convoy::callOptionalPlugin(std::string_view name, const char* function) {
  using namespace detail;
  const KeptSignals kept;
  const auto plugin = std::ranges::find(pluginNotes(), name, &PluginNotes::name);
  if (plugin == pluginNotes().end())
    throw Error(fmt::format("this installation lacks lib/convoy/notes/{}.toml", name));
  return Library(plugin->library()).call(function);
}
