/// Plugins that a config lists as source files.
#pragma once

#include <filesystem>

#include "loading/registry.hpp"

namespace convoy::detail {

/// What a plugin is compiled from.
struct PluginRecipe {
  std::vector<std::filesystem::path> sources;
  std::vector<std::string> flags{};
  std::vector<std::filesystem::path> includes{};
  std::vector<std::filesystem::path> libraryFiles{};
  std::vector<std::string> libraryNames{};  ///< As for the linker's -l.
};

bool isSourceFile(const std::filesystem::path& path);

/// Compiles and loads the plugin. It is taken from the user's cache if that holds one for the same
/// recipe and the same contents of the sources, their headers and the library files. The compiler's
/// messages go straight to standard error. Throws `Error` if it fails.
void loadSourcePlugin(Registry& registry, const PluginRecipe& recipe, const Log& log);

/// Loads what `plugins` lists, compiling a source file first. Throws `Error`.
void loadListedPlugin(Registry& registry, const std::filesystem::path& path, const Log& log);

/// What `identityOf` a compiled source file begins with.
inline constexpr std::string_view compiledPrefix = "source-";

/// The same for a library in every release: its file's name or, if it is from a recipe, a
/// digest of the user's files and flags.
std::string identityOf(const std::filesystem::path& library);

}  // namespace convoy::detail
