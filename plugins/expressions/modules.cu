#include <convoy/batch.hpp>

#include "expressions/device_evaluation.hpp"
#include "expressions/host_evaluation.hpp"
#include "expressions/keys.hpp"

namespace convoy::expressions {

/// Makes a table, named after the module, that has the columns of its own table and those it
/// defines.
class TableMaker : public BatchProducer {
 protected:
  void declareOutput(bool keepsEveryRow) {
    std::vector<Column> columns;
    TableNotes notes{.oneRow = true};
    if (program.ownTable) {
      const Schema& given = program.tables.schema(*program.ownTable);
      columns = given.columns();
      notes = {given.notes().oneRow && keepsEveryRow, given.notes().unreadable};
    }
    std::vector<std::string> copied;
    for (Column& column : columns) {
      const auto defined = std::ranges::find(program.defined, column.name, &Column::name);
      if (defined != program.defined.end()) {
        column = *defined;
      } else {
        copied.push_back(column.name);
      }
    }
    std::ranges::copy_if(
        program.defined, std::back_inserter(columns),
        [this](const Column& column) { return ownColumn(column.name) == nullptr; });
    output.emplace(this, configLabel(), "",
                   schema_.emplace(configLabel(), std::move(columns), std::move(notes)));
    if (const std::optional<int> own = program.ownTable) {
      originals.connect(program.tables.input().moduleLabel(*own),
                        program.tables.input().productName(*own));
      originals.select(0, copied);
      output->copyColumnsOf(originals);
    }
    program.tables.selectColumnsInUse();
  }
  /// Null unless the module's own table has a column of that name.
  const Column* ownColumn(const std::string& name) const {
    return program.ownTable ? program.tables.schema(*program.ownTable).find(name) : nullptr;
  }
  /// Those of the modules that its keys may name.
  virtual std::vector<std::string> labels() const = 0;

  Program program{this, [this] { return labels(); }};
  NamedTables originals{this};
  std::optional<Output<AnyTable>> output;
  SlotState<HostEvaluation::Workspace> workspace{this};

 private:
  std::optional<Schema> schema_;
};

class Select : public TableMaker {
 public:
  void configure() override {
    underKey(table_, [&] { program.setOwnTable(*table_); });
    if (*where_) {
      condition_ = underKey(where_, [&] { return program.compileCondition(**where_, "where"); });
      choice_.where = condition_.code;
    }
    if (*sortBy_) {
      key_ = underKey(sortBy_, [&] { return program.compileValue(**sortBy_, "sort_by"); });
      choice_.sortBy = key_.code;
      choice_.sortsReals = isReal(key_.type);
    } else if (*ascending_) {
      ascending_.reject("means nothing without sort_by");
    }
    choice_.ascending = *ascending_;
    choice_.mostRows = first_->value_or(choice_.mostRows);
    Dependence needed = condition_.dependence;
    needed.premises.merge(key_.dependence.premises);
    program.requireTablesFor(needed, "the rest of the condition");
    declareOutput(false);
  }

  void produce(EventBatch& batch) const {
    HostEvaluation evaluation(program, batch, workspace);
    run(evaluation);
    evaluation.reportFaults();
  }
  void produce(EventBatch& batch, BatchContext& gpu) const {
    DeviceEvaluation evaluation(program, batch, gpu);
    run(evaluation);
  }

 private:
  std::vector<std::string> labels() const override {
    return labelsIn(*table_, {{"", where_->value_or("")}, {"", sortBy_->value_or("")}});
  }

  template <class Evaluation>
  void run(Evaluation& evaluation) const {
    evaluation.foldTotals(condition_);
    evaluation.foldTotals(key_);
    evaluation.select(choice_, originals, *output);
  }

  Parameter<std::string> table_{this, "table", required, "The table to take rows from"};
  Parameter<std::optional<std::string>> where_{this, "where", std::nullopt,
                                               "The condition that a row has to meet"};
  Parameter<std::optional<std::string>> sortBy_{
      this, "sort_by", std::nullopt, "The expression to sort the rows by, the largest first"};
  Parameter<bool> ascending_{this, "ascending", false, "Whether to sort the smallest first"};
  Parameter<std::optional<int>> first_{
      this, "first", std::nullopt, "The most rows to keep, after sorting", {.atLeast = 0}};

  Expression condition_, key_;
  RowChoice choice_;
};
CONVOY_MODULE(Select, "Keeps the rows of a table that meet a condition, and can sort them");

class Define : public TableMaker {
 public:
  Define() { columns_.takesNumbersAsText = true; }

  void configure() override {
    constexpr std::size_t mostColumns = 1000;
    if (columns_->empty() || columns_->size() > mostColumns)
      columns_.reject("must have from 1 to " + std::to_string(mostColumns) + " columns");
    if (*table_) underKey(table_, [&] { program.setOwnTable(**table_); });
    for (const auto& column : *columns_)
      underKey(columns_, [&] { define(column.first, column.second); }, column.first);
    if (*table_) program.requireTablesFor({}, **table_);
    for (const auto& [name, dependence] : program.dependenceOfDefined) {
      if (dependence.readsTable) program.requireTablesFor(dependence, "column " + name);
    }
    declareOutput(true);
  }

  void produce(EventBatch& batch) const {
    HostEvaluation evaluation(program, batch, workspace, &*output);
    run(evaluation);
    evaluation.reportFaults();
  }
  void produce(EventBatch& batch, BatchContext& gpu) const {
    DeviceEvaluation evaluation(program, batch, gpu, &*output);
    run(evaluation);
  }

 private:
  std::vector<std::string> labels() const override {
    return labelsIn(table_->value_or(""), *columns_);
  }

  template <class Evaluation>
  void run(Evaluation& evaluation) const {
    if (program.ownTable) evaluation.copyRows(originals);
    for (std::size_t index = 0; index < values_.size(); ++index)
      evaluation.store(values_[index], program.defined[index]);
  }

  void define(const std::string& name, const std::string& text) {
    const auto isPlain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_';
    };
    if (ownColumn(name) == nullptr &&
        (name.empty() || !std::ranges::all_of(name, isPlain) || std::isdigit(name[0]) != 0))
      throw Error("a column's name has letters, digits and '_', and does not begin with a digit");
    const Column* replaced = ownColumn(name);
    const bool staysReal = replaced != nullptr && isReal(replaced->type);
    const std::string key = "column " + name;
    const Expression& value = values_.emplace_back(staysReal ? program.compileReal(text, key)
                                                             : program.compileValue(text, key));
    // A producer that reads a float could not take a double in its place.
    Column column{name, staysReal ? replaced->type : value.type, {.unit = value.notes.unit}};
    if (replaced != nullptr) column.notes = replaced->notes;
    column.notes.convoyWeightPower = value.dependence.weightPower;
    program.defined.push_back(column);
    program.dependenceOfDefined[name] = value.dependence;
  }

  Parameter<std::optional<std::string>> table_{
      this, "table", std::nullopt,
      "The table to add columns to; without it, each event gets one row"};
  Parameter<OrderedMapping> columns_{this, "columns", required,
                                     "The columns to add or replace, each with its expression"};

  std::vector<Expression> values_;
};
CONVOY_MODULE(Define, "Works out new columns, for each row of a table or for each event");

class Cut : public BatchFilter {
 public:
  void configure() override {
    condition_ = underKey(where_, [&] { return program_.compileCondition(*where_, "where"); });
    program_.requireTablesFor(condition_.dependence, "the rest of the condition");
    program_.tables.selectColumnsInUse();
  }

  void accept(FilterBatch& batch) const {
    HostEvaluation evaluation(program_, batch, workspace_);
    evaluation.rejectUnless(condition_, batch);
    evaluation.reportFaults();
  }
  void accept(EventBatch& batch, BatchContext& gpu, BatchDecision decision) const {
    DeviceEvaluation(program_, batch, gpu).rejectUnless(condition_, decision);
  }

 private:
  Parameter<std::string> where_{this, "where", required, "The condition that an event has to meet"};

  Program program_{this, [this] { return labelsIn("", {{"", *where_}}); }};
  SlotState<HostEvaluation::Workspace> workspace_{this};
  Expression condition_;
};
CONVOY_MODULE(Cut, "Passes the events that meet a condition");

}  // namespace convoy::expressions
