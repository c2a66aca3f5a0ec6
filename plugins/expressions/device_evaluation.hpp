#pragma once

#include <bit>

#include "expressions/binding.hpp"

namespace convoy::expressions {

/// Records the launches that run a program on one batch. Its functions are those of
/// `HostEvaluation`.
class DeviceEvaluation {
 public:
  DeviceEvaluation(const Program& program, EventBatch& batch, BatchContext& gpu,
                   const Output<AnyTable>* output = nullptr)
      : program_(program),
        gpu_(gpu),
        events_(batch.size()),
        binding_(program, batch, [&](int table) {
          const auto [rows, offsets] = gpu.read(program.tables.input(), table);
          return Columns<AnyTable::ConstView>{rows.raw(), offsets};
        }) {
    if (output != nullptr) binding_.made = gpu.create(*output, binding_.ownOffsets()).raw();
    std::vector<BatchCheck> checks;
    checks.reserve(program.faults.size());
    for (const std::string& cause : program.faults) checks.push_back(gpu.check(cause.c_str()));
    machine_ = {keep(program.code), keep(binding_.locateOperands(*this)),
                program.ownTable ? offsets(*program.ownTable) : nullptr, keep(checks), nullptr};
  }

  void store(const Expression& expression, const Column& column) {
    foldTotals(expression);
    launch(RowOf::Current, StoreColumn{expression.code, column.type, expression.ifTooLarge,
                                       binding_.madeColumn(column.name)});
  }

  void rejectUnless(const Expression& condition, BatchDecision decision) {
    foldTotals(condition);
    launch(RowOf::Event, RejectUnless{condition.code, decision});
  }

  void copyRows(const NamedTables& originals) {
    if (const CopiedColumns columns = copiesOf(originals); columns.count > 0)
      gpu_.launch<copyAllRows>(gridForRows(), machine_, columns);
  }

  void select(const RowChoice& choice, const NamedTables& originals,
              const Output<AnyTable>& output) {
    binding_.made = gpu_.create(output, binding_.ownOffsets()).raw();
    const std::int64_t rows = binding_.ownOffsets().back(),
                       sorted = choice.sortBy != RowChoice::none ? rows : 0;
    const RowOrder order{gpu_.scratch<int>(rows).raw(), gpu_.scratch<int>(sorted).raw(),
                         gpu_.scratch<Integer>(sorted).raw()};
    gpu_.launch<selectRows>(gridForRows(), machine_, choice, order, copiesOf(originals),
                            gpu_.resize(output));
  }

  void foldTotals(const Expression& expression) {
    for (const Total& total : expression.totals) launch(total.forEach, FoldRows{total});
  }

 private:
  friend class Binding;

  const std::int64_t* offsets(int table) {
    const std::int64_t*& uploaded = uploadedOffsets_[table];
    return uploaded != nullptr ? uploaded : uploaded = gpu_.upload(binding_.offsetsOf(table)).raw();
  }
  Result* results(std::int64_t count) { return gpu_.scratch<Result>(count).raw(); }
  template <class T>
  const T* keep(const std::vector<T>& values) {
    return gpu_.upload(values).raw();
  }

  CopiedColumns copiesOf(const NamedTables& originals) {
    const std::vector<CopiedColumn> columns = binding_.copiesOf(gpu_.read(originals, 0).rows.raw());
    return {keep(columns), static_cast<int>(columns.size())};
  }

  Grid gridForRows() {
    const auto rows = static_cast<unsigned>(binding_.ownOffsets().back() / events_);
    return {events_, static_cast<int>(std::clamp(std::bit_floor(rows), 32U, 256U))};
  }

  template <class Work>
  void launch(RowOf each, const Work& work) {
    if (each == RowOf::Current && program_.ownTable) {
      gpu_.launch<onRows<Work>>(gridForRows(), machine_, work);
    } else {
      gpu_.forEach<onEvent<Work>>(events_, machine_, work);
    }
  }

  const Program& program_;
  BatchContext& gpu_;
  int events_;
  Binding binding_;
  std::map<int, const std::int64_t*> uploadedOffsets_;
  Machine machine_{};
};

}  // namespace convoy::expressions
