#include "loading/optional_plugins.hpp"

#include <fmt/format.h>
#include <fstream>

#include <convoy/error.hpp>

#include "loading/installation.hpp"

namespace convoy::detail {

namespace {

std::filesystem::path placeOf(const OptionalPlugin& plugin) {
  return installationRoot() / fmt::format("lib/convoy/optional/{}.so", plugin.name);
}

}  // namespace

bool OptionalPlugin::isBuilt() const { return std::filesystem::exists(placeOf(*this)); }

std::filesystem::path OptionalPlugin::library() const {
  if (isBuilt()) return placeOf(*this);
  throw Error(fmt::format(
      "this Convoy has no {} plugin; 'scripts/add-plugin {}' in its source folder builds it",
      format, name));
}

bool OptionalPlugin::isFormatOf(const std::string& file) const {
  return fileBeginsWith(file, magic);
}

bool fileBeginsWith(const std::string& file, std::string_view start) {
  std::string found(start.size(), '\0');
  return std::ifstream(file).read(found.data(), std::ssize(found)) && found == start;
}

}  // namespace convoy::detail
