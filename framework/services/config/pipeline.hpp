#pragma once

#include <functional>
#include <mutex>

#include "config/config.hpp"
#include "config/files.hpp"
#include "config/job_options.hpp"
#include "config/job_services.hpp"
#include "loading/registry.hpp"
#include "plan/plan.hpp"

namespace convoy::detail {

/// An `Instance` with what checking its config has found.
struct ConfiguredModule : Instance {
  const Value* section = nullptr;
  bool broken = false;     ///< Has a mistake, so that checks which rest on it are left out.
  bool needed = false;     ///< By a sink or a filter.
  std::string resolved{};  ///< Its keys as TOML, with the defaults.
  std::vector<std::string> warnings{};  ///< What is allowed, but likely not meant.
  std::vector<std::pair<std::string, Items>> inputFiles{};  ///< With the key that names them.
};

/// What a program adds to a config.
struct Extensions {
  /// Module types that are linked into the program.
  std::vector<const Plugin*> plugins{};
  /// Called for each module once it is constructed.
  std::function<void(const std::string& label, Module&)> prepare{};
  /// If false, the sinks run but their files are thrown away.
  bool keepOutputs = true;
  bool inPieces = false;  ///< Even if no key of the job says so.
};

/// A config that has been checked whole. Constructing one has no effect outside the process,
/// except that source files under `plugins` are compiled.
class Pipeline final : private JobServices {
 public:
  /// Throws one `ConfigError` with all the mistakes.
  Pipeline(Config config, Log log, Extensions extensions = {});
  ~Pipeline();

  const Config& config() const { return config_; }
  const JobOptions& options() const { return options_; }
  const Registry& registry() const { return registry_; }
  Files& files() { return files_; }
  Source& source() const { return static_cast<Source&>(*order_[0]->module); }
  /// The source first, and each module after those that it depends on.
  const std::vector<ConfiguredModule*>& modules() const { return order_; }
  /// The same as the core knows them, if `neededOnly` without those that do not run.
  std::vector<const Instance*> instances(bool neededOnly) const;
  void setWorkers(WorkerPool& workers) { workers_ = &workers; }
  InputFacts& inputFacts() override { return facts_; }
  /// Replaces each sink by a new one with the same keys and connections, whose outputs are in
  /// `files`.
  void renewSinks(Files& files);
  /// Says nothing below a warning if the job is quiet.
  void log(Level level, const std::string& message) const;
  /// Leaves out what was said for an earlier piece, whose sinks could not know of this one.
  void warn(const std::string& message) const override;
  /// Of what is allowed, but likely not meant.
  void giveConfigWarnings() const;
  const std::string& resolvedConfig() const override { return resolved_; }
  bool drawsRandom() const override;

 private:
  const Schema& tableType(const std::string& name) const override { return registry_.table(name); }
  WorkerPool& workers() const override;
  Wiring& wiring() const override;

  void readOptions();
  void noteInputFiles(const std::string& label, const std::string& key, const Items& files);
  void loadPlugins();
  std::unique_ptr<Module> makeModule(const ModuleType& type, const std::string& label);
  void construct(const std::string& label, const Value& section);
  /// Returns the keys as TOML. `others` are the further keys that the section may have.
  std::string assignAll(const Declarations& declared, const Value& section,
                        const std::string& label, std::vector<std::string> others);

  Config config_;
  Log log_;
  Extensions extensions_;
  WorkerPool* workers_ = nullptr;
  Wiring* wiring_ = nullptr;
  InputFacts facts_;
  Problems problems_;
  Files files_;  // Outlives the modules, which close their files first.
  JobOptions options_;
  Registry registry_;
  std::deque<Schema> narrowedSchemas_;
  std::map<std::string, ConfiguredModule> instances_;
  std::vector<ConfiguredModule*> order_;
  std::string resolved_;
  mutable std::mutex warningsMutex_;
  mutable std::map<std::string, int> warnings_;  ///< Each with the piece that first gave it.
  int piece_ = 0;
};

}  // namespace convoy::detail
