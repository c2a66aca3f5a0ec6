/// Checks the types of an expression, and turns it into instructions.
#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

#include <convoy/services/coverage.hpp>

#include "expressions/dependence.hpp"
#include "expressions/functions.hpp"
#include "expressions/names.hpp"

namespace convoy::expressions {

namespace {

using Form = Syntax::Form;

/// The table whose rows a total goes through.
struct Loop {
  std::optional<int> table;
  bool takesBareNames = false;  ///< They mean its element, and not the current row.
};

bool isTotal(const Syntax& syntax) {
  return syntax.form == Form::Call && findIn(totals, syntax) != nullptr;
}

[[noreturn]] void refuseCall(const Syntax& call) {
  const std::string& name = call.words[0];
  std::set<std::string_view> names;
  std::set<std::size_t> counts;
  for (const auto known :
       {std::span<const Function>(functions), std::span<const Function>(totals)}) {
    for (const Function& function : known) {
      names.insert(function.name);
      if (function.name == name) counts.insert(function.arguments);
    }
  }
  if (counts.empty()) {
    throw Mistake(call.place, fmt::format("there is no function '{}'; the functions are {}", name,
                                          fmt::join(names, ", ")));
  }
  throw Mistake(call.place, fmt::format("{} takes {} argument{}{}", name, fmt::join(counts, " or "),
                                        *counts.rbegin() != 1 ? "s" : "",
                                        name == "deltaR" ? ": eta1, phi1, eta2, phi2" : ""));
}

/// Why an instruction on integers can fail. Null if it cannot.
const char* integerFaultOf(Op op) {
  switch (op) {
    case Op::Divide:
    case Op::Remainder: return "divides an integer by zero";
    case Op::ShiftLeft:
    case Op::ShiftRight: return "shifts by other than 0 to 63 bits, or beyond 64 bits";
    case Op::Negate:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::BitAnd:
    case Op::BitOr: return "is too large for an integer of 64 bits";
    default: return nullptr;
  }
}

class Compiler {
 public:
  Compiler(Program& program, const std::string& text, const std::string& key)
      : program_(program), text_(text), key_(key) {}

  /// `wanted` may be `Bool` or `Double`.
  Expression run(std::optional<ColumnType> wanted, bool mustBeFinite) {
    const Syntax syntax = parse(text_);
    Fragment whole = wanted == ColumnType::Bool ? condition(syntax, {}) : compile(syntax, {});
    if (wanted == ColumnType::Double) whole.makeReal();
    whole.type = wanted.value_or(whole.type);
    const bool computed = whole.type == ColumnType::Int64 || whole.type == ColumnType::UInt64;
    Expression result{store(whole), std::move(totals_), whole.type, whole.notes};
    if (computed)
      result.ifTooLarge =
          fault(syntax, fmt::format("does not fit into a column of {}", typeName(whole.type)));
    if (mustBeFinite) result.ifTooLarge = fault(syntax, "is infinite or NaN");
    result.dependence = findDependence(program_, syntax, wanted == ColumnType::Bool);
    return result;
  }

 private:
  Fragment compile(const Syntax& syntax, const Loop& loop) {
    Fragment result = dispatch(syntax, loop);
    if (result.depth > deepestNesting) {
      throw Mistake(syntax.place, fmt::format("it is nested more than {} deep, which is the limit",
                                              deepestNesting));
    }
    return result;
  }

  Fragment dispatch(const Syntax& syntax, const Loop& loop) {
    if (auto constant = findConstant(program_, syntax)) return std::move(*constant);
    switch (syntax.form) {
      case Form::Name: return load(syntax, loop);
      case Form::Index: return loadIndexed(syntax, loop);
      case Form::Unary: return unary(syntax, loop);
      case Form::Binary: return binaryChain(syntax, loop);
      case Form::Call: return isTotal(syntax) ? total(syntax, loop) : call(syntax, loop);
      default: return conditional(syntax, loop);
    }
  }

  Fragment condition(const Syntax& syntax, const Loop& loop) {
    Fragment result = compile(syntax, loop);
    requireCondition(syntax, result);
    return result;
  }

  void requireCondition(const Syntax& syntax, const Fragment& compiled) const {
    if (compiled.isCondition()) return;
    throw Mistake(
        syntax.begin,
        fmt::format("a condition is needed here, but '{}' is a number; compare it with something",
                    excerpt(syntax)));
  }

  Fragment load(const Syntax& name, const Loop& loop) {
    const Named named = findName(program_, name);
    const bool inLoop = named.origin.table == loop.table && (!named.isBare || loop.takesBareNames);
    const RowOf row = named.hasOneRow ? RowOf::Event : inLoop ? RowOf::Element : RowOf::Current;
    if (row == RowOf::Current && named.origin.table != program_.ownTable) {
      throw Mistake(name.place,
                    fmt::format("{0} has a value for each row of its table; take one, "
                                "as in {0}[0], or use sum, prod, min, max, count, any or all",
                                excerpt(name)));
    }
    const ColumnType type = named.column.type;
    return {{{.op = Op::Load, .row = row, .type = type, .operand = operand(named.origin)}},
            type,
            named.column.notes,
            1,
            row == RowOf::Current};
  }

  Fragment loadIndexed(const Syntax& syntax, const Loop& loop) {
    Named named = findName(program_, syntax.operands[0]);
    named.origin.needsOffsets = true;
    if (named.origin.kind != Origin::Kind::Input &&
        (named.origin.kind != Origin::Kind::Defined || !program_.ownTable))
      throw Mistake(syntax.place,
                    fmt::format("{} has only one value", excerpt(syntax.operands[0])));
    Fragment result = compile(syntax.operands[1], loop);
    if (isReal(result.type) || result.isCondition())
      throw Mistake(syntax.operands[1].begin,
                    "an index has to be an integer; a Select keeps the rows that meet a condition");
    if (result.isConstant() && result.code[0].constant.integer < 0)
      throw Mistake(syntax.operands[1].begin,
                    "an index counts from 0; the last row of t is count(t) - 1");
    result.type = named.column.type;
    result.notes = named.column.notes;
    result.code.push_back(
        {.op = Op::LoadIndexed,
         .type = result.type,
         .operand = operand(named.origin),
         .fault = fault(
             syntax, "has an index that is outside the table's rows; test count(...) before it")});
    return result;
  }

  Fragment unary(const Syntax& syntax, const Loop& loop) {
    const Function* known = findIn(operators, syntax);
    std::array argument{compile(syntax.operands[0], loop)};
    Fragment& value = argument[0];
    if (known == nullptr) return std::move(value);
    if (known->op == Op::Not) requireCondition(syntax.operands[0], value);
    if (known->op == Op::Negate && value.isConstant()) {
      const Value given = value.code[0].constant;
      if (isReal(value.type)) return Fragment::constant({.real = -given.real}, value.type);
      if (-given.integer >= leastInteger)
        return Fragment::constant({.integer = -given.integer}, ColumnType::Int64);
    }
    return applied(syntax, known->op, argument);
  }

  /// A long sum is as deep as it is long, so this goes down its left side without recursion.
  Fragment binaryChain(const Syntax& syntax, const Loop& loop) {
    std::vector<const Syntax*> steps;
    const Syntax* first = &syntax;
    for (; first->form == Form::Binary; first = first->operands.data()) steps.push_back(first);
    Fragment result = compile(*first, loop);
    for (const Syntax* step : steps | std::views::reverse)
      result = binary(*step, {std::move(result), compile(step->operands[1], loop)});
    return result;
  }

  Fragment binary(const Syntax& syntax, std::array<Fragment, 2> sides) {
    const Op op = findIn(operators, syntax)->op;
    if (isComparison(syntax) && isComparison(syntax.operands[0]) && !syntax.operands[0].bracketed)
      throw Mistake(syntax.place, "comparisons do not chain; write a < x && x < b");
    if (op == Op::AndThen || op == Op::OrElse) {
      for (const std::size_t side : {0, 1}) requireCondition(syntax.operands[side], sides.at(side));
      return shortCircuit(op, std::move(sides[0]), sides[1]);
    }
    if (op >= Op::BitAnd && op <= Op::ShiftRight &&
        (isRealOperation(op, sides) || sides[0].isCondition() != sides[1].isCondition())) {
      throw Mistake(
          syntax.place,
          fmt::format("{} works on the bits of two integers; conditions are joined by && and ||",
                      syntax.words[0]));
    }
    return applied(syntax, op, sides);
  }

  Fragment conditional(const Syntax& syntax, const Loop& loop) {
    Fragment test = condition(syntax.operands[0], loop);
    Fragment ifTrue = compile(syntax.operands[1], loop);
    return choose(std::move(test), std::move(ifTrue), compile(syntax.operands[2], loop));
  }

  Fragment call(const Syntax& syntax, const Loop& loop) {
    const Function* function = findIn(functions, syntax);
    if (function == nullptr) refuseCall(syntax);
    if (function->arguments == 0) return draw(function->op, loop);
    std::vector<Fragment> arguments;
    arguments.reserve(syntax.operands.size());
    for (const Syntax& argument : syntax.operands) arguments.push_back(compile(argument, loop));
    if (function->makesReal) arguments[0].makeReal();
    return applied(syntax, function->op, arguments);
  }

  Fragment draw(Op op, const Loop& loop) {
    inputFactsOf(program_.tables.reader()).drawsRandom = true;
    const std::optional<int> table = loop.table ? loop.table : program_.ownTable;
    const RowOf row = loop.table ? RowOf::Element : table ? RowOf::Current : RowOf::Event;
    return {
        {{.op = op,
          .row = row,
          .operand = operand({Origin::Kind::RandomKey, table.value_or(0), "", table.has_value()}),
          .constant = {.integer = program_.randomCalls++}}},
        ColumnType::Double,
        {},
        1,
        row == RowOf::Current};
  }

  Fragment applied(const Syntax& syntax, Op op, std::span<Fragment> arguments) {
    const char* cause = isRealOperation(op, arguments) ? nullptr : integerFaultOf(op);
    return apply(op, arguments, cause != nullptr ? fault(syntax, cause) : noFault);
  }

  Fragment total(const Syntax& syntax, const Loop& outer) {
    const std::string& name = syntax.words[0];
    const Syntax& argument = syntax.operands[0];
    if (const auto table = name == "count" ? findCountedTable(program_, argument) : std::nullopt)
      return {{{.op = Op::CountRows, .operand = operand({Origin::Kind::Input, *table, "", true})}},
              ColumnType::Int64};

    const Loop loop = loopOf(syntax);
    const bool decides = name == "any" || name == "all";
    Fragment each =
        decides || name == "count" ? condition(argument, loop) : compile(argument, loop);
    if (each.usesCurrentRow && outer.table == program_.ownTable)
      throw Mistake(syntax.place,
                    "a total within a total cannot see the outer row; give the inner one a column "
                    "of its own");
    const RowOf row = each.usesCurrentRow ? RowOf::Current : RowOf::Event;
    Total total{.code = store(each),
                .combine = findIn(totals, syntax)->op,
                .real = isReal(each.type),
                .rows = operand({Origin::Kind::Input, *loop.table, "", true}),
                .result = operand(
                    {row == RowOf::Event ? Origin::Kind::TotalOfEvent : Origin::Kind::TotalOfRow}),
                .forEach = row};
    if (decides) {
      total.start.integer = name == "all" ? 1 : 0;
      total.stopsAt = name == "all" ? 0 : 1;
    } else if (total.combine == Op::Add || total.combine == Op::Multiply) {
      startSumOrProduct(syntax, total, each);
    } else {
      startExtreme(syntax, total);
    }
    totals_.push_back(total);
    return {{{.op = Op::LoadTotal, .real = total.real, .row = row, .operand = total.result}},
            each.type,
            {.unit = each.notes.unit},
            1,
            each.usesCurrentRow,
            each.choosesAmongFloats};
  }

  /// `each` gets the type and the notes of the result.
  void startSumOrProduct(const Syntax& syntax, Total& total, Fragment& each) {
    if (each.type != ColumnType::UInt64)
      each.type = total.real ? ColumnType::Double : ColumnType::Int64;
    each.choosesAmongFloats = false;
    if (!total.real && syntax.words[0] != "count")
      total.ifTooLarge = fault(syntax, integerFaultOf(Op::Add));
    if (total.combine == Op::Add) return;
    total.start = total.real ? Value{.real = 1} : Value{.integer = 1};
    each.notes = {};
  }

  void startExtreme(const Syntax& syntax, Total& total) {
    const bool least = total.combine == Op::Min;
    if (total.real) {
      total.start = {.real = least ? HUGE_VAL : -HUGE_VAL};
    } else {
      total.start.integer = least ? greatestInteger : leastInteger;
      total.ifEmpty = fault(syntax, "has no value, since the table has no rows");
    }
  }

  /// A total goes through the one table that its argument names. If that is not the module's own,
  /// or is named in full, the bare names go on meaning the current row.
  Loop loopOf(const Syntax& syntax) {
    std::set<int> named;
    bool hasBareName = false;
    collectTables(syntax.operands[0], named, hasBareName);
    if (named.size() > 1 && program_.ownTable) named.erase(*program_.ownTable);
    if (named.size() == 1) return {*named.begin()};
    if (named.empty() && hasBareName) return {program_.ownTable, true};
    throw Mistake(
        syntax.place,
        named.empty()
            ? fmt::format("{} goes through the rows of a table, but its argument has only one "
                          "value; a total within a total cannot see the outer row",
                          syntax.words[0])
            : fmt::format("{} goes through one table, but its argument names {} and {}",
                          syntax.words[0], program_.tables.nameOf(*named.begin()),
                          program_.tables.nameOf(*named.rbegin())));
  }

  void collectTables(const Syntax& syntax, std::set<int>& named, bool& hasBareName) {
    if (isTotal(syntax) || findConstant(program_, syntax)) return;
    if (syntax.form == Form::Name) {
      const Named found = findName(program_, syntax);
      if (!found.hasOneRow && !found.isBare) named.insert(found.origin.table);
      hasBareName |= !found.hasOneRow && found.isBare;
    }
    for (const Syntax& inner :
         std::span(syntax.operands).subspan(syntax.form == Form::Index ? 1 : 0))
      collectTables(inner, named, hasBareName);
  }

  int store(const Fragment& fragment) {
    const auto start = static_cast<int>(program_.code.size());
    program_.code.insert(program_.code.end(), fragment.code.begin(), fragment.code.end());
    program_.code.push_back({Op::Return});
    return start;
  }

  int operand(const Origin& origin) {
    program_.operands.push_back(origin);
    return static_cast<int>(program_.operands.size()) - 1;
  }

  Fault fault(const Syntax& syntax, const std::string& cause) {
    program_.faults.push_back(fmt::format("in {}, '{}' {}", key_, excerpt(syntax), cause));
    return static_cast<Fault>(program_.faults.size()) - 1;
  }

  std::string excerpt(const Syntax& syntax) const {
    constexpr std::size_t longest = 80;
    const std::string whole = text_.substr(syntax.begin, syntax.end - syntax.begin);
    return whole.size() > longest ? fmt::format("{:.{}}...", whole, longest) : whole;
  }

  Program& program_;
  const std::string& text_;
  const std::string& key_;
  std::vector<Total> totals_;
};

Expression compile(Program& program, const std::string& text, const std::string& key,
                   std::optional<ColumnType> wanted, bool mustBeFinite = false) {
  try {
    return Compiler(program, text, key).run(wanted, mustBeFinite);
  } catch (const Mistake& mistake) {
    throw Error(mistake.shownIn(text));
  }
}

}  // namespace

void Program::setOwnTable(const std::string& name) {
  const std::size_t dot = name.find('.');
  ownTable = tables.find(name.substr(0, dot), dot != std::string::npos ? name.substr(dot + 1) : "");
}

Expression Program::compileValue(const std::string& text, const std::string& key) {
  return compile(*this, text, key, std::nullopt);
}

Expression Program::compileReal(const std::string& text, const std::string& key) {
  return compile(*this, text, key, ColumnType::Double);
}

Expression Program::compileWeight(const std::string& text, const std::string& key) {
  return compile(*this, text, key, ColumnType::Double, true);
}

Expression Program::compileCondition(const std::string& text, const std::string& key) {
  return compile(*this, text, key, ColumnType::Bool);
}

}  // namespace convoy::expressions
