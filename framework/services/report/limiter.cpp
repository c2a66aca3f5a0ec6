#include "report/limiter.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace convoy::detail {

namespace {

using Row = Report::Row;

template <class Measure>
const Row& largest(const Report& report, const Measure& measure) {
  return *std::ranges::max_element(report.rows, {}, measure);
}

template <class Measure>
double total(const Report& report, const Measure& measure) {
  double sum = 0;
  for (const Row& row : report.rows) sum += measure(row);
  return sum;
}

Limiter blame(const Report& report, const Row& row, std::string reason) {
  if (row.transfer) return {"transfers", "", std::move(reason)};
  return {&row == report.rows.data() ? "source"
          : row.sink                 ? "sink"
                                     : "module",
          row.label, std::move(reason)};
}

}  // namespace

// Three things on the host can be saturated: the serial reading, the serial stage of a sink, and
// the workers. If none is, the batches were waiting, and the longest wait is to blame.
Limiter findLimiter(const Report& report) {
  constexpr double saturated = 0.6;
  // There are more batches than workers, so a job that only they hold back leaves them no pause.
  constexpr double allBusy = 0.8;
  const auto host = [](const Row& row) { return row.stats.hostSeconds; };
  const auto sink = [](const Row& row) { return row.sink ? row.stats.serialSeconds : 0; };
  const auto away = [](const Row& row) {
    return row.transfer ? 0 : row.stats.deviceSeconds + row.stats.waitSeconds;
  };
  const auto moving = [](const Row& row) { return row.transfer ? row.stats.deviceSeconds : 0; };
  const double seconds = std::max(report.seconds * report.ranks, 1e-9);
  const double reading = report.readSeconds / seconds;
  const double writing = sink(largest(report, sink)) / seconds;
  const double working = total(report, host) / seconds / report.threads;

  if (std::max(reading, writing) > saturated) {
    if (reading > writing)
      return blame(report, report.rows[0],
                   fmt::format("reading, which is serial, took {:.0f}% of the job", 100 * reading));
    return blame(
        report, largest(report, sink),
        fmt::format("its writing, which is serial, took {:.0f}% of the job", 100 * writing));
  }
  const double waits = total(report, away) + total(report, moving);
  if (working > allBusy || waits < total(report, host)) {
    const Row& row = largest(report, host);
    return blame(
        report, row,
        fmt::format("{} took {:.0f}% of the time on the host, where the threads were {:.0f}% busy",
                    row.transfer ? "the " + row.label : "it",
                    100 * host(row) / std::max(total(report, host), 1e-12), 100 * working));
  }
  const Row& row = largest(report, away);
  if (total(report, moving) > total(report, away)) {
    return {"transfers", "",
            fmt::format("they took {:.0f}% of the time on the device",
                        100 * total(report, moving) / waits)};
  }
  return blame(
      report, row,
      fmt::format("it took {:.0f}% of the time {}", 100 * away(row) / std::max(waits, 1e-12),
                  row.stats.waitSeconds > row.stats.deviceSeconds ? "in waits" : "on the device"));
}

}  // namespace convoy::detail
