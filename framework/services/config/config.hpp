/// A config as it was written, with the place of every value. `Pipeline` gives it its meaning.
#pragma once

#include <filesystem>
#include <set>

#include <convoy/detail/declarations.hpp>

#include "config/problems.hpp"

namespace convoy::detail {

struct Value {
  enum class Type : std::uint8_t { Bool, Integer, Real, Text, Date, List, Table };

  Type type = Type::Table;
  std::string key{};
  Location where{};
  Item scalar{};
  std::vector<Value> children{};
  /// As typed on the command line, where `--set title=2024` may be meant as text.
  std::optional<std::string> typed{};
  /// Rises through the text, and from an included file to the one that includes it. `children` are
  /// sorted by their keys instead.
  std::int64_t position = INT64_MAX;

  const Value* find(std::string_view child) const;
};

class Config {
 public:
  static constexpr std::size_t maxBytes = 4 << 20;

  /// Throw `ConfigError` for a file that cannot be read, and for bad syntax. The files under
  /// `include` are read at once.
  static Config read(const std::filesystem::path& file);
  /// `file` names the text in messages, and its folder is where inputs are looked for.
  static Config parse(std::string_view text, const std::string& file);
  /// The same for a config that was not written as text. `root.where` stands for the file.
  static Config of(Value root);

  /// Applies `--set path.to.key=value`. A value that is not TOML is taken as text.
  void set(std::string_view assignment);
  /// Sets a key, and makes the tables on its path that are missing.
  void put(const std::vector<std::string>& path, Value value);
  /// Sets a key to a list of texts, as if from the command line.
  void setList(const std::vector<std::string>& path, const std::vector<std::string>& texts);
  void setText(const std::vector<std::string>& path, const std::string& text);
  /// Removes a key of a top-level table, if it is there.
  void remove(const std::string& table, const std::string& key);
  /// Adds to the plugins that the config lists.
  void addPlugin(const std::string& path) { addedPlugins_.push_back(path); }

  const std::vector<std::string>& addedPlugins() const { return addedPlugins_; }
  const std::set<std::filesystem::path>& includedFiles() const { return includedFiles_; }
  const Value& root() const { return root_; }

 private:
  Value root_;
  std::vector<std::string> addedPlugins_;
  std::set<std::filesystem::path> includedFiles_;
};

/// The two halves of reading one file, without what it includes. Both throw `ConfigError`.
std::string readConfigText(const std::filesystem::path& file);
Value parseToml(std::string_view text, const std::string& file);

/// Text as a TOML string, and as a key.
std::string tomlString(const std::string& text);
std::string tomlKey(const std::string& text);

}  // namespace convoy::detail
