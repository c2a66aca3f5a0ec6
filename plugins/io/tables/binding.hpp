#pragma once

#include "io/tables/selection.hpp"

namespace convoy::io {

/// Where one file has what a `Selection` asks for. Branches are given by their places in
/// `branches`.
struct Binding {
  static constexpr int absent = -1;

  /// A branch of the file, or else the value that stands in for it.
  struct Supply {
    int branch = absent;
    std::optional<MissingValues::Constant> constant{};
  };
  struct Table {
    /// Without one, a table of scalars has one row, and any other none.
    int leader = absent;
    std::vector<int> followers;  ///< Those whose lengths have to be checked against the leader's.
    std::vector<Supply> columns;
  };

  /// Throws `Error` if the file lacks a branch, has one of another kind, or has one more in a table
  /// that is used whole.
  Binding(const Catalog& catalog, const Selection& selection, std::shared_ptr<const File> file);

  std::shared_ptr<const File> file;
  std::vector<const Branch*> branches;
  std::array<Supply, headerCount> headers;  ///< One that is not read has neither.
  std::vector<Table> tables;
};

}  // namespace convoy::io
