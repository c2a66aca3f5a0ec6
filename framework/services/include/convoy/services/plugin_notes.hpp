#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace convoy {

/// What one of Convoy's plugins says of itself in its plugin.toml. That is known without loading
/// the plugin, and even if it is not built. CMake and the scripts read that file too.
///
/// Its keys are the members below, with `magic` in hexadecimal, and some for the scripts alone:
/// - `needed_for` is a regular expression. `scripts/run` builds the plugin if a config or a flag
///   matches it.
/// - `debian`, `conda` and `wheels` list the packages to install, and `about` describes the wheels.
struct PluginNotes {
  std::string name;   ///< Of its library, and for `scripts/add-plugin`.
  std::string title;  ///< What users call its format or its protocol.
  /// It rests on a large library, may not be built, and is loaded only by a job that uses it.
  bool optional = false;
  std::string magic;  ///< What its files begin with, if anything.
  std::vector<std::string> endings;
  std::string source, writer;        ///< Its module types for those files.
  std::vector<std::string> schemes;  ///< Of the URLs that it reads.

  // These two are for an optional plugin.

  bool isBuilt() const;
  /// Throws an `Error` that says how to get the plugin, if it is not built.
  std::filesystem::path library() const;
};

/// Loads one of Convoy's optional plugins, and returns what a function of it returns. Throws
/// `Error` if the plugin is not built.
const void* callOptionalPlugin(std::string_view name, const char* function);

const std::vector<PluginNotes>& pluginNotes();
/// The plugin whose files begin like this, or null.
const PluginNotes* pluginForContents(std::string_view start);

}  // namespace convoy
