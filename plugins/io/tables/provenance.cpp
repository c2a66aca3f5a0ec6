#include "io/tables/provenance.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <fmt/format.h>
#include <sstream>

#include <convoy/error.hpp>

namespace convoy::io {

namespace {

/// Whether the key says which files a job reads or writes, as is bound to differ between jobs.
bool namesOwnFiles(const std::string& type, const std::string& key) {
  if (key == "files") return type.ends_with("Source\"");
  return (key == "file" || key == "plot") &&
         (type.ends_with("Writer\"") || type == "\"Histogram\"");
}

}  // namespace

// Convoy writes a config with one key on each line. A key with an empty list or table is left out,
// since an earlier release may not have had it. The digests in stored files count `columns`,
// though.
Provenance::Config Provenance::parse(const std::string& text) {
  Config config;
  std::istringstream lines(text);
  for (std::string line, table; std::getline(lines, line);) {
    const std::size_t equals = line.find(" = ");
    const bool isEmpty =
        line.ends_with(" = []") || (line.ends_with(" = {}") && !line.starts_with("columns "));
    if (line.starts_with('[')) {
      table = line;
    } else if (equals != std::string::npos && !isEmpty) {
      config[table][line.substr(0, equals)] = line.substr(equals + 3);
    }
  }
  return config;
}

Provenance::Shard Provenance::shardOf(Config& config) {
  std::string text;
  for (const auto& [key, value] : config["[source]"]) text += fmt::format("{} {}\n", key, value);
  for (const char* key : {"seed", "skip_events", "max_events", "part", "slice"})
    text += config["[job]"][key] + "\n";
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> digest;
  digest.process_bytes(text.data(), text.size());
  Shard shard{fmt::format("{:016x}", digest.checksum())};
  char mark = 0;
  std::istringstream(config["[job]"]["shard"]) >> mark >> shard.index >> mark >> shard.count;
  return shard;
}

void Provenance::add(const std::string& path, const std::string& config,
                     const std::string& shards) {
  Config keys = parse(config);
  if (keys.empty()) return;
  if (shards.empty()) shards_.emplace_back(shardOf(keys)).path = path;
  std::istringstream words(shards);
  for (Shard shard{.input = "", .path = path}; words >> shard.input >> shard.index >> shard.count;)
    shards_.push_back(shard);
  compareKeys(path, std::move(keys));
}

void Provenance::compareKeys(const std::string& path, Config config) {
  const std::string folder = config["[job]"]["output_dir"];
  const std::string inFolder = folder.substr(0, folder.size() - 1) + "/";
  config.erase("[job]");
  for (auto& [table, keys] : config) {
    std::erase_if(keys, [&, type = keys["type"]](const auto& entry) {
      return namesOwnFiles(type, entry.first) || entry.second.starts_with(inFolder);
    });
  }
  if (firstPath_.empty()) {
    firstPath_ = path;
    first_ = config;
  }
  // With both sides filled up, what only one of them has is compared too.
  for (const auto& [table, keys] : first_) {
    for (const auto& [key, value] : keys) config[table].try_emplace(key);
  }
  const auto shown = [](const std::string& value) { return value.empty() ? "not set" : value; };
  for (const auto& [table, keys] : config) {
    for (const auto& [key, value] : keys) {
      const std::string& other = first_[table][key];
      if (value == other || std::exchange(warned_[table], true)) continue;
      warn_(fmt::format("the jobs differ in {}: {} is {:.80} for {}, and {:.80} for {}", table, key,
                        shown(other), firstPath_, shown(value), path));
    }
  }
}

void Provenance::checkShards() {
  const auto edge = [](const Shard& shard, int side) {
    return static_cast<double>(shard.index + side) /
           static_cast<double>(std::max<std::int64_t>(shard.count, 1));
  };
  const auto name = [](const Shard& shard) {
    return shard.count > 0 ? fmt::format("{} has shard {}/{}", shard.path, shard.index, shard.count)
                           : shard.path + " has all";
  };
  std::vector<Shard> sorted = shards_;
  std::ranges::stable_sort(
      sorted, {}, [&](const Shard& shard) { return std::pair(shard.input, edge(shard, 0)); });
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const Shard &before = sorted[i - 1], &shard = sorted[i];
    // Two whole jobs on the same input may be meant, as when a pipe has fed them.
    if (before.input != shard.input || (before.count == 0 && shard.count == 0)) continue;
    const std::string both = fmt::format("{} and {} of the same input", name(before), name(shard));
    if (edge(shard, 0) < edge(before, 1)) throw Error(both + ", so events would be counted twice");
    if (before.count != shard.count)
      warn_(both + "; shards of different counts may overlap, or leave a gap, where they meet");
  }
}

std::string Provenance::shards() const {
  std::string text;
  for (const Shard& shard : shards_)
    text += fmt::format("{} {} {}\n", shard.input, shard.index, shard.count);
  return text;
}

}  // namespace convoy::io
