#include "expressions/host_evaluation.hpp"

namespace convoy::expressions {

namespace {

template <class T>
T* withRoomFor(std::int64_t count, std::vector<T>& values) {
  if (std::ssize(values) < count) values.resize(count);
  return values.data();
}

}  // namespace

HostEvaluation::HostEvaluation(const Program& program, EventBatch& batch,
                               const SlotState<Workspace>& workspace,
                               const Output<AnyTable>* output)
    : program_(program),
      batch_(batch),
      workspace_(batch[0].state(workspace)),
      binding_(program, batch,
               [&](int table) { return batch.read(program.tables.input(), table); }) {
  if (output != nullptr) binding_.made = batch.create(*output, binding_.ownOffsets());
  workspace_.faults.assign(program.faults.empty() ? 0 : batch.size(), noFault);
  machine_ = {program.code.data(), keep(binding_.locateOperands(*this)),
              program.ownTable ? offsets(*program.ownTable) : nullptr, nullptr,
              workspace_.faults.data()};
}

Result* HostEvaluation::results(std::int64_t count) {
  if (totalsInUse_ == workspace_.totals.size()) workspace_.totals.emplace_back();
  return withRoomFor(count, workspace_.totals[totalsInUse_++]);
}

KnownValues HostEvaluation::takeShortcut(int code, Offsets offsets) {
  const std::int64_t rows = offsets.empty() ? batch_.size() : offsets.back();
  const std::span known(withRoomFor(rows, workspace_.known), rows);
  Shortcut(machine_.operands, offsets).run(machine_.code + code, known);
  return {known, offsets};
}

void HostEvaluation::foldTotals(const Expression& expression) {
  for (const Total& total : expression.totals) {
    if (total.forEach == RowOf::Event) {
      const Offsets rows = binding_.offsetsOf(program_.operands[total.rows].table);
      finish(machine_, FoldRows{total}, takeShortcut(total.code, rows));
      continue;
    }
    const Offsets own = binding_.ownOffsets();
    for (int event = 0; event < batch_.size(); ++event) {
      for (auto row = static_cast<int>(own[event]); row < own[event + 1]; ++row)
        FoldRows{total}(machine_, {event, row});
    }
  }
}

void HostEvaluation::store(const Expression& expression, const Column& column) {
  foldTotals(expression);
  finish(machine_,
         StoreColumn{expression.code, column.type, expression.ifTooLarge,
                     binding_.madeColumn(column.name)},
         takeShortcut(expression.code, program_.ownTable ? binding_.ownOffsets() : Offsets()));
}

void HostEvaluation::rejectUnless(const Expression& condition, FilterBatch& batch) {
  foldTotals(condition);
  const KnownValues known = takeShortcut(condition.code, {});
  for (int event = 0; const double passes : known.values) {
    batch.rejectUnless(event, std::isnan(passes)
                                  ? machine_.valueOf(condition.code, {event, event}).integer != 0
                                  : passes > 0);
    ++event;
  }
}

void HostEvaluation::copyRows(const NamedTables& originals) { copy(originals, nullptr); }

void HostEvaluation::copy(const NamedTables& originals, const int* rows) {
  const std::vector<CopiedColumn> columns = binding_.copiesOf(batch_.read(originals, 0).rows);
  CopiedColumns{columns.data(), static_cast<int>(columns.size())}.copy(
      Block(0, 1, nullptr), 0, binding_.made.value().size(), rows);
}

void HostEvaluation::select(const RowChoice& choice, const NamedTables& originals,
                            const Output<AnyTable>& output) {
  const Offsets own = binding_.ownOffsets();
  int* rows = withRoomFor(own.back(), workspace_.rows);
  std::vector<std::int64_t> kept;
  if (choice.where != RowChoice::none) {
    kept = chooseRows(machine_, choice.where, takeShortcut(choice.where, own), rows);
  } else {
    kept.assign(own.begin(), own.end());
    std::iota(rows, rows + own.back(), 0);
  }
  if (choice.sortBy != RowChoice::none || choice.mostRows < INT32_MAX) orderRows(choice, kept);
  binding_.made = batch_.create(output, kept);
  copy(originals, rows);
}

void HostEvaluation::orderRows(const RowChoice& choice, std::vector<std::int64_t>& offsets) {
  Integer* keys = withRoomFor(binding_.ownOffsets().back(), workspace_.keys);
  int *const rows = workspace_.rows.data(), *first = rows;
  for (int event = 0; event < batch_.size(); ++event) {
    const std::span own(first, rows + offsets[event + 1]);
    const std::span kept = own.first(std::min<std::size_t>(own.size(), choice.mostRows));
    if (choice.sortBy != RowChoice::none) {
      for (const int row : own)
        keys[row] = choice.keyOf(machine_.valueOf(choice.sortBy, {event, row}));
      const auto keyOf = [keys](int row) { return std::pair(keys[row], row); };
      kept.size() < own.size()
          ? std::ranges::partial_sort(own, own.begin() + std::ssize(kept), {}, keyOf)
          : std::ranges::sort(own, {}, keyOf);
    }
    offsets[event + 1] = offsets[event];
    for (const int row : kept) rows[offsets[event + 1]++] = row;
    first += own.size();
  }
}

void HostEvaluation::reportFaults() {
  for (int event = 0; const Fault fault : workspace_.faults) {
    if (fault != noFault) batch_.fail(event, program_.faults[fault]);
    ++event;
  }
}

}  // namespace convoy::expressions
