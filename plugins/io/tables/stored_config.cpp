#include "io/tables/stored_config.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <fmt/format.h>
#include <sstream>

#include <convoy/error.hpp>

namespace convoy::io {

// Convoy writes a config with one key on each line. A key with an empty list or table is left out,
// since an earlier release may not have had it. The digests in stored files count `columns`,
// though.
StoredConfig::StoredConfig(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line, table; std::getline(lines, line);) {
    const std::size_t equals = line.find(" = ");
    const bool isEmpty =
        line.ends_with(" = []") || (line.ends_with(" = {}") && !line.starts_with("columns "));
    if (line.starts_with('[')) {
      table = line;
    } else if (equals != std::string::npos && !isEmpty) {
      keys_[{table, line.substr(0, equals)}] = line.substr(equals + 3);
    }
  }
}

std::string StoredConfig::valueOf(const std::string& table, const std::string& key) const {
  const auto found = keys_.find({table, key});
  return found != keys_.end() ? found->second : "";
}

// A shard gets the span of its share, in an input that is known by the keys that chose it.
void StoredConfig::addShardsTo(Coverage& coverage, const std::string& joined) const {
  std::string choice;
  for (const auto& [place, value] : keys_) {
    if (place.first == "[source]") choice += fmt::format("{} {}\n", place.second, value);
  }
  for (const char* key : {"seed", "skip_events", "max_events", "part", "slice"})
    choice += valueOf("[job]", key) + "\n";
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> digest;
  digest.process_bytes(choice.data(), choice.size());
  std::string own = valueOf("[job]", "shard");
  std::ranges::replace_if(own, [](char letter) { return letter == '"' || letter == '/'; }, ' ');

  std::istringstream words(joined.empty() ? fmt::format("{:x} {}", digest.checksum(), own)
                                          : joined);
  for (Coverage::Shard shard;
       words >> std::hex >> shard.input >> std::dec >> shard.index >> shard.count;) {
    if (shard.index < 0 || shard.index >= shard.count || shard.count > INT32_MAX) continue;
    coverage.shards.insert(shard);
    coverage.spans.push_back(
        {shard.input, (shard.index << 31) / shard.count, ((shard.index + 1) << 31) / shard.count});
  }
}

std::optional<std::string> StoredConfig::weightColumn() const {
  const std::string quoted = valueOf("[source]", "weight_column");
  return quoted.size() >= 2 ? std::optional(quoted.substr(1, quoted.size() - 2)) : std::nullopt;
}

bool StoredConfig::readsBranches() const {
  const std::string type = valueOf("[source]", "type");
  return type == "\"RootSource\"" || type == "\"ParquetSource\"";
}

StoredConfig::Keys StoredConfig::comparedKeys() const {
  const std::string folder = valueOf("[job]", "output_dir");
  const std::string inFolder = folder.substr(0, folder.size() - 1) + "/";
  Keys keys = keys_;
  std::erase_if(keys, [&](const auto& entry) {
    const auto& [table, key] = entry.first;
    const bool isOutput =
        (key == "file" || key == "plot") &&
        (valueOf(table, "type").ends_with("Writer\"") || valueOf(table, "type") == "\"Histogram\"");
    return table == "[job]" || (table == "[source]" && key == "files") || isOutput ||
           (folder.size() > 2 && entry.second.starts_with(inFolder));
  });
  return keys;
}

void StoredConfig::requireSameKeys(const std::string& name, const StoredConfig& other,
                                   const std::string& otherName) const {
  if (keys_.empty() || other.keys_.empty()) return;
  Keys own = comparedKeys(), theirs = other.comparedKeys();
  // With both sides filled up, what only one of them has is compared too.
  for (const auto& [place, value] : theirs) own.try_emplace(place, "not set");
  for (const auto& [place, value] : own) {
    if (theirs.try_emplace(place, "not set").first->second == value) continue;
    throw Error(
        fmt::format("the jobs differ in {}: {} is {:.80} for {}, and {:.80} for {}. Run one config "
                    "for all, or use --force to join them all the same",
                    place.first, place.second, value, name, theirs[place], otherName));
  }
}

}  // namespace convoy::io
