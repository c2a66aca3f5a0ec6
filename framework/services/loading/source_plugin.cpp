#include "loading/source_plugin.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <random>

#include <convoy/error.hpp>

#include "config/files.hpp"
#include "coverage/digest.hpp"
#include "loading/compiler.hpp"
#include "loading/environment.hpp"
#include "loading/installation.hpp"
#include "loading/library_files.hpp"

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

std::string digestOfFiles(const Paths& paths, Digest digest = {}) {
  for (const std::string& path : paths) digest.add(path).add(contentsOfFile(path));
  return digest.hex();
}

/// It is the same on every machine, since it leaves out paths and Convoy's headers.
std::string identityOfOwnFiles(const PluginRecipe& recipe, const Paths& used) {
  const std::string headers = installationRoot() / "include" / "";
  Digest digest;
  for (const std::string& flag : recipe.flags) digest.add(flag);
  for (const std::string& path : used) {
    if (!path.starts_with(headers)) digest.add(contentsOfFile(path));
  }
  return std::string(compiledPrefix) + digest.hex();
}

/// A new folder, which is removed with this object.
struct Draft {
  explicit Draft(const fs::path& parent)
      : path(parent / fmt::format("draft{:08x}", std::random_device()())) {
    if (std::error_code error; !fs::create_directories(path, error)) {
      throw Error(fmt::format("cannot make {}: {}; XDG_CACHE_HOME names another place for it",
                              parent.string(), error.message()));
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  const fs::path path;
};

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

/// The cache has a folder for each command and each state of the included files. Its file "linked"
/// has the library's identity, and then the libraries that went into it.
fs::path libraryIn(const fs::path& folder, const Paths& linked) {
  if (linked.empty()) return {};
  return folder /
         fmt::format("{}.{}.so", linked[0], digestOfFiles({linked.begin() + 1, linked.end()}));
}

fs::path compileOrReuse(const PluginRecipe& recipe, const std::string& name, const Log& log) {
  const Compiler compiler(recipe);
  Digest command;
  command.add(version()).add(variable("LIBRARY_PATH", ""));
  for (const std::string& word : compiler.settings()) command.add(word);
  for (;;) {
    const auto start = fs::file_time_type::clock::now();
    const Paths includes = compiler.listIncludes(true);
    const fs::path folder =
        cacheFolder() / digestOfFiles(includes, Digest(command).add(compiler.expand()));
    if (fs::path cached = libraryIn(folder, linesOf(folder / "linked"));
        fs::exists(cached) && !isCutShort(cached))
      return cached;

    log(Level::Info, "compiling " + name);
    const Draft draft(cacheFolder());
    const auto [own, archives] = compiler.build(draft.path / "plugin");
    Paths linked{identityOfOwnFiles(recipe, own)};
    linked.insert(linked.end(), recipe.libraryFiles.begin(), recipe.libraryFiles.end());
    linked.insert(linked.end(), archives.begin(), archives.end());
    fs::path library = libraryIn(folder, linked);
    // A file that is saved meanwhile may not be the one that was compiled.
    if (changedSince(start, includes) || changedSince(start, linked)) continue;
    std::ofstream(draft.path / "linked") << fmt::format("{}\n", fmt::join(linked, "\n"));
    syncToDisk(draft.path / "plugin");
    fs::create_directories(folder);
    fs::rename(draft.path / "plugin", library);
    fs::rename(draft.path / "linked", folder / "linked");
    return library;
  }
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
  registry.listed.push_back(absolute);
}

void loadListedPlugin(Registry& registry, const fs::path& path, const Log& log) {
  if (isSourceFile(path)) {
    loadSourcePlugin(registry, {{path}}, log);
    return;
  }
  path.extension() == ".py" ? registry.loadScript(path) : registry.load(path);
  registry.listed.push_back({{fs::canonical(path)}});
}

std::vector<std::string> ownFilesOf(const PluginRecipe& recipe) {
  Paths files = Compiler(recipe).listIncludes(false);
  std::erase_if(files, [headers = (installationRoot() / "include" / "").string()](
                           const std::string& path) { return path.starts_with(headers); });
  files.insert(files.end(), recipe.libraryFiles.begin(), recipe.libraryFiles.end());
  return files;
}

std::string identityOf(const fs::path& library) {
  const std::string name = library.filename();
  return name.starts_with(compiledPrefix) ? name.substr(0, name.find('.')) : name;
}

}  // namespace convoy::detail
