#pragma once

#include <set>

#include <convoy/detail/connector.hpp>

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

  explicit Tables(Module* reader)
      : reader_(*reader), input_(reader, "", "", {}, detail::Place::Device, {}, true) {}

  const Module& reader() const { return reader_; }
  detail::InputSpec& input() { return input_; }
  const std::vector<detail::Link>& links() const { return input_.links; }
  detail::OutputSpec& product(int table) const { return *products_[table]; }
  /// With all its columns.
  const Schema& schema(int table) const { return *product(table).type.schema; }
  /// "source.Jet", or the label alone where the product has the same name.
  std::string nameOf(int table) const;
  detail::Premises whereMade(int table) const {
    return detail::connectorOf(reader_).whereMade(links()[table].module);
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
  const detail::OutputSpec& firstProductOf(const std::string& label) const;

  Module& reader_;
  detail::InputSpec input_;
  std::vector<detail::OutputSpec*> products_;
  std::vector<std::set<std::string>> used_;
};

/// Adds the labels of the modules that an expression may name. It adds none for a mistake.
void addLabelsIn(const std::string& expression, std::vector<std::string>& labels);

}  // namespace convoy::expressions
