#include "expressions/host_kernels.hpp"

namespace convoy::expressions {

namespace {

template <class T>
bool storeIfItFits(double value, T& cell) {
  if constexpr (std::is_floating_point_v<T>) {
    cell = static_cast<T>(value);
    return true;
  } else {
    const Integer whole = static_cast<std::int64_t>(value);
    cell = static_cast<T>(whole);
    return cell == whole;
  }
}

Result* resultsOf(const Machine& machine, const Total& total) {
  return static_cast<Result*>(const_cast<void*>(machine.operands[total.result].values));
}

/// Works out `count`, `any`, `all` or a sum of integers with no loop over the rows of an event,
/// whose end the CPU could not predict. The sum of all values must fit 64 bits.
void foldByRunningSum(const Machine& machine, const Total& total, const KnownValues& known) {
  const auto [values, offsets] = known;
  const std::int64_t rows = offsets.back();
  const auto sumBefore =
      std::make_unique_for_overwrite<std::int64_t[]>(rows + 1);  // NOLINT(*-c-arrays)
  for (std::int64_t row = 0, sum = sumBefore[0] = 0; row < rows; ++row)
    sumBefore[row + 1] = sum += static_cast<std::int64_t>(values[row]);
  const bool isAny = total.stopsAt == 1, isAll = total.stopsAt == 0;
  Result* const results = resultsOf(machine, total);
  for (int event = 0; event + 1 < std::ssize(offsets); ++event) {
    const std::int64_t first = offsets[event], end = offsets[event + 1];
    const std::int64_t own = sumBefore[end] - sumBefore[first];
    const bool holds = isAny ? own > 0 : own == end - first;
    results[event] = {.integer = isAny || isAll ? static_cast<std::int64_t>(holds) : own};
  }
}

bool isRunningSum(const Total& total) {
  return !total.real && (total.combine == Op::Add || total.stopsAt == 0 || total.stopsAt == 1);
}

}  // namespace

void finish(const Machine& machine, const StoreColumn& work, const KnownValues& known) {
  visit(work.type, [&]<class T>(T) {
    for (int row = 0; row < known.size(); ++row) {
      const double value = known.values[row];
      if (!std::isfinite(value) || !storeIfItFits(value, static_cast<T*>(work.column)[row]))
        work(machine, known.placeOf(row));
    }
  });
}

void finish(const Machine& machine, const FoldRows& work, const KnownValues& known) {
  const Total total = work.total;
  const auto isSmall = [](double value) { return std::abs(value) <= INT32_MAX; };
  if (isRunningSum(total) && std::ranges::all_of(known.values, isSmall)) {
    foldByRunningSum(machine, total, known);
    return;
  }
  Result* const results = resultsOf(machine, total);
  const double start = total.real ? total.start.real : static_cast<double>(total.start.integer);
  const double bound = total.real ? HUGE_VAL : Shortcut::exactBelow;
  withOp<Op::Add>(total.combine, [&](auto combine) {
    for (int event = 0; event + 1 < std::ssize(known.offsets); ++event) {
      double sum = start;
      for (std::int64_t row = known.offsets[event]; row < known.offsets[event + 1]; ++row) {
        sum = combineReals(combine, sum, known.values[row]);
        if (!(std::abs(sum) < bound)) break;
      }
      // The extreme of no rows is beyond the bound too.
      if (!(std::abs(sum) < bound)) {
        work(machine, {event, event});
      } else if (total.real) {
        results[event] = {.real = sum};
      } else {
        results[event] = {.integer = static_cast<std::int64_t>(sum)};
      }
    }
  });
}

// It has no loop over the rows of an event, whose end the CPU could not predict.
std::vector<std::int64_t> chooseRows(const Machine& machine, int code, const KnownValues& known,
                                     int* rows) {
  std::vector<int> keptBefore(known.size() + 1);
  for (int row = 0, kept = 0; row < known.size(); ++row) {
    const double keeps = known.values[row];
    rows[kept] = row;
    kept += std::isnan(keeps) ? static_cast<int>(machine.valueOf(code, known.placeOf(row)).integer)
                              : static_cast<int>(keeps);
    keptBefore[row + 1] = kept;
  }
  std::vector<std::int64_t> offsets(known.offsets.size());
  std::ranges::transform(known.offsets, offsets.begin(),
                         [&](std::int64_t row) { return keptBefore[row]; });
  return offsets;
}

}  // namespace convoy::expressions
