#include "report/json.hpp"

#include <boost/json.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <set>
#include <sstream>

#include <convoy/error.hpp>

#include "core/installation.hpp"
#include "report/limiter.hpp"

namespace convoy::detail {

namespace {

namespace json = boost::json;

constexpr int reportFormat = 1;

void finish(std::ofstream& file, const std::string& path) {
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

/// A message may quote a damaged input, and JSON has to be valid UTF-8.
std::string asUtf8(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

}  // namespace

void writeReport(const Report& report, const std::string& path) {
  json::object modules, transfers;
  for (const Report::Row& row : report.rows) {
    const Tally& tally = row.tally;
    (row.transfer ? transfers : modules)[row.label] = {{"type", row.type},
                                                       {"events", tally.seen},
                                                       {"passed", tally.passed},
                                                       {"host_seconds", tally.hostSeconds},
                                                       {"gpu_seconds", tally.deviceSeconds},
                                                       {"wait_seconds", tally.waitSeconds},
                                                       {"sink", row.sink},
                                                       {"launches", tally.launches},
                                                       {"bytes_moved", tally.bytes}};
  }
  json::array skipped, cards;
  for (const Report::Skipped& event : report.skipped) {
    skipped.push_back({{"event", event.number},
                       {"position", event.position},
                       {"module", event.module},
                       {"message", asUtf8(event.message)}});
  }
  for (const Report::CardUse& card : report.cards)
    cards.push_back({{"name", card.name}, {"events", card.events}});
  const Limiter limiter = report.read > 0 ? findLimiter(report) : Limiter{"source", "source", ""};
  const json::value all{{"format", reportFormat},
                        {"convoy", version()},
                        {"events", {{"read", report.read}, {"failed", report.skipped.size()}}},
                        {"partial", report.signal != 0},
                        {"seconds", report.seconds},
                        {"read_seconds", report.readSeconds},
                        {"device", report.device},
                        {"cards", cards},
                        {"ranks", report.ranks},
                        {"threads", report.threads},
                        {"batch_size", report.batchSize},
                        {"batches", report.batches},
                        {"peak_bytes",
                         {{"device", report.peakDeviceBytes},
                          {"pinned", report.peakPinnedBytes},
                          {"host", report.peakHostBytes},
                          {"resident", report.peakResidentBytes}}},
                        {"limited_by", {{"kind", limiter.kind}, {"module", limiter.label}}},
                        {"modules", modules},
                        {"transfers", transfers},
                        {"skipped", skipped}};
  std::ofstream file(path, std::ios::app);
  file << all << '\n';
  finish(file, path);
}

Report readReport(const std::string& path) try {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  const json::value all = json::parse(text.str());
  const auto get = []<class T>(const json::value& parent, const char* key, T& value) {
    value = json::value_to<T>(parent.at(key));
  };
  Report report;
  get(all.at("events"), "read", report.read);
  get(all, "seconds", report.seconds);
  get(all, "read_seconds", report.readSeconds);
  get(all, "device", report.device);
  get(all, "threads", report.threads);
  get(all, "batch_size", report.batchSize);
  get(all, "batches", report.batches);
  get(all.at("peak_bytes"), "device", report.peakDeviceBytes);
  get(all.at("peak_bytes"), "pinned", report.peakPinnedBytes);
  get(all.at("peak_bytes"), "host", report.peakHostBytes);
  get(all.at("peak_bytes"), "resident", report.peakResidentBytes);
  for (const json::value& stored : all.at("cards").as_array()) {
    Report::CardUse& card = report.cards.emplace_back();
    get(stored, "name", card.name);
    get(stored, "events", card.events);
  }
  for (const json::value& stored : all.at("skipped").as_array()) {
    Report::Skipped& event = report.skipped.emplace_back();
    get(stored, "event", event.number);
    get(stored, "position", event.position);
    get(stored, "module", event.module);
    get(stored, "message", event.message);
  }
  for (const bool transfer : {false, true}) {
    for (const auto& [label, stored] : all.at(transfer ? "transfers" : "modules").as_object()) {
      Report::Row& row = report.rows.emplace_back(Report::Row{std::string(label), "", transfer});
      get(stored, "type", row.type);
      get(stored, "sink", row.sink);
      get(stored, "events", row.tally.seen);
      get(stored, "passed", row.tally.passed);
      get(stored, "launches", row.tally.launches);
      get(stored, "bytes_moved", row.tally.bytes);
      get(stored, "host_seconds", row.tally.hostSeconds);
      get(stored, "gpu_seconds", row.tally.deviceSeconds);
      get(stored, "wait_seconds", row.tally.waitSeconds);
    }
  }
  return report;
} catch (const std::exception& error) {
  throw Error(fmt::format("{} is damaged ({}); delete its folder to have it made again", path,
                          error.what()));
}

void writeTrace(const Report& report, const std::string& path) {
  std::ofstream file(path, std::ios::app);
  const auto name = [](const char* what, int process, int track, const std::string& text) {
    return json::value{{"ph", "M"},
                       {"name", what},
                       {"pid", process},
                       {"tid", track},
                       {"args", json::object{{"name", text}}}};
  };
  file << "{\"traceEvents\":[\n" << name("process_name", 0, 0, "host");
  for (int card = 0; card < std::ssize(report.cards); ++card) {
    file << ",\n" << name("process_name", card + 1, 0, report.cards[card].name);
  }
  std::set<std::pair<int, int>> named;
  for (const Span& span : report.timeline) {
    if (named.emplace(span.card, span.track).second) {
      file << ",\n"
           << name("thread_name", span.card + 1, span.track,
                   fmt::format("{} {}", span.card < 0 ? "thread" : "stream", span.track));
    }
    file << ",\n"
         << json::value{{"ph", "X"},
                        {"name", report.rows[span.node].label},
                        {"pid", span.card + 1},
                        {"tid", span.track},
                        {"ts", 1e6 * (span.start - report.start)},
                        {"dur", 1e6 * (span.end - span.start)},
                        {"args", {{"first_position", span.position}, {"events", span.events}}}};
  }
  file << "\n]}\n";
  finish(file, path);
}

}  // namespace convoy::detail
