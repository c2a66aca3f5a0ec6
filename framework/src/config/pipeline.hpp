#pragma once

#include <functional>

#include "config/config.hpp"
#include "config/files.hpp"
#include "config/job_options.hpp"
#include "core/access.hpp"
#include "core/registry.hpp"

namespace convoy::detail {

/// A module of the config, constructed, configured and connected.
struct Instance {
  struct Connection {
    InputSpec* input;
    int link;  ///< Which of the input's links.
    const Instance* producer;
    OutputSpec* output;
  };

  std::string label;
  const Value* section = nullptr;
  const ModuleType* type = nullptr;
  std::shared_ptr<Module> module{};
  const Instance* when = nullptr;
  std::vector<Connection> connections{};
  bool broken = false;    ///< Has a mistake, so that checks which rest on it are left out.
  bool needed = false;    ///< By a sink or a filter.
  bool borrowed = false;  ///< Another pipeline has configured it, and calls its hooks.
  std::string resolved{};

  /// "module 'jets' (ClusterJets)"
  std::string title() const;
};

class Pipeline;

/// What a program adds to a config.
struct Extensions {
  /// Module types that are linked into the program.
  std::vector<const Plugin*> plugins{};
  /// Called for each module once it is constructed.
  std::function<void(const std::string& label, Module&)> prepare{};
  /// If false, the sinks run but their files are thrown away.
  bool keepOutputs = true;

  /// For a job over one piece of the input: the pipeline of the whole, whose source and plugins it
  /// uses, and the folder in which its outputs get numbers for names.
  const Pipeline* whole = nullptr;
  std::filesystem::path pieceFolder{};
};

/// A config that has been checked whole. Constructing one has no effect outside the process,
/// except that source files under `plugins` are compiled.
class Pipeline final : private JobServices {
 public:
  /// Throws one `ConfigError` with all the mistakes.
  Pipeline(Config config, Log log, const Extensions& extensions = {});
  ~Pipeline();

  const Config& config() const { return config_; }
  const JobOptions& options() const { return options_; }
  const Registry& registry() const { return registry_; }
  Files& files() { return files_; }
  Source& source() const { return static_cast<Source&>(*order_[0]->module); }
  /// The source first, and each module after those that it depends on.
  const std::vector<Instance*>& modules() const { return order_; }
  /// Says nothing below a warning if the job is quiet.
  void log(Level level, const std::string& message) const;
  /// Of what is allowed, but likely not meant.
  void warnOfDoubts() const;
  const std::string& resolvedConfig() const override { return resolved_; }

 private:
  void warn(const std::string& message) const override { log(Level::Warning, message); }
  const Schema& tableType(const std::string& name) const override { return registry_.table(name); }

  void readOptions();
  void doubtRepeatedFiles(const std::string& key, const Items& files);
  void loadPlugins(const Extensions& extensions);
  void construct(const std::string& label, const Value& section, const Extensions& extensions);
  /// Returns the keys as TOML. `others` are the further keys that the section may have.
  std::string assignAll(const Declarations& declared, const Value& section,
                        const std::string& label, std::vector<std::string> others);

  Config config_;
  Log log_;
  Problems problems_;
  Files files_;  // Outlives the modules, which close their files first.
  JobOptions options_;
  Registry registry_;
  std::map<std::string, Instance> instances_;
  std::vector<Instance*> order_;
  std::string resolved_;
  std::vector<std::string> doubts_;
};

/// Loads what `plugins` lists, compiling source files first. Throws `Error`.
void loadListedPlugin(Registry& registry, const std::filesystem::path& path, const Log& log);

}  // namespace convoy::detail
