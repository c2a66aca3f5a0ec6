#include "report/totals.hpp"

#include <algorithm>

namespace convoy::detail {

namespace {

void addStats(Report::NodeStats& total, const Report::NodeStats& more) {
  total.seen += more.seen;
  total.passed += more.passed;
  total.sumW += more.sumW;
  total.sumW2 += more.sumW2;
  total.launches += more.launches;
  total.bytes += more.bytes;
  total.hostSeconds += more.hostSeconds;
  total.serialSeconds += more.serialSeconds;
  total.deviceSeconds += more.deviceSeconds;
  total.waitSeconds += more.waitSeconds;
}

}  // namespace

void addUnmerged(Report& report, const Report::Unmerged& call) {
  if (std::ranges::count(report.unmerged, call) == 0) report.unmerged.push_back(call);
}

Coverage coverageOf(const Report& report) {
  return report.coverage.empty() ? Coverage::ofUnknownEvents(report.sample)
                                 : Coverage::fromText(report.coverage);
}

void setCoverage(Report& report, const Coverage& coverage) {
  report.sample = coverage.sample;
  report.coverage = coverage.toText();
}

void addPiece(Report& total, const Report& piece) {
  if (total.weights.empty()) total.weights = piece.weights;
  total.read += piece.read;
  total.skipped.insert(total.skipped.end(), piece.skipped.begin(), piece.skipped.end());
  for (const Report::Unmerged& call : piece.unmerged) addUnmerged(total, call);
  total.seconds += piece.seconds;
  total.readSeconds += piece.readSeconds;
  total.batches += piece.batches;
  total.reruns += piece.reruns;
  total.device = piece.device;
  total.threads = std::max(total.threads, piece.threads);
  total.batchSize = std::max(total.batchSize, piece.batchSize);
  for (const auto peak : {&Report::peakDeviceBytes, &Report::peakPinnedBytes,
                          &Report::peakHostBytes, &Report::peakResidentBytes})
    total.*peak = std::max(total.*peak, piece.*peak);
  total.cards.resize(std::max(total.cards.size(), piece.cards.size()));
  for (std::size_t index = 0; index < piece.cards.size(); ++index) {
    total.cards[index].name = piece.cards[index].name;
    total.cards[index].events += piece.cards[index].events;
  }
  for (const Report::Row& row : piece.rows) {
    const auto known = std::ranges::find(total.rows, row.label, &Report::Row::label);
    known != total.rows.end() ? addStats(known->stats, row.stats) : total.rows.push_back(row);
  }
}

Report joinReports(std::span<const std::pair<std::string, Report>> reports, Joining how) {
  Report total;
  std::vector<NamedCoverage> covered;
  for (const auto& [name, report] : reports) {
    addPiece(total, report);
    total.partial |= report.partial;
    covered.push_back({name, coverageOf(report)});
  }
  setCoverage(total, join(covered, how));
  return total;
}

}  // namespace convoy::detail
