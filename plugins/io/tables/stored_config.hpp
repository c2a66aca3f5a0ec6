/// What the config that a file stores tells of its job. Files of releases before 0.4 have no other
/// record of it.
#pragma once

#include <map>

#include <convoy/services/coverage.hpp>

namespace convoy::io {

class StoredConfig {
 public:
  explicit StoredConfig(const std::string& text);

  /// Adds the file's shards. `joined` is its attribute `shards`, which `convoy merge` used to
  /// write.
  void addShardsTo(Coverage& coverage, const std::string& joined) const;
  /// Not set if the key is not.
  std::optional<std::string> weightColumn() const;
  /// Whether the source is one of those that find the weights among a file's branches.
  bool readsBranches() const;

  /// Throws an `Error` that names a key in which the two jobs differ, unless that only names their
  /// own files. An empty config agrees with any.
  void requireSameKeys(const std::string& name, const StoredConfig& other,
                       const std::string& otherName) const;

 private:
  /// By table and key.
  using Keys = std::map<std::pair<std::string, std::string>, std::string>;

  std::string valueOf(const std::string& table, const std::string& key) const;
  Keys comparedKeys() const;

  Keys keys_;
};

}  // namespace convoy::io
