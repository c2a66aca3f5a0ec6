#include "loading/source_plugin.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <random>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

#include <convoy/error.hpp>

#include "base/digest.hpp"
#include "loading/installation.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

using Command = std::vector<std::string>;

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

/// The compiler and flags that the build recorded, one word a line.
Command installedCommand(const fs::path& source) {
  const fs::path root = installationRoot();
  const bool cuda = source.extension() == ".cu" && fs::exists(root / "share/convoy/cuda.flags");
  const fs::path file = root / "share/convoy" / (cuda ? "cuda.flags" : "cxx.flags");
  std::ifstream flags(file);
  Command command;
  for (std::string word; std::getline(flags, word);) command.push_back(word);
  if (command.empty())
    throw Error(fmt::format("cannot compile {}: {} is missing", source.string(), file.string()));
  command[0] = variable(cuda ? "CUDACXX" : "CXX", command[0]);
  command.insert(command.end(), {"-I" + (root / "include").string(), source.string(),
                                 "-L" + (root / "lib").string(), "-lconvoy"});
  return command;
}

void run(Command command, const fs::path& source) {
  // A compiler finds its assembler and linker through PATH, which a batch job may not have.
  if (variable("PATH", "").empty())
    command.insert(command.begin(), {"/usr/bin/env", "PATH=/usr/bin:/bin"});
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ);
      error != 0) {
    throw Error(
        fmt::format("cannot run {} to compile {}: {}; CXX or CUDACXX names another compiler",
                    command[0], source.string(), std::strerror(error)));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0)
    throw Error(
        fmt::format("{} does not compile; the compiler's messages are above", source.string()));
}

/// The prerequisites in a compiler's dependency file, which is in Make's syntax.
std::vector<std::string> prerequisites(const fs::path& file) {
  std::ifstream rule(file);
  std::vector<std::string> paths(1);
  rule.ignore(std::numeric_limits<std::streamsize>::max(), ':');
  for (char letter = 0; rule.get(letter);) {
    const bool escaped = (letter == '\\' || letter == '$') && rule.get(letter);
    if (letter == '\n' || (letter == ' ' && !escaped)) {
      paths.emplace_back();
    } else {
      paths.back() += letter;
    }
  }
  std::erase(paths, "");
  return paths;
}

bool changedSince(fs::file_time_type start, const fs::path& dependencies) {
  return std::ranges::any_of(prerequisites(dependencies), [&](const std::string& path) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(path, missing);
    return time > start && time <= fs::file_time_type::clock::now();
  });
}

/// Named after the user's own files, and then after all, Convoy's headers included.
fs::path libraryFor(const fs::path& folder, const fs::path& dependencies) {
  const std::string headers = installationRoot() / "include" / "";
  Digest own, all;
  for (const std::string& path : prerequisites(dependencies)) {
    std::ostringstream contents;
    contents << std::ifstream(path).rdbuf();
    all.add(path).add(contents.str());
    if (!path.starts_with(headers)) own.add(contents.str());
  }
  return folder / fmt::format("{}{}.{}.so", compiledPrefix, own.hex(), all.hex());
}

}  // namespace

bool isSourceFile(const fs::path& path) {
  return path.extension() == ".cu" || path.extension() == ".cpp";
}

void loadListedPlugin(Registry& registry, const fs::path& path, const Log& log) {
  registry.load(isSourceFile(path) ? compilePlugin(path, log) : path);
}

std::string identityOf(const fs::path& library) {
  const std::string name = library.filename();
  return name.starts_with(compiledPrefix) ? name.substr(0, name.find('.')) : name;
}

fs::path compilePlugin(const fs::path& source, const Log& log) {
  if (!fs::is_regular_file(source)) throw Error(fmt::format("{} does not exist", source.string()));
  Command command = installedCommand(fs::canonical(source));
  Digest digest;
  digest.add(version());
  for (const std::string& word : command) digest.add(word);
  const fs::path folder = fs::path(variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache")) /
                          "convoy" / digest.hex();

  // A source can come to include other headers only by a change to one that it included before.
  const fs::path dependencies = folder / "dependencies";
  if (fs::path cached = libraryFor(folder, dependencies); fs::exists(cached)) return cached;

  log(Level::Info, fmt::format("compiling {}", source.string()));
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw Error(fmt::format("cannot make {}: {}; XDG_CACHE_HOME names another place for it",
                            folder.string(), error.message()));
  }
  const std::string draft = (folder / fmt::format("draft{:08x}", std::random_device()())).string();
  command.insert(command.end(), {"-MMD", "-MT", "plugin", "-MF", draft + ".d", "-o", draft});
  fs::path library;
  try {
    for (bool stale = true;
         stale;) {  // A file that is saved meanwhile may not be the one that was compiled.
      const auto start = fs::file_time_type::clock::now();
      run(command, source);
      library = libraryFor(folder, draft + ".d");
      stale = changedSince(start, draft + ".d");
    }
  } catch (const Error&) {
    fs::remove(draft);
    fs::remove(draft + ".d");
    throw;
  }
  fs::rename(draft, library);
  fs::rename(draft + ".d", dependencies);
  return library;
}

}  // namespace convoy::detail
