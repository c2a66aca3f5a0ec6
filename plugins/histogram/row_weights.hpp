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

  /// Adds a column of doubles. Throws `Error` for a mistake in the expression.
  void addColumn(const std::string& expression, const std::string& key) {
    values_.push_back(program_.compileDouble(expression, key));
    columns_.push_back({key, ColumnType::Double});
  }

  void connect(const Module& histogram, detail::InputSpec& input) {
    program_.tables.selectColumnsInUse();
    convoyIgnoresIdentity = program_.ignoresIdentity();
    output_.emplace(this, "weights", "",
                    detail::ProductType{.schema = &schema_.emplace("weights", columns_)},
                    detail::Place::Device);
    detail::connectorOf(histogram).connect(histogram, input, configLabel(), *output_);
  }

  void produce(EventBatch& /*batch*/, BatchContext& gpu) const {
    expressions::Evaluation evaluation(program_, gpu, &*output_);
    for (std::size_t index = 0; index < values_.size(); ++index)
      evaluation.store(values_[index], columns_[index]);
  }

 private:
  expressions::Program program_{this};
  std::vector<expressions::Expression> values_;
  std::vector<Column> columns_;
  std::optional<Schema> schema_;
  std::optional<detail::OutputSpec> output_;
};

}  // namespace convoy::histogram
