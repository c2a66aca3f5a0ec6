/// Plugins that a config lists as source files.
#pragma once

#include <filesystem>

#include "loading/registry.hpp"

namespace convoy::detail {

bool isSourceFile(const std::filesystem::path& path);

/// Returns the library for `source`, from the user's cache if that holds one for the same command
/// and the same contents of the file and of its headers. The compiler's messages go straight to
/// standard error. Throws `Error` if it fails.
std::filesystem::path compilePlugin(const std::filesystem::path& source, const Log& log);

/// Loads what `plugins` lists, compiling a source file first. Throws `Error`.
void loadListedPlugin(Registry& registry, const std::filesystem::path& path, const Log& log);

/// What `identityOf` a compiled source file begins with.
inline constexpr std::string_view compiledPrefix = "source-";

/// The same for a library in every release: its file's name or, if it is from `compilePlugin`, a
/// digest of the user's files.
std::string identityOf(const std::filesystem::path& library);

}  // namespace convoy::detail
