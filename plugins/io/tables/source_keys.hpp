/// The keys of the sources that read tables.
#pragma once

#include <convoy/parameter.hpp>

#include "io/tables/catalog.hpp"

namespace convoy::io {

/// The key `tables`. Its tables and their columns are in the order in which they are written.
struct TablesKey final : detail::ParameterSpec {
  explicit TablesKey(detail::Declarations* owner)
      : ParameterSpec(owner, "tables",
                      "More tables, each with the branch of each column, as in { jets = { pt = "
                      "\"jetPt\" } }") {
    kind = detail::ValueKind::Mapping;
    nested = keepsOrder = true;
    byDefault.emplace();
  }

  void assign(const detail::Items& items) override {
    for (const detail::Item& item : items) {
      if (tables.empty() || tables.back().first != item.group)
        tables.emplace_back(item.group, Catalog::Columns());
      tables.back().second.emplace_back(item.text, item.second);
    }
  }

  std::vector<std::pair<std::string, Catalog::Columns>> tables;
};

/// For a format in which other programs store events too, under names of their own.
struct BranchKeys {
  using Name = Parameter<std::optional<std::string>>;

  detail::Declarations* owner;
  Name table{owner, "table", std::nullopt, "A table type to fill as well, such as \"Particles\""};
  Parameter<std::map<std::string, std::string>> columns{
      owner, "columns", {}, "The branches for that table's columns, as in { px = \"Jet_Px\" }"};
  Name number{owner, "event_column", std::nullopt,
              "The branch with the event's number; 'event' if there is one"};
  Name run{owner, "run_column", std::nullopt,
           "The branch with the run's number; 'run' if there is one"};
  Name block{owner, "block_column", std::nullopt,
             "The branch with the luminosity block; 'luminosityBlock' if there is one"};
  Name weight{owner, "weight_column", std::nullopt,
              "The branch with the event's weight, or an element such as \"weights[0]\"; "
              "'genWeight' or 'weight' if there is one, and \"\" for none"};

  const Name& of(Header header) const {
    return *std::array{&run, &number, &weight, &block}.at(header);
  }
};

}  // namespace convoy::io
