#pragma once

#include <algorithm>
#include <map>

#include "expressions/instructions.hpp"
#include "expressions/tables.hpp"

namespace convoy::expressions {

struct Dependence {
  /// What holds for every event for which it has a value. For a condition that is where it is true.
  NamedTables::Premises premises{};
  bool readsTable = false;
  std::optional<int> weightPower{};  ///< As `ColumnNotes::convoyWeightPower`.
};

/// One compiled expression of a `Program`.
struct Expression {
  int code = 0;                 ///< Where its instructions begin.
  std::vector<Total> totals{};  ///< To be worked out before it, in this order.
  ColumnType type = ColumnType::Double;
  ColumnNotes notes{};         ///< Those of the column whose values it gives, if there is one.
  Fault ifTooLarge = noFault;  ///< For a column of its type.
  Dependence dependence{};
};

/// What an operand of the instructions stands for.
struct Origin {
  enum class Kind : std::uint8_t {
    Input,
    Defined,
    TotalOfEvent,
    TotalOfRow,
    Number,
    Run,
    LuminosityBlock,
    Weight,
    RandomKey
  };

  Kind kind;
  int table = 0;
  std::string column{};  ///< Empty if only the table's offsets are needed.
  bool needsOffsets = false;
};

/// The expressions of one module, which share their tables and their instructions.
struct Program {
  Program(Module* owner, const std::function<std::vector<std::string>()>& labels)
      : tables(owner, labels) {}

  /// Has the expressions work on each row of a table, which is given as in a config. Without one,
  /// they work on each event. Throws `Error`.
  void setOwnTable(const std::string& name);
  /// These throw an `Error` that shows the place of the mistake. `key` names the expression
  /// in the message of an event that fails.
  Expression compileValue(const std::string& text, const std::string& key);
  Expression compileReal(const std::string& text, const std::string& key);
  /// A double, which fails the event unless it is finite.
  Expression compileWeight(const std::string& text, const std::string& key);
  Expression compileCondition(const std::string& text, const std::string& key);

  /// To be called once all are compiled. Throws `Error` if the module would not run for some event
  /// that has its own table and all that the `part` needs. `what` names that part.
  void requireTablesFor(Dependence part, const std::string& what) const;

  Tables tables;
  std::optional<int> ownTable;
  /// The columns that the module has added so far, which later expressions can name.
  std::vector<Column> defined;
  std::map<std::string, Dependence> dependenceOfDefined;

  std::vector<Instruction> code;
  std::vector<Origin> operands;
  std::vector<std::string> faults;
  int randomCalls = 0;
};

constexpr bool isReal(ColumnType type) {
  return type == ColumnType::Float || type == ColumnType::Double;
}

}  // namespace convoy::expressions
