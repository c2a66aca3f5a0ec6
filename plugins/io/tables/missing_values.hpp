#pragma once

#include <array>
#include <optional>
#include <variant>

#include "io/tables/branch.hpp"

namespace convoy::io {

/// The key `missing`: the values of branches in the files that lack them.
class MissingValues {
 public:
  /// One value of a branch's type.
  using Constant = std::array<std::byte, sizeof(double)>;

  MissingValues() = default;
  /// Takes patterns, each with a value as text. Throws `Error` for one that is no bool or number.
  explicit MissingValues(const std::map<std::string, std::string>& given);

  bool empty() const { return values_.empty(); }
  bool covers(const std::string& branch) const { return find(branch) != nullptr; }
  /// Not set if no pattern matches. Throws `Error` if the value does not fit the branch's type.
  std::optional<Constant> valueOf(const Branch& branch) const;
  /// A scalar of its value's type for each pattern that is just a name. With `prefersFloat`, that
  /// is a float wherever one has all of the value's digits.
  std::vector<Branch> namedBranches(bool prefersFloat) const;
  /// The entry `nTABLE`, which says how many rows a table has that no file knows of.
  std::optional<std::int64_t> rowsOf(const std::string& table) const;

 private:
  using Value = std::variant<bool, std::int64_t, double>;

  /// A branch's own name goes first, and then the longest pattern that matches.
  const Value* find(const std::string& branch) const;

  std::map<std::string, Value> values_;
};

}  // namespace convoy::io
