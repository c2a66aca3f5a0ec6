#pragma once

#include <functional>
#include <set>

#include <convoy/named_tables.hpp>

#include "expressions/syntax.hpp"

namespace convoy::expressions {

/// The tables that a module's expressions read. Each is connected when it is first named, and with
/// only the columns that are named.
class Tables {
 public:
  struct Found {
    int table;
    const Column* column;
  };

  /// `labels` is as for `NamedTables`.
  Tables(Module* reader, const std::function<std::vector<std::string>()>& labels)
      : reader_(*reader), input_(reader, labels) {}

  const Module& reader() const { return reader_; }
  const NamedTables& input() const { return input_; }
  int size() const { return input_.size(); }
  /// With all its columns.
  const Schema& schema(int table) const { return *schemas_[table]; }
  /// "source.Jet", or the label alone where the product has the same name.
  std::string nameOf(int table) const;
  NamedTables::Premises whereMade(int table) const {
    return input_.whereMade(input_.moduleLabel(table));
  }

  // These throw an `Error` that lists what there is.

  /// An empty `product` means the module's first.
  int find(const std::string& label, const std::string& product);
  /// Takes `label` or `label.product`. Not set if the name is rather that of a column.
  std::optional<int> findTable(const std::vector<std::string>& name);
  /// Takes `label.column` or `label.product.column`.
  Found findColumn(const std::vector<std::string>& name);
  /// Throws if `name` is what the source's file calls a branch, such as Jet_pt, and says what to
  /// write.
  void refuseBranchName(const std::string& name) const;
  const Column& use(int table, const std::string& column);

  /// To be called once all names have been found.
  void selectColumnsInUse();

 private:
  /// Not set if there is such a product.
  std::optional<std::string> whyNoProduct(const std::string& label, const std::string& name) const;
  NamedTables::Found firstProductOf(const std::string& label) const;

  Module& reader_;
  NamedTables input_;
  std::vector<const Schema*> schemas_;
  std::vector<std::set<std::string>> used_;
};

/// Adds the labels of the modules that an expression may name. It adds none for a mistake.
void addLabelsIn(const std::string& expression, std::vector<std::string>& labels);

}  // namespace convoy::expressions
