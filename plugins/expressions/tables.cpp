#include "expressions/tables.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace convoy::expressions {

namespace {

void collectLabels(const Syntax& syntax, bool mayBeTable, std::vector<std::string>& labels) {
  if (syntax.form == Syntax::Form::Name && (mayBeTable || syntax.words.size() > 1))
    labels.push_back(syntax.words[0]);
  for (const Syntax& operand : syntax.operands)
    collectLabels(operand, syntax.words[0] == "count", labels);
}

bool hasColumn(const NamedTables::Found& product, const std::string& name) {
  return product.schema != nullptr && product.schema->find(name) != nullptr;
}

}  // namespace

void addLabelsIn(const std::string& expression, std::vector<std::string>& labels) {
  try {
    collectLabels(parse(expression), false, labels);
  } catch (const Mistake&) {  // NOLINT(bugprone-empty-catch): `configure` reports it
  }
}

std::string Tables::nameOf(int table) const {
  const std::string &label = input_.moduleLabel(table), &name = input_.productName(table);
  return label == name ? label : label + "." + name;
}

int Tables::find(const std::string& label, const std::string& product) {
  const auto [name, schema] = input_.lookUp(label, product);
  for (int table = 0; table < size(); ++table) {
    if (input_.moduleLabel(table) == label && input_.productName(table) == name) return table;
  }
  input_.connect(label, name);
  schemas_.push_back(schema);
  used_.emplace_back();
  return size() - 1;
}

std::optional<std::string> Tables::whyNoProduct(const std::string& label,
                                                const std::string& name) const {
  try {
    input_.lookUp(label, name);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

NamedTables::Found Tables::firstProductOf(const std::string& label) const {
  if (whyNoProduct(label, "") && !whyNoProduct("source", label))
    throw Error(fmt::format("{0} is a product of the source; write source.{0}", label));
  return input_.lookUp(label, "");
}

// `label.name` may be a product, or a column of the module's first product. A module whose one
// product has its own label, as a Select's has, can only mean the second.

std::optional<int> Tables::findTable(const std::vector<std::string>& name) {
  const NamedTables::Found first = firstProductOf(name[0]);
  if (name.size() == 1) return find(name[0], "");
  if (name.size() > 2 || hasColumn(first, name[1]) || first.name == name[0]) return std::nullopt;
  return find(name[0], name[1]);
}

Tables::Found Tables::findColumn(const std::vector<std::string>& name) {
  const NamedTables::Found first = firstProductOf(name[0]);
  if (name.size() > 3) throw Error("a name is label.column or label.product.column");
  const int table = find(name[0], name.size() == 3 ? name[1] : "");
  try {
    return {table, &use(table, name.back())};
  } catch (const Error& noColumn) {
    if (name.size() == 3 || first.name == name[0]) throw;
    if (const auto noProduct = whyNoProduct(name[0], name[1])) {
      if (name[0] == "source") refuseBranchName(name[1]);
      throw Error(fmt::format("{}\n    and {}", *noProduct, noColumn.what()));
    }
    const std::vector<Column>& columns = schema(find(name[0], name[1])).columns();
    throw Error(
        fmt::format("{0}.{1} is a table; name a column, as in {0}.{1}.{2}, or write count({0}.{1})",
                    name[0], name[1], columns.empty() ? "pt" : columns[0].name));
  }
}

void Tables::refuseBranchName(const std::string& name) const {
  const std::size_t mark = name.find('_');
  for (const auto& [product, column] :
       {std::pair(name.substr(0, mark), name.substr(mark + 1)), {"event", name}}) {
    if (!product.empty() && !whyNoProduct("source", product) &&
        hasColumn(input_.lookUp("source", product), column))
      throw Error(fmt::format("the branch {} is source.{}.{} here", name, product, column));
  }
}

const Column& Tables::use(int table, const std::string& column) {
  const Column& found = schema(table).columns()[schema(table).column(column)];
  used_[table].insert(column);
  return found;
}

void Tables::selectColumnsInUse() {
  for (int table = 0; table < size(); ++table)
    input_.select(table, {used_[table].begin(), used_[table].end()});
}

}  // namespace convoy::expressions
