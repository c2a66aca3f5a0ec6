#pragma once

#include <deque>

#include "expressions/binding.hpp"
#include "expressions/host_kernels.hpp"

namespace convoy::expressions {

/// Runs a program on one batch, on the host.
class HostEvaluation {
 public:
  /// Memory that serves one batch after another.
  struct Workspace {
    std::deque<std::vector<Result>> totals;
    std::vector<double> known;
    std::vector<Fault> faults;
    std::vector<int> rows;
    std::vector<Integer> keys;
  };

  /// Makes `output`, if that is given, with as many rows as the program's own table has.
  HostEvaluation(const Program& program, EventBatch& batch, const SlotState<Workspace>& workspace,
                 const Output<AnyTable>* output = nullptr);

  /// Fills a column of the output.
  void store(const Expression& expression, const Column& column);
  void rejectUnless(const Expression& condition, FilterBatch& batch);
  /// Fills the columns of the output that are copies of the first of `originals`.
  void copyRows(const NamedTables& originals);
  /// Makes `output` of some rows of the program's own table, which `originals` has too. The totals
  /// of the expressions in `choice` have to be folded first.
  void select(const RowChoice& choice, const NamedTables& originals,
              const Output<AnyTable>& output);
  void foldTotals(const Expression& expression);
  /// Fails each event for which an expression has. Call it last.
  void reportFaults();

 private:
  friend class Binding;

  const std::int64_t* offsets(int table) const { return binding_.offsetsOf(table).data(); }
  Result* results(std::int64_t count);
  template <class T>
  const T* keep(std::vector<T> values) {
    const auto own = std::make_shared<const std::vector<T>>(std::move(values));
    kept_.push_back(own);
    return own->data();
  }

  /// Without offsets, it is taken for each event.
  KnownValues takeShortcut(int code, Offsets offsets);
  /// Sorts each event's rows, and keeps the first. It changes the offsets to suit.
  void orderRows(const RowChoice& choice, std::vector<std::int64_t>& offsets);
  void copy(const NamedTables& originals, const int* rows);

  const Program& program_;
  EventBatch& batch_;
  Workspace& workspace_;
  Binding binding_;
  std::size_t totalsInUse_ = 0;
  std::vector<std::shared_ptr<const void>> kept_;
  Machine machine_{};
};

}  // namespace convoy::expressions
