/// How the tables that a writer stores become branches.
#pragma once

#include <convoy/ports.hpp>

#include "io/tables/branch.hpp"

namespace convoy::io {

/// The table for the scalars that have no other.
inline constexpr const char* tableOfScalars = "event";

/// The names under which a writer stores its tables: the products' own, or `label_product` where
/// two share one.
std::vector<std::string> nameTables(const TableInputs& tables);

/// Sets the `branches` of tables that are to be written, and returns all branches of their file:
/// those of the `Header`, and then each table's columns.
std::vector<Branch> nameBranches(std::vector<MappedTable>& tables);

}  // namespace convoy::io
