#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include <convoy/error.hpp>
#include <convoy/services/plugin_notes.hpp>

#include "config/config.hpp"
#include "loading/installation.hpp"

namespace convoy {

namespace fs = std::filesystem;

namespace {

fs::path placeOf(const PluginNotes& plugin) {
  return detail::installationRoot() / fmt::format("lib/convoy/optional/{}.so", plugin.name);
}

PluginNotes readNotes(const fs::path& file) {
  const detail::Value root = detail::parseToml(detail::readConfigText(file), file);
  const auto valueOf = [&](std::string_view key) {
    const detail::Value* value = root.find(key);
    return value != nullptr ? *value : detail::Value();
  };
  const auto listOf = [&](std::string_view key) {
    std::vector<std::string> texts;
    for (const detail::Value& child : valueOf(key).children) texts.push_back(child.scalar.text);
    return texts;
  };
  return {.name = valueOf("name").scalar.text,
          .title = valueOf("title").scalar.text,
          .optional = valueOf("optional").scalar.integer != 0,
          .magic = boost::algorithm::unhex(valueOf("magic").scalar.text),
          .endings = listOf("endings"),
          .source = valueOf("source").scalar.text,
          .writer = valueOf("writer").scalar.text,
          .schemes = listOf("schemes")};
}

}  // namespace

bool PluginNotes::isBuilt() const { return fs::exists(placeOf(*this)); }

fs::path PluginNotes::library() const {
  if (isBuilt()) return placeOf(*this);
  throw Error(fmt::format(
      "this Convoy has no {} plugin; 'scripts/add-plugin {}' in its source folder builds it", title,
      name));
}

const std::vector<PluginNotes>& pluginNotes() {
  static const std::vector<PluginNotes> all = [] {
    std::vector<PluginNotes> found;
    std::error_code none;
    for (const auto& entry :
         fs::directory_iterator(detail::installationRoot() / "lib/convoy/notes", none))
      found.push_back(readNotes(entry));
    std::ranges::sort(found, {}, &PluginNotes::name);
    return found;
  }();
  return all;
}

const PluginNotes* pluginForContents(std::string_view start) {
  const auto found = std::ranges::find_if(pluginNotes(), [&](const PluginNotes& plugin) {
    return !plugin.magic.empty() && start.starts_with(plugin.magic);
  });
  return found != pluginNotes().end() ? &*found : nullptr;
}

}  // namespace convoy
