#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <sstream>

#include "commands.hpp"
#include "loading/installation.hpp"
#include "loading/registry.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

struct Names {
  std::string type;  ///< "TrackFit"
  std::string file;  ///< "track_fit"
};

Names namesFor(const std::string& given) {
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (given.empty() || std::isalpha(static_cast<unsigned char>(given[0])) == 0 ||
      !std::ranges::all_of(given, isAllowed)) {
    throw ConfigError(fmt::format(
        "'{}' cannot name a producer: begin with a letter, and use letters, digits, '_' and '-'",
        given));
  }
  Names names;
  unsigned char previous = '_';
  for (const unsigned char letter : given) {
    const bool afterBreak = std::isalnum(previous) == 0;
    if (std::isalnum(letter) != 0) {
      if (!names.file.empty() &&
          (afterBreak || (std::islower(previous) != 0 && std::isupper(letter) != 0)))
        names.file += '_';
      names.file += static_cast<char>(std::tolower(letter));
      names.type += static_cast<char>(afterBreak ? std::toupper(letter) : letter);
    }
    previous = letter;
  }
  return names;
}

std::string renamed(std::string text, const Names& names) {
  boost::replace_all(text, "Skeleton", names.type);
  boost::replace_all(text, "skeleton", names.file);
  boost::replace_all(text, "@CONVOY_ROOT@", installationRoot().string());
  return text;
}

}  // namespace

int newCommand(const CommandLine& line, Console& console) {
  line.allowOnly({});
  if (line.arguments.size() != 1)
    throw ConfigError("'convoy new' takes one name, such as TrackFit");
  const fs::path folder = (fs::path(line.arguments[0]) / "").parent_path();
  const Names names = namesFor(folder.filename());
  Registry registry;
  line.loadPlugins(registry, console.log());
  if (registry.modules().contains(names.type))
    throw ConfigError(
        fmt::format("there is a module type {} already; choose another name", names.type));
  if (fs::exists(folder) && (!fs::is_directory(folder) || !fs::is_empty(folder)))
    throw ConfigError(fmt::format("{} exists already", folder.string()));

  fs::create_directories(folder);
  for (const fs::directory_entry& entry :
       fs::directory_iterator(installationRoot() / "share/convoy/skeleton")) {
    std::ostringstream text;
    if (!(text << std::ifstream(entry.path()).rdbuf()))
      throw Error(fmt::format("cannot read {}", entry.path().string()));
    const fs::path path = folder / renamed(entry.path().filename(), names);
    std::ofstream file(path);
    if (!(file << renamed(text.str(), names) << std::flush))
      throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
  console.print(
      fmt::format("Wrote the producer {}. From its folder, {}:\n"
                  "  convoy run {}.toml\n"
                  "  cmake -B build && cmake --build build && ctest --test-dir build\n",
                  names.type, shellWord(folder.string()), names.file));
  return 0;
}

}  // namespace convoy::detail
