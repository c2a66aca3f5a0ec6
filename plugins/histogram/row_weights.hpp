#pragma once

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "expressions/host_evaluation.hpp"

namespace convoy::histogram {

/// Works out a histogram's weights for each row of its table. It is a module of its own because an
/// expression can fail an event, which has to be known before any sink gets that event.
class RowWeights : public BatchProducer {
 public:
  /// Adds one to the job, for the histogram that reads `table`, and that `input` belongs to.
  static RowWeights& addFor(const NamedTables& input, const std::string& label,
                            const Input<AnyTable>& table) {
    auto& helper = input.addHelper<RowWeights>("Histogram", "weights of " + label);
    helper.program_.setOwnTable(table.moduleLabel() + "." + table.productName());
    return helper;
  }

  /// Adds a column of doubles, and returns the power of the event's weight in it, if it depends on
  /// that. Throws `Error` for a mistake in the expression.
  std::optional<int> addColumn(const std::string& expression, const std::string& key) {
    const int tables = program_.tables.size();
    values_.push_back(program_.compileWeight(expression, key));
    if (program_.tables.size() > tables) program_.requireTablesFor({}, "the histogram");
    columns_.push_back({key, ColumnType::Double});
    return values_.back().dependence.weightPower;
  }

  /// For weights that are right only if every event has the weight 1. Throws that as an `Error`,
  /// now if the source knows better, and else when such an event comes.
  void refuseWeightedEvents(const std::string& cause) {
    if (inputFactsOf(*this).weights == InputFacts::Weights::Some) throw Error(cause);
    refusal_ = cause;
  }

  void connect(NamedTables& input) {
    program_.tables.selectColumnsInUse();
    output_.emplace(this, "weights", "", schema_.emplace("weights", columns_));
    input.connect(configLabel(), "weights");
  }

  void produce(EventBatch& batch) const {
    if (refusal_ && !batch.weights().empty()) throw Error(*refusal_);
    expressions::HostEvaluation evaluation(program_, batch, workspace_, &*output_);
    for (std::size_t index = 0; index < values_.size(); ++index)
      evaluation.store(values_[index], columns_[index]);
    evaluation.reportFaults();
  }

 private:
  expressions::Program program_{this, [] { return std::vector<std::string>(); }};
  SlotState<expressions::HostEvaluation::Workspace> workspace_{this};
  std::vector<expressions::Expression> values_;
  std::vector<Column> columns_;
  std::optional<std::string> refusal_;
  std::optional<Schema> schema_;
  std::optional<Output<AnyTable>> output_;
};

}  // namespace convoy::histogram
