/// Plugins that a config lists as source files.
#pragma once

#include <filesystem>

#include "loading/registry.hpp"

namespace convoy::detail {

bool isSourceFile(const std::filesystem::path& path);

/// Compiles and loads the plugin. It is taken from the user's cache if that holds one for the same
/// recipe and the same contents of the sources, their headers and the library files. The compiler's
/// messages go straight to standard error. Throws `Error` if it fails.
void loadSourcePlugin(Registry& registry, const PluginRecipe& recipe, const Log& log);

/// Loads what `plugins` lists, compiling a source file first. Throws `Error`.
void loadListedPlugin(Registry& registry, const std::filesystem::path& path, const Log& log);

/// The sources, headers and libraries of a recipe, apart from the system's and Convoy's own.
std::vector<std::string> ownFilesOf(const PluginRecipe& recipe);

/// What `identityOf` a compiled source file begins with.
inline constexpr std::string_view compiledPrefix = "source-";

/// The same for a library in every release: its file's name or, if it is from a recipe, a
/// digest of the user's files and flags.
std::string identityOf(const std::filesystem::path& library);

}  // namespace convoy::detail
