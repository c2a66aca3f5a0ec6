#include "loading/source_plugin.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <random>

#include <convoy/error.hpp>

#include "base/digest.hpp"
#include "loading/compiler.hpp"
#include "loading/environment.hpp"
#include "loading/installation.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

using Paths = std::vector<std::string>;

bool changedSince(fs::file_time_type start, const Paths& paths) {
  return std::ranges::any_of(paths, [&](const std::string& path) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(path, missing);
    return time > start && time <= fs::file_time_type::clock::now();
  });
}

/// Named after the user's own files and flags, and then after all files, Convoy's headers included.
std::string libraryName(const PluginRecipe& recipe, const Paths& used) {
  const std::string headers = installationRoot() / "include" / "";
  Digest own, all;
  for (const std::string& flag : recipe.flags) own.add(flag);
  for (const std::string& path : used) {
    const std::string contents = contentsOfFile(path);
    all.add(path).add(contents);
    if (!path.starts_with(headers)) own.add(contents);
  }
  return fmt::format("{}{}.{}.so", compiledPrefix, own.hex(), all.hex());
}

PluginRecipe withAbsolutePaths(PluginRecipe recipe) {
  for (auto* paths : {&recipe.sources, &recipe.includes, &recipe.libraryFiles}) {
    for (fs::path& path : *paths) {
      if (paths == &recipe.includes ? !fs::is_directory(path) : !fs::is_regular_file(path))
        throw Error(fmt::format("{} does not exist", path.string()));
      path = fs::canonical(path);
    }
  }
  return recipe;
}

fs::path compileOrReuse(const PluginRecipe& recipe, const std::string& name, const Log& log) {
  const Compiler compiler(recipe);
  Digest digest;
  digest.add(version());
  for (const std::string& word : compiler.settings()) digest.add(word);
  const fs::path folder = cacheFolder() / digest.hex();

  // A source can come to include other headers only by a change to one that it included before.
  Paths used;
  std::ifstream list(folder / "used");
  for (std::string path; std::getline(list, path);) used.push_back(path);
  if (fs::path cached = folder / libraryName(recipe, used); fs::exists(cached)) return cached;

  log(Level::Info, "compiling " + name);
  const fs::path draft = folder / fmt::format("draft{:08x}", std::random_device()());
  if (std::error_code error; !fs::create_directories(draft, error)) {
    throw Error(fmt::format("cannot make {}: {}; XDG_CACHE_HOME names another place for it",
                            folder.string(), error.message()));
  }
  fs::path library;
  try {
    // A file that is saved meanwhile may not be the one that was compiled.
    for (bool stale = true; stale;) {
      const auto start = fs::file_time_type::clock::now();
      used = compiler.build(draft / "plugin");
      library = folder / libraryName(recipe, used);
      stale = changedSince(start, used);
    }
  } catch (const Error&) {
    fs::remove_all(draft);
    throw;
  }
  std::ofstream(draft / "used") << fmt::format("{}\n", fmt::join(used, "\n"));
  fs::rename(draft / "plugin", library);
  fs::rename(draft / "used", folder / "used");
  fs::remove_all(draft);
  return library;
}

}  // namespace

bool isSourceFile(const fs::path& path) {
  return path.extension() == ".cu" || path.extension() == ".cpp";
}

void loadSourcePlugin(Registry& registry, const PluginRecipe& recipe, const Log& log) {
  const PluginRecipe absolute = withAbsolutePaths(recipe);
  const std::string name = recipe.sources[0];
  const fs::path library = compileOrReuse(absolute, name, log);
  // The loader would not look for a shared library in its folder, but takes one that is loaded.
  for (const fs::path& file : absolute.libraryFiles) dlopen(file.c_str(), RTLD_LAZY);
  registry.loadCompiled(library, name);
}

void loadListedPlugin(Registry& registry, const fs::path& path, const Log& log) {
  if (isSourceFile(path)) {
    loadSourcePlugin(registry, {{path}}, log);
  } else if (path.extension() == ".py") {
    registry.loadScript(path);
  } else {
    registry.load(path);
  }
}

std::string identityOf(const fs::path& library) {
  const std::string name = library.filename();
  return name.starts_with(compiledPrefix) ? name.substr(0, name.find('.')) : name;
}

}  // namespace convoy::detail
