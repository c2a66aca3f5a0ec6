#include "config/plugin_list.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "config/parameters.hpp"
#include "loading/source_plugin.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

void addToRecipe(PluginRecipe& recipe, const Value& key, const std::string& text) {
  const std::filesystem::path path = relativeTo(key.where, text);
  if (key.key == "sources") {
    if (!isSourceFile(path))
      throw Error(fmt::format("has '{}', which is no .cu or .cpp file", text));
    recipe.sources.push_back(path);
  } else if (key.key == "includes") {
    recipe.includes.push_back(path);
  } else if (key.key == "flags") {
    recipe.flags.push_back(text);
  } else if (text.find('/') != std::string::npos || text.find(".so") != std::string::npos ||
             text.ends_with(".a") || text.ends_with(".o")) {
    recipe.libraryFiles.push_back(path);
  } else {
    recipe.libraryNames.push_back(text.starts_with("-l") ? text.substr(2) : text);
  }
}

PluginRecipe recipeIn(const Value& table) {
  const std::vector<std::string> keys{"sources", "flags", "includes", "libraries"};
  PluginRecipe recipe;
  for (const Value& key : table.children) {
    if (std::ranges::count(keys, key.key) == 0)
      throw Error(fmt::format("unknown key '{}'{}", key.key, suggestion(key.key, keys)));
    if (key.type == Value::Type::List && key.children.empty()) continue;
    try {
      for (const std::string& text : textsOf(key, true)) addToRecipe(recipe, key, text);
    } catch (const Error& error) {
      throw Error(key.key + " " + error.what());
    }
  }
  if (recipe.sources.empty())
    throw Error("a table needs sources, the .cu and .cpp files to compile");
  return recipe;
}

}  // namespace

void loadPluginList(const Value& list, Registry& registry, Problems& problems, const Log& log) {
  for (const Value& item :
       list.type == Value::Type::List ? std::span(list.children) : std::span(&list, 1)) {
    try {
      if (item.type == Value::Type::Table) {
        loadSourcePlugin(registry, recipeIn(item), log);
      } else {
        loadListedPlugin(registry, relativeTo(item.where, textsOf(item, false)[0]), log);
      }
    } catch (const std::exception& error) {
      problems.add(item.where, fmt::format("plugins: {}", error.what()));
      return;
    }
  }
}

}  // namespace convoy::detail
