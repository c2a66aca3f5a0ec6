#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace convoy::detail {

/// A variable of the environment, or `otherwise` if that is not set or is empty.
inline std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

inline std::filesystem::path cacheFolder() {
  return std::filesystem::path(variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache")) /
         "convoy";
}

/// It is empty for a file that cannot be read.
inline std::string contentsOfFile(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file).rdbuf();
  return contents.str();
}

inline std::vector<std::string> linesOf(const std::filesystem::path& file) {
  std::vector<std::string> lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

}  // namespace convoy::detail
