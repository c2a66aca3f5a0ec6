#include "io/tables/metadata.hpp"

#include <algorithm>
#include <boost/json.hpp>
#include <fmt/format.h>

#include "io/tables/file.hpp"

namespace convoy::io {

namespace {

namespace json = boost::json;

/// Numbers are stored as text, which JSON readers do not round, and which may be "nan".
json::object toObject(const SampleTotals& totals) {
  const auto text = [](double number) { return fmt::format("{}", number); };
  json::object all{
      {"events", totals.events}, {"sum_w", text(totals.sumW)}, {"sum_w2", text(totals.sumW2)}};
  if (totals.crossSection) {
    all["cross_section"] = text(totals.crossSection->value);
    all["cross_section_error"] = text(totals.crossSection->error);
  }
  return all;
}

std::string textAt(const json::value& parent, const char* key) {
  return json::value_to<std::string>(parent.at(key));
}

SampleTotals totalsIn(const json::value& all) {
  const auto number = [&](const char* key) {
    return std::strtod(textAt(all, key).c_str(), nullptr);
  };
  SampleTotals totals{json::value_to<std::int64_t>(all.at("events")), number("sum_w"),
                      number("sum_w2")};
  if (all.as_object().contains("cross_section"))
    totals.crossSection = {number("cross_section"), number("cross_section_error")};
  return totals;
}

/// Not set if another program has since removed one of its branches.
std::optional<MappedTable> tableIn(const json::value& stored, const BranchIndex& index) {
  std::vector<Column> columns;
  std::vector<std::string> branches;
  for (const json::value& column : stored.at("columns").as_array()) {
    const Branch* branch = index.find(branches.emplace_back(textAt(column, "branch")));
    if (branch == nullptr || !branch->isReadable()) return std::nullopt;
    columns.push_back(
        {textAt(column, "name"), branch->type, {textAt(column, "unit"), textAt(column, "title")}});
  }
  return MappedTable{
      textAt(stored, "name"),
      Schema(textAt(stored, "type"), columns, {.oneRow = stored.at("one_row").as_bool()}),
      branches};
}

}  // namespace

std::string Metadata::toJson() const {
  json::array allTables;
  for (const MappedTable& table : tables) {
    json::array columns;
    for (const Column& column : table.schema.columns()) {
      columns.push_back({{"name", column.name},
                         {"branch", table.branches[columns.size()]},
                         {"unit", column.notes.unit},
                         {"title", column.notes.title}});
    }
    allTables.push_back({{"name", table.name},
                         {"type", table.schema.name()},
                         {"one_row", table.schema.notes().oneRow},
                         {"columns", columns}});
  }
  return json::serialize(
      json::object{{"format_version", formatVersion},
                   {"convoy_version", CONVOY_VERSION},
                   {"config", config},
                   {"coverage", coverage},
                   {"shards", ""},
                   {"container", container},
                   {"compression", compression},
                   {"kept", toObject(kept.value())},
                   {"sample", sample ? json::value(toObject(*sample)) : json::value()},
                   {"tables", allTables}});
}

Metadata Metadata::fromJson(const std::string& text, std::span<const Branch> branches,
                            std::int64_t events) {
  Metadata metadata;
  metadata.isConvoys = true;
  return withErrorsAfter("its metadata 'convoy'", [&] {
    json::parse_options lenient;
    lenient.allow_invalid_utf8 = true;
    const json::value all = json::parse(text, {}, lenient);
    if (const int version = json::value_to<int>(all.at("format_version")); version > formatVersion)
      throw Error(fmt::format("it has format version {}, and this Convoy reads up to {}", version,
                              formatVersion));
    metadata.config = textAt(all, "config");
    metadata.shards = textAt(all, "shards");
    if (all.as_object().contains("coverage")) metadata.coverage = textAt(all, "coverage");
    metadata.container = textAt(all, "container");
    metadata.compression = textAt(all, "compression");
    metadata.kept = totalsIn(all.at("kept"));
    // Programs such as hadd change the events and leave the metadata as it was.
    const bool holds = metadata.kept->events == events && !all.at("sample").is_null();
    metadata.sample = holds ? std::optional(totalsIn(all.at("sample"))) : std::nullopt;
    const BranchIndex index(branches);
    for (const json::value& stored : all.at("tables").as_array()) {
      if (auto table = tableIn(stored, index)) metadata.tables.push_back(std::move(*table));
    }
    return metadata;
  });
}

const MappedTable* Metadata::findTable(const std::string& name) const {
  const auto found = std::ranges::find(tables, name, &MappedTable::name);
  return found != tables.end() ? &*found : nullptr;
}

std::optional<StoredSample> Metadata::storedSample() const {
  if (!sample) return std::nullopt;
  return StoredSample{kept, *sample};
}

bool Metadata::storesOnes(std::int64_t events) const {
  return kept && kept->sumW == static_cast<double>(events) && kept->sumW2 == kept->sumW;
}

}  // namespace convoy::io
