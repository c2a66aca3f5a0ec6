/// What the configs of files tell about whether they belong together.
#pragma once

#include <functional>
#include <map>

#include <convoy/module.hpp>

namespace convoy::io {

/// The jobs that have written the files of one `convoy merge`.
class Provenance {
 public:
  explicit Provenance(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

  /// Warns of each module whose keys differ from those of the first file. `shards` is the attribute
  /// of that name, which only a file that was joined before has.
  void add(const std::string& path, const std::string& config, const std::string& shards);
  /// Throws `Error` if two files have a share of the same input in common.
  void checkShards();
  /// The attribute for the joined file: a line "INPUT I N" for each job.
  std::string shards() const;

 private:
  struct Shard {
    std::string input;  ///< A digest of the keys that choose the events.
    std::int64_t index = 0;
    std::int64_t count = 0;  ///< 0 for a job that was run without `shard`.
    std::string path{};
  };
  /// By table, and then by key.
  using Config = std::map<std::string, std::map<std::string, std::string>>;

  void compareKeys(const std::string& path, Config config);
  static Config parse(const std::string& text);
  static Shard shardOf(Config& config);

  std::function<void(const std::string&)> warn_;
  std::vector<Shard> shards_;
  std::string firstPath_;
  Config first_;
  std::map<std::string, bool> warned_;  ///< By table.
};

}  // namespace convoy::io
