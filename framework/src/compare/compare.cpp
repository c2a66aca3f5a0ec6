#include "compare/compare.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <fmt/format.h>

#include "device/selection.hpp"
#include "run/job.hpp"

namespace convoy::detail {

namespace {

struct TableSpy : Sink {
  Input<AnyTable> table{this, "table", "The table to compare"};
  TableCheck* check = nullptr;

  void write(const Event& event) const {
    check->add(Access::position(event), event.number(), event.read(table));
  }
};

struct Watched {
  std::string product;
  std::string module;  ///< Its title.
  TableCheck check;
};

std::string tabulate(const std::deque<Watched>& tables) {
  std::size_t width = 0;
  for (const Watched& table : tables) {
    for (const Column& column : table.check.schema().columns())
      width = std::max(width, table.product.size() + column.name.size() + 1);
  }
  const auto line = [&](const auto&... cells) {
    return fmt::format("{1:<{0}} {2:>20} {3:>12} {4:>20}\n", width + 6, cells...);
  };
  std::string text = line("column", "largest difference", "relative", "outside tolerance");
  for (const auto& [product, module, check] : tables) {
    if (check.unmatched > 0)
      text += line(product + " (rows)", "-", "-", fmt::format("{} events", check.unmatched));
    for (std::size_t index = 0; index < check.columns.size(); ++index) {
      const TableCheck::ColumnResult& column = check.columns[index];
      text += line(product + "." + check.schema().columns()[index].name,
                   fmt::format("{:.3g}", column.largest),
                   fmt::format("{:.3g}", column.largestShare), column.outside);
    }
  }
  return text;
}

}  // namespace

Comparison compareDevices(const Config& config, const std::string& against,
                          const Tolerance& tolerance, const Log& log) {
  Pipeline original(config, log);
  original.files().requireRegularInputs("compare, which reads its input twice,");
  if (original.options().inPieces())
    throw ConfigError("compare cannot be used with shard, mpi or resume");
  std::array<Config, 2> configs{config};
  Config& spied = configs[0];
  for (const char* output : {"report", "trace"}) spied.remove("job", output);
  std::deque<Watched> tables;
  std::map<std::string, TableCheck*> checks;
  for (const Instance* instance : original.modules()) {
    if (instance->type->kind == Kind::Sink) spied.remove("modules", instance->label);
    for (const OutputSpec* output : instance->module->convoyOutputs) {
      if (output->type.schema == nullptr) continue;
      const std::string label = fmt::format("convoy-compare-{}", tables.size());
      Watched& table = tables.emplace_back(Watched{instance->label + "." + output->name,
                                                   instance->title(),
                                                   {*output->type.schema, tolerance}});
      spied.setText({"modules", label, "type"}, "TableSpy");
      spied.setText({"modules", label, "table"}, table.product);
      checks[label] = &table.check;
    }
  }
  (configs[1] = spied).setText({"job", "device"}, against);

  const Plugin spies{.modules = {describeModule<TableSpy>("TableSpy", "Compares a table")},
                     .devices = {}};
  const Extensions extensions{{&spies}, [&](const std::string& label, Module& module) {
                                if (checks.contains(label))
                                  static_cast<TableSpy&>(module).check = checks.at(label);
                              }};
  std::array pipelines{std::make_unique<Pipeline>(configs[0], log, extensions),
                       std::make_unique<Pipeline>(configs[1], log, extensions)};
  const std::array cards{openCards(*pipelines[0]), openCards(*pipelines[1])};
  std::int64_t events = 0, failed = 0;
  for (const std::size_t run : {0, 1}) {
    const Report report = runJob(*pipelines[run], cards[run]);
    events = report.read;
    failed += std::ssize(report.skipped);
    for (Watched& table : tables) table.check.endRun();
  }

  // The tables are in the order in which they are made, so the first of an event is the cause.
  const auto start = [](const Watched& table) {
    return table.check.first ? table.check.first->position : INT64_MAX;
  };
  const auto culprit = std::ranges::min_element(tables, {}, start);
  const std::string text =
      fmt::format("{} events on {} against {}\n\n{}\n", events, cards[0][0]->traits().name,
                  cards[1][0]->traits().name, tabulate(tables));
  if (culprit == tables.end() || !culprit->check.first) {
    if (failed == 2 * events) return {false, text + "No event was compared.\n"};
    return {true,
            text + "All tables agree" +
                (failed > 0 ? fmt::format(", but {} events failed in both runs.\n", failed / 2)
                            : ".\n")};
  }
  const TableCheck::Divergence& first = *culprit->check.first;
  return {
      false,
      text + fmt::format(
                 "The runs first diverge in event {} (position {} of the input), in {}: {}: {}\n",
                 first.number, first.position, culprit->module, culprit->product, first.what)};
}

}  // namespace convoy::detail
