#include "report/summary.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

#include "report/limiter.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

bool hasWeights(const Report& report) {
  const Report::NodeStats& read = report.rows[0].stats;
  const auto events = static_cast<double>(read.passed);
  return !std::isnan(read.sumW) && (read.sumW != events || read.sumW2 != events);
}

/// Empty if the count of the events that were read says it all.
std::string describeSample(const Report& report) {
  const std::optional<SampleTotals>& sample = report.sample;
  if (!sample) return "sample: unknown; the input is a skim that lacks totals for these weights\n";
  if (!hasWeights(report) && !sample->crossSection && sample->events <= report.read) return "";
  std::string text = fmt::format("sample: {} events before any cut, whose weights sum to {:.8g}",
                                 sample->events, sample->sumW);
  if (sample->crossSection)
    text += fmt::format("; cross-section {:.6g} +- {:.2g} pb", sample->crossSection->value,
                        sample->crossSection->error);
  return text + "\n";
}

}  // namespace

std::string formatRate(double perSecond) {
  if (perSecond >= 1e6) return fmt::format("{:.2f} M", perSecond / 1e6);
  if (perSecond >= 1e4) return fmt::format("{:.1f} k", perSecond / 1e3);
  return fmt::format("{:.{}f}", perSecond, perSecond < 10 ? 2 : 0);
}

std::string summarize(const Report& report) {
  std::size_t width = 0;
  for (const Report::Row& row : report.rows) width = std::max(width, row.label.size());
  const auto weighted = [&](const std::string& cell) {
    return hasWeights(report) ? fmt::format(" {:>13}", cell) : "";
  };
  const auto line = [&](const auto&... cells) {
    return fmt::format("{1:<{0}} {2:>10} {3:>10}{4} {5:>11} {6:>11} {7:>9} {8:>10}\n", width,
                       cells...);
  };
  const auto bytes = [](auto count) { return formatBytes(static_cast<double>(count)); };
  std::string text = line("module", "events", "passed", weighted("weighted"), "host time",
                          "GPU time", "launches", "moved");
  for (const Report::Row& row : report.rows) {
    const Report::NodeStats& stats = row.stats;
    text += line(row.label, stats.seen, stats.passed, weighted(fmt::format("{:.7g}", stats.sumW)),
                 formatSeconds(stats.hostSeconds),
                 stats.deviceSeconds > 0 ? formatSeconds(stats.deviceSeconds) : "-",
                 stats.launches > 0 ? std::to_string(stats.launches) : "-",
                 stats.bytes > 0 ? bytes(stats.bytes) : "-");
  }
  text += fmt::format("\n{} events in {}, {} a second", report.read, formatSeconds(report.seconds),
                      formatRate(static_cast<double>(report.read) / report.seconds));
  if (!report.skipped.empty())
    text += fmt::format("; {} failed and were skipped", report.skipped.size());
  if (report.ranks > 1) text += fmt::format(", on {} ranks", report.ranks);
  if (report.reruns > 0)
    text += fmt::format("; {} batches were run again for lack of memory", report.reruns);
  text += fmt::format("\nthreads: {}; largest batch: {}; peak memory: ", report.threads,
                      report.batchSize);
  for (const auto& [peak, kind] : {std::pair(report.peakDeviceBytes, "device"),
                                   {report.peakPinnedBytes, "pinned"},
                                   {report.peakHostBytes, "host"}}) {
    if (peak > 0) text += fmt::format("{} {}, ", bytes(peak), kind);
  }
  text += bytes(report.peakResidentBytes) + " resident\n";
  if (report.read > 0) {
    const Limiter limiter = findLimiter(report);
    const bool named = limiter.kind == "module" || limiter.kind == "sink";
    text += fmt::format("limited by {}: {}\n",
                        named ? limiter.kind + " '" + limiter.label + "'" : "the " + limiter.kind,
                        limiter.reason);
  }
  for (const Report::Unmerged& call : report.unmerged)
    text += fmt::format("not merged in '{}': {}, since {}\n", call.module, call.call, call.reason);
  if (!report.weights.empty()) text += fmt::format("weights: {}\n", report.weights);
  text += describeSample(report);
  for (const std::string& output : report.outputs) text += fmt::format("wrote {}\n", output);
  return text;
}

}  // namespace convoy::detail
