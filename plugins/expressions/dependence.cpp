#include "expressions/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <convoy/services/coverage.hpp>

#include "expressions/functions.hpp"
#include "expressions/names.hpp"

namespace convoy::expressions {

namespace {

using Form = Syntax::Form;

/// Of a value that needs both.
Dependence both(Dependence one, Dependence other) {
  one.premises.merge(other.premises);
  one.readsTable |= other.readsTable;
  one.weightPower = std::max(one.weightPower, other.weightPower);
  return one;
}

/// Of a value that one of them may give alone.
Dependence either(Dependence one, Dependence other) {
  std::erase_if(one.premises,
                [&](const auto& premise) { return !other.premises.contains(premise); });
  other.premises.clear();
  return both(std::move(one), std::move(other));
}

/// Of a function that does not scale with its argument.
Dependence flattened(Dependence dependence) {
  if (dependence.weightPower) dependence.weightPower = 0;
  return dependence;
}

bool isCountOrSum(const Syntax& syntax) {
  return syntax.form == Form::Call && (syntax.words[0] == "count" || syntax.words[0] == "sum");
}

/// Not set unless it is a total that gives a number.
std::optional<double> valueWithoutRows(const Syntax& syntax) {
  static const std::map<std::string, double> values{
      {"count", 0}, {"sum", 0}, {"prod", 1}, {"min", HUGE_VAL}, {"max", -HUGE_VAL}};
  if (syntax.form != Form::Call || syntax.operands.size() != 1) return std::nullopt;
  const auto found = values.find(syntax.words[0]);
  return found != values.end() ? std::optional(found->second) : std::nullopt;
}

/// The truth of a comparison if the total on that side has no rows. Not set if the rest decides.
std::optional<bool> holdsWithoutRows(const Program& program, const Syntax& binary, int side) {
  const std::string& sign = binary.words[0];
  const std::optional<double> total = valueWithoutRows(binary.operands[side]);
  if (!total || !isComparison(binary)) return std::nullopt;
  double other = 0;  // Any finite number compares alike with an infinite one.
  if (auto constant = findConstant(program, binary.operands[1 - side])) {
    constant->makeReal();
    other = constant->code[0].constant.real;
  } else if (std::isfinite(*total) || valueWithoutRows(binary.operands[1 - side])) {
    return std::nullopt;
  }
  if (*total == other) return sign.ends_with('=') && sign != "!=";
  return sign == "!=" || sign.starts_with((*total < other) == (side == 0) ? '<' : '>');
}

/// How a part of an expression bears on the whole.
struct Role {
  bool isNegated = false;
  /// The whole is a condition, and only logical operators lie between the two.
  bool isTest = false;
};

class Finder {
 public:
  Finder(Program& program, bool isCondition)
      : program_(program),
        facts_(inputFactsOf(program.tables.reader())),
        isCondition_(isCondition) {}

  Dependence of(const Syntax& syntax, Role role = {}) {
    if (findConstant(program_, syntax)) return {};
    const std::vector<Syntax>& operands = syntax.operands;
    switch (syntax.form) {
      case Form::Name: return ofName(syntax);
      case Form::Index: return both(of(operands[0]), flattened(of(operands[1])));
      case Form::Unary:
        return of(operands[0],
                  syntax.words[0] == "!" ? Role{!role.isNegated, role.isTest} : Role());
      case Form::Binary: return ofBinary(syntax, role);
      case Form::Call: return ofCall(syntax, role);
      default: return both(flattened(of(operands[0])), either(of(operands[1]), of(operands[2])));
    }
  }

 private:
  Dependence ofTable(int table) const { return {program_.tables.whereMade(table), true}; }

  Dependence ofName(const Syntax& syntax) {
    using enum Origin::Kind;
    const auto [origin, column, hasOneRow, isBare] = findName(program_, syntax);
    if (origin.kind == Weight) return {.weightPower = 1};
    if (origin.kind == Defined) return program_.dependenceOfDefined.at(origin.column);
    const bool isLacking = (origin.kind == Run && facts_.lacksRun) ||
                           (origin.kind == LuminosityBlock && facts_.lacksBlock);
    // The zeros that a skim has stored in its place may be looked at, but not cut on.
    if (isLacking && (isCondition_ || !facts_.storesZeros))
      throw Mistake(syntax.place, InputFacts::lackOf(origin.kind == Run));
    if (origin.kind != Input) return {};
    Dependence dependence = ofTable(origin.table);
    const NamedTables& input = program_.tables.input();
    const bool isWeight =
        program_.tables.schema(origin.table).name() == "Weights" ||
        (input.moduleLabel(origin.table) == "source" &&
         facts_.weightColumns.contains(input.productName(origin.table) + "." + column.name));
    dependence.weightPower = isWeight ? 1 : column.notes.convoyWeightPower;
    return dependence;
  }

  Dependence ofBinary(const Syntax& syntax, Role role) {
    const std::string& sign = syntax.words[0];
    const bool isLogical = sign == "&&" || sign == "||" || sign == "&" || sign == "|";
    const auto ofSide = [&](int side) {
      return role.isTest && holdsWithoutRows(program_, syntax, side) == role.isNegated
                 ? ofArguments(syntax.operands[side], {})
                 : of(syntax.operands[side], isLogical ? role : Role());
    };
    Dependence left = ofSide(0), right = ofSide(1);
    if (isLogical && sign.starts_with('|') != role.isNegated)
      return flattened(either(std::move(left), std::move(right)));
    // Someone who adds up the rows of two tables takes one that was not made for empty.
    if (sign == "+" && left.readsTable && right.readsTable &&
        std::ranges::any_of(syntax.operands, isCountOrSum))
      return either(std::move(left), std::move(right));
    const int first = left.weightPower.value_or(0), second = right.weightPower.value_or(0);
    Dependence all = both(std::move(left), std::move(right));
    if (sign == "+" || sign == "-") return all;
    if (all.weightPower)
      all.weightPower = sign == "*" ? first + second : sign == "/" ? first - second : 0;
    return all;
  }

  // To drop the rows that match one of another table is to keep all where that was not made. So a
  // total asks for its table only in a condition that an empty one would fail.
  Dependence ofCall(const Syntax& syntax, Role role) {
    const std::string& name = syntax.words[0];
    const bool isLogical = name == "any" || name == "all";
    Dependence all = ofArguments(syntax, isLogical ? role : Role());
    const bool needsRows = role.isTest && name == (role.isNegated ? "all" : "any");
    if (program_.ownTable && (isLogical || valueWithoutRows(syntax)) && !needsRows)
      all.premises.clear();
    return all;
  }

  Dependence ofArguments(const Syntax& syntax, Role role) {
    const std::string& name = syntax.words[0];
    if (const auto table =
            name == "count" ? findCountedTable(program_, syntax.operands[0]) : std::nullopt)
      return ofTable(*table);
    Dependence all;
    for (const Syntax& argument : syntax.operands) all = both(std::move(all), of(argument, role));
    const bool scales =
        name == "abs" || name == "fabs" || name == "min" || name == "max" || name == "sum";
    return scales ? all : flattened(all);
  }

  Program& program_;
  const InputFacts& facts_;
  bool isCondition_;
};

}  // namespace

Dependence findDependence(Program& program, const Syntax& syntax, bool isCondition) {
  return Finder(program, isCondition).of(syntax, {.isTest = isCondition});
}

void Program::requireTablesFor(Dependence part, const std::string& what) const {
  if (ownTable) part.premises.merge(tables.whereMade(*ownTable));
  tables.input().requireWhere(part.premises, what);
}

}  // namespace convoy::expressions
