#pragma once

#include <convoy/batch.hpp>

#include "expressions/evaluation.hpp"

namespace convoy::histogram {

/// Works out a histogram's weights for each row of its table. It is a module of its own because an
/// expression can fail an event, which has to be known before any sink gets that event.
class RowWeights : public BatchProducer {
 public:
  /// Adds one to the job, for the table that `histogram` reads through `table`.
  static RowWeights& addFor(const Module& histogram, const std::string& label,
                            const detail::Link& table) {
    static const detail::ModuleType type = detail::describeModule<RowWeights>("Histogram", "");
    auto& helper = static_cast<RowWeights&>(
        detail::connectorOf(histogram).addHelper(type, "weights of " + label));
    helper.program_.setOwnTable(table.module + "." + table.name);
    return helper;
  }

  /// Adds a column of doubles, and returns the power of the event's weight in it, if it depends on
  /// that. Throws `Error` for a mistake in the expression.
  std::optional<int> addColumn(const std::string& expression, const std::string& key) {
    const std::size_t tables = program_.tables.links().size();
    values_.push_back(program_.compileWeight(expression, key));
    if (program_.tables.links().size() > tables) program_.requireTablesFor({}, "the histogram");
    columns_.push_back({key, ColumnType::Double});
    return values_.back().dependence.weightPower;
  }

  /// For weights that are right only if every event has the weight 1. Throws that as an `Error`,
  /// now if the source knows better, and else when such an event comes.
  void refuseWeightedEvents(const std::string& cause) {
    if (detail::inputFactsOf(*this).weights == detail::InputFacts::Weights::Some)
      throw Error(cause);
    refusal_ = cause;
  }

  void connect(const Module& histogram, detail::InputSpec& input) {
    program_.tables.selectColumnsInUse();
    convoyIgnoresIdentity = program_.ignoresIdentity();
    output_.emplace(this, "weights", "",
                    detail::ProductType{.schema = &schema_.emplace("weights", columns_)},
                    detail::Place::Device);
    detail::connectorOf(histogram).connect(histogram, input, configLabel(), *output_);
  }

  void produce(EventBatch& batch, BatchContext& gpu) const {
    if (refusal_ && batch.convoyMayBeWeighted()) throw Error(*refusal_);
    expressions::Evaluation evaluation(program_, gpu, &*output_);
    for (std::size_t index = 0; index < values_.size(); ++index)
      evaluation.store(values_[index], columns_[index]);
  }

 private:
  expressions::Program program_{this};
  std::vector<expressions::Expression> values_;
  std::vector<Column> columns_;
  std::optional<std::string> refusal_;
  std::optional<Schema> schema_;
  std::optional<detail::OutputSpec> output_;
};

}  // namespace convoy::histogram
