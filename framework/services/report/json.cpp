#include "report/json.hpp"

#include <boost/json.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

#include <convoy/error.hpp>
#include <convoy/services/coverage.hpp>

#include "loading/environment.hpp"
#include "loading/installation.hpp"
#include "report/limiter.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

namespace json = boost::json;

constexpr int reportFormat = 1;

/// A message may quote a damaged input, and JSON has to be valid UTF-8.
std::string asUtf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

/// JSON has no NaN, which stands for a sum that is not known.
json::value numberOrNull(double number) {
  return std::isfinite(number) ? json::value(number) : json::value();
}

double numberOrNan(const json::value& parent, const char* key) {
  const json::value* value = parent.as_object().if_contains(key);
  return value != nullptr && !value->is_null() ? json::value_to<double>(*value) : NAN;
}

json::value toJson(const std::optional<SampleTotals>& sample) {
  if (!sample) return nullptr;
  json::object all{{"events", sample->events},
                   {"sum_w", numberOrNull(sample->sumW)},
                   {"sum_w2", numberOrNull(sample->sumW2)}};
  if (sample->crossSection) {
    all["cross_section"] = numberOrNull(sample->crossSection->value);
    all["cross_section_error"] = numberOrNull(sample->crossSection->error);
  }
  return all;
}

std::optional<SampleTotals> sampleIn(const json::value& report) {
  const json::value* all = report.as_object().if_contains("sample");
  if (all == nullptr || all->is_null()) return std::nullopt;
  SampleTotals sample{json::value_to<std::int64_t>(all->at("events")), numberOrNan(*all, "sum_w"),
                      numberOrNan(*all, "sum_w2")};
  if (all->as_object().contains("cross_section"))
    sample.crossSection = {numberOrNan(*all, "cross_section"),
                           numberOrNan(*all, "cross_section_error")};
  return sample;
}

}  // namespace

void appendToFile(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream file(path, std::ios::app);
  write(file);
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

std::string reportAsJson(const Report& report) {
  json::object modules, transfers;
  for (const Report::Row& row : report.rows) {
    const Report::NodeStats& stats = row.stats;
    (row.transfer ? transfers : modules)[row.label] = {{"type", row.type},
                                                       {"events", stats.seen},
                                                       {"passed", stats.passed},
                                                       {"sum_w", numberOrNull(stats.sumW)},
                                                       {"sum_w2", numberOrNull(stats.sumW2)},
                                                       {"host_seconds", stats.hostSeconds},
                                                       {"serial_seconds", stats.serialSeconds},
                                                       {"gpu_seconds", stats.deviceSeconds},
                                                       {"wait_seconds", stats.waitSeconds},
                                                       {"sink", row.sink},
                                                       {"launches", stats.launches},
                                                       {"bytes_moved", stats.bytes}};
  }
  json::array skipped, devices, unmerged;
  for (const Report::Skipped& event : report.skipped) {
    skipped.push_back({{"event", event.number},
                       {"position", event.position},
                       {"module", event.module},
                       {"message", asUtf8(event.message)}});
  }
  for (const Report::CardUse& device : report.cards)
    devices.push_back({{"name", device.name}, {"events", device.events}});
  for (const Report::Unmerged& call : report.unmerged)
    unmerged.push_back({{"module", call.module}, {"call", call.call}, {"reason", call.reason}});
  const Limiter limiter = report.read > 0 ? findLimiter(report) : Limiter{"source", "source", ""};
  const json::value all{{"format", reportFormat},
                        {"convoy", version()},
                        {"events", {{"read", report.read}, {"failed", report.skipped.size()}}},
                        {"sample", toJson(report.sample)},
                        {"weights", asUtf8(report.weights)},
                        {"coverage", report.coverage},
                        {"partial", report.partial},
                        {"seconds", report.seconds},
                        {"read_seconds", report.readSeconds},
                        {"device", report.device},
                        {"cards", devices},
                        {"ranks", report.ranks},
                        {"threads", report.threads},
                        {"batch_size", report.batchSize},
                        {"batches", report.batches},
                        {"reruns", report.reruns},
                        {"peak_bytes",
                         {{"device", report.peakDeviceBytes},
                          {"pinned", report.peakPinnedBytes},
                          {"host", report.peakHostBytes},
                          {"resident", report.peakResidentBytes}}},
                        {"limited_by", {{"kind", limiter.kind}, {"module", limiter.label}}},
                        {"modules", modules},
                        {"transfers", transfers},
                        {"unmerged", unmerged},
                        {"skipped", skipped}};
  return json::serialize(all);
}

void writeReport(const Report& report, const std::string& path) {
  appendToFile(path, [&](std::ostream& file) { file << reportAsJson(report) << '\n'; });
}

bool isReport(const std::string& path) {
  return fileBeginsWith(path, fmt::format(R"({{"format":{},"convoy":)", reportFormat));
}

Report readReport(const std::string& path) { return parseReport(contentsOfFile(path), path); }

Report parseReport(std::string_view text, const std::string& name) try {
  const json::value all = json::parse(text);
  const auto get = []<class T>(const json::value& parent, const char* key, T& value) {
    value = json::value_to<T>(parent.at(key));
  };
  // For the keys that earlier releases did not write.
  const auto getIfThere = [&](const json::value& parent, const char* key, auto& value) {
    if (parent.as_object().contains(key)) get(parent, key, value);
  };
  Report report;
  getIfThere(all, "reruns", report.reruns);
  get(all.at("events"), "read", report.read);
  report.sample = sampleIn(all);
  getIfThere(all, "weights", report.weights);
  getIfThere(all, "coverage", report.coverage);
  if (!report.coverage.empty()) Coverage::fromText(report.coverage);  // Throws if it is damaged.
  get(all, "partial", report.partial);
  get(all, "seconds", report.seconds);
  get(all, "read_seconds", report.readSeconds);
  get(all, "device", report.device);
  get(all, "threads", report.threads);
  get(all, "batch_size", report.batchSize);
  get(all, "batches", report.batches);
  getIfThere(all, "reruns", report.reruns);
  get(all.at("peak_bytes"), "device", report.peakDeviceBytes);
  get(all.at("peak_bytes"), "pinned", report.peakPinnedBytes);
  get(all.at("peak_bytes"), "host", report.peakHostBytes);
  get(all.at("peak_bytes"), "resident", report.peakResidentBytes);
  for (const json::value& stored : all.at("cards").as_array()) {
    Report::CardUse& device = report.cards.emplace_back();
    get(stored, "name", device.name);
    get(stored, "events", device.events);
  }
  for (const json::value& stored : all.at("skipped").as_array()) {
    Report::Skipped& event = report.skipped.emplace_back();
    get(stored, "event", event.number);
    get(stored, "position", event.position);
    get(stored, "module", event.module);
    get(stored, "message", event.message);
  }
  if (const json::value* unmerged = all.as_object().if_contains("unmerged")) {
    for (const json::value& stored : unmerged->as_array()) {
      Report::Unmerged& call = report.unmerged.emplace_back();
      get(stored, "module", call.module);
      get(stored, "call", call.call);
      get(stored, "reason", call.reason);
    }
  }
  for (const bool transfer : {false, true}) {
    for (const auto& [label, stored] : all.at(transfer ? "transfers" : "modules").as_object()) {
      Report::Row& row = report.rows.emplace_back(Report::Row{std::string(label), "", transfer});
      get(stored, "type", row.type);
      get(stored, "sink", row.sink);
      get(stored, "events", row.stats.seen);
      get(stored, "passed", row.stats.passed);
      row.stats.sumW = numberOrNan(stored, "sum_w");
      row.stats.sumW2 = numberOrNan(stored, "sum_w2");
      get(stored, "launches", row.stats.launches);
      get(stored, "bytes_moved", row.stats.bytes);
      get(stored, "host_seconds", row.stats.hostSeconds);
      getIfThere(stored, "serial_seconds", row.stats.serialSeconds);
      get(stored, "gpu_seconds", row.stats.deviceSeconds);
      get(stored, "wait_seconds", row.stats.waitSeconds);
    }
  }
  return report;
} catch (const std::exception& error) {
  throw Error(fmt::format("{} is damaged ({})", name, error.what()));
}

}  // namespace convoy::detail
