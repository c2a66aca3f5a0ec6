#pragma once

#include <filesystem>
#include <map>
#include <set>

#include <convoy/detail/plugin.hpp>
#include <convoy/services/cluster.hpp>

#include "loading/log.hpp"

namespace convoy::detail {

/// What a plugin is compiled from.
struct PluginRecipe {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags{};
  std::vector<std::filesystem::path> includes{};
  std::vector<std::filesystem::path> libraryFiles{};
  std::vector<std::string> libraryNames{};  ///< As for the linker's -l.
};

/// The module and device types that a job can use. Libraries are never unloaded: products,
/// exceptions and CUDA's registrations point into them.
class Registry {
 public:
  struct Entry {
    const ModuleType* type;
    std::string origin;   ///< The library's path.
    std::string shownAs;  ///< The same, or the source file that it was compiled from.

    /// Whether the type comes with Convoy.
    bool isConvoys() const;
  };

  /// Loads Convoy's own plugins and those in the folders of `CONVOY_PLUGIN_PATH`. One of Convoy's
  /// that cannot load, for want of CUDA or MPI say, is only noted in `unavailable`.
  void loadDefaults(const Log& log);
  /// Loads a library, or every library in a folder. Throws `Error` if it cannot.
  void load(const std::filesystem::path& path);
  /// The same for a library from the cache, of which messages speak as `source`.
  void loadCompiled(const std::filesystem::path& library, const std::string& source);
  /// Runs a Python file, and adds the types that it defines. Throws `Error` if it cannot.
  void loadScript(const std::filesystem::path& path);
  /// Unless the module type is known, loads the optional plugin that has it, or else the examples.
  /// Throws `Error` if that plugin is not built.
  void loadOptionalFor(const std::string& type);
  void loadExamples();
  /// Adds what is linked into the running program.
  void add(const Plugin& plugin, const std::string& origin) { add(plugin, origin, origin); }

  const std::map<std::string, Entry>& modules() const { return modules_; }
  /// Throws `Error`, with the nearest name, if there is none.
  const Entry& module(const std::string& name) const;
  const DeviceType* device(const std::string& name) const;
  /// Starts MPI. Throws `Error` if there is no plugin for it.
  static std::unique_ptr<Cluster> joinCluster();
  /// A table type that some module reads or makes. Throws `Error` if there is none, or several.
  const Schema& table(const std::string& name) const;
  /// Why plugins of Convoy's own did not load, as a note to a message; empty if all did.
  const std::string& unavailable() const { return unavailable_; }

  /// The plugins that a config has listed, with absolute paths. One that is not compiled stands as
  /// the only source of its recipe.
  std::vector<PluginRecipe> listed;

 private:
  void add(const Plugin& plugin, const std::string& origin, const std::string& shownAs);
  /// Loads each library of a folder of the installation, and notes those that fail.
  void loadOwn(const std::filesystem::path& folder,
               void (Registry::*loadOne)(const std::filesystem::path&));
  void loadLate(const std::filesystem::path& library);

  std::map<std::string, Entry> modules_;
  std::map<std::string, const DeviceType*> devices_;
  std::set<const Plugin*> plugins_;
  std::map<std::filesystem::path, std::shared_ptr<const Plugin>> scripts_;
  std::string unavailable_;
  bool hasExamples_ = false;
};

}  // namespace convoy::detail
