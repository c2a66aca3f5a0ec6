#pragma once

#include <map>

#include "config/config.hpp"
#include "loading/registry.hpp"

namespace convoy::detail {

struct CommandLine {
  /// Throws `ConfigError` for a mistake.
  CommandLine(int argc, const char* const* argv);

  /// Applies the inputs, the flags and each `--set` to the config that the first argument names.
  void applyTo(Config& config) const;
  /// The value of a flag that is not a key of `[job]`; empty for a switch that is given.
  std::optional<std::string> flag(const std::string& name) const;
  /// Throws `ConfigError` if a flag was given that is not listed. "job" stands for all job flags.
  void allowOnly(const std::vector<std::string>& allowed) const;
  /// For a command without a config: loads the usual plugins, and those of `--plugins`.
  void loadPlugins(Registry& registry, const Log& log) const;
  /// The command as typed, without the flags that pick events, and such that it touches no output.
  std::string forReplay() const;

  static std::string help();

  std::string command;
  std::vector<std::string> arguments;
  /// In the order given, so that the last one counts.
  std::vector<std::pair<std::string, std::string>> flags;

 private:
  std::string program_;
};

}  // namespace convoy::detail
