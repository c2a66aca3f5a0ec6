#include "compare/compare.hpp"

#include <fmt/format.h>

#include "device/selection.hpp"
#include "run/job.hpp"

namespace convoy::detail {

namespace {

struct PassSpy : Sink {
  TableCheck* check = nullptr;

  void write(const Event& event) const { check->addPass(Access::position(event), event.number()); }
};

struct TableSpy : PassSpy {
  Input<AnyTable> table{this, "table", "The table to compare"};

  void write(const Event& event) const {
    check->add(Access::position(event), event.number(), event.read(table));
  }
};

/// A config whose sinks are replaced by a spy on each table and filter.
struct SpiedConfig {
  SpiedConfig(const Pipeline& original, const Tolerance& tolerance) : config(original.config()) {
    static const Schema noColumns("", {});
    for (const char* output : {"report", "trace"}) config.remove("job", output);
    for (const Instance* instance : original.modules()) {
      const auto watch = [&](const std::string& name, const Schema& schema, const char* spy,
                             const char* key) {
        const std::string label = fmt::format("convoy-compare-{}", watched.size());
        checks[label] =
            &watched.emplace_back(Watched{name, instance->title(), {schema, tolerance}}).check;
        config.setText({"modules", label, "type"}, spy);
        config.setText({"modules", label, key}, name);
      };
      if (instance->type->kind == Kind::Sink) config.remove("modules", instance->label);
      if (instance->type->kind == Kind::Filter)
        watch(instance->label, noColumns, "PassSpy", "when");
      for (const OutputSpec* output : instance->module->convoyOutputs) {
        const std::string product = instance->label + "." + output->name;
        if (output->type.schema != nullptr) {
          watch(product, *output->type.schema, "TableSpy", "table");
        } else {
          others.push_back(product);
        }
      }
    }
  }

  Config config;
  std::deque<Watched> watched;
  std::map<std::string, TableCheck*> checks;  ///< By the label of their spy.
  std::vector<std::string> others;            ///< Products that are not tables.
};

}  // namespace

Verdict compareDevices(const Config& config, const std::string& against, const Tolerance& tolerance,
                       const Log& log, const Control& control) {
  Pipeline original(config, log);
  original.files().requireRegularInputs("compare, which reads its input twice,");
  if (original.options().inPieces())
    throw ConfigError("compare cannot be used with shard, mpi or resume");
  SpiedConfig spied(original, tolerance);
  Config other = spied.config;
  other.setText({"job", "device"}, against);

  const Plugin spies{.modules = {describeModule<TableSpy>("TableSpy", "Compares a table"),
                                 describeModule<PassSpy>("PassSpy", "Compares a filter")},
                     .devices = {}};
  const Extensions extensions{{&spies}, [&](const std::string& label, Module& module) {
                                if (spied.checks.contains(label))
                                  static_cast<PassSpy&>(module).check = spied.checks.at(label);
                              }};
  std::array pipelines{std::make_unique<Pipeline>(spied.config, log, extensions),
                       std::make_unique<Pipeline>(other, log, extensions)};
  const std::array cards{openCards(*pipelines[0]), openCards(*pipelines[1])};
  std::array<Report, 2> reports;
  for (const std::size_t run : {0, 1}) {
    try {
      reports.at(run) = runJob(*pipelines.at(run), cards.at(run), control);
    } catch (const ConfigError&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("in the {} run, on {}: {}", run == 0 ? "first" : "second",
                              cards.at(run)[0]->traits().name, error.what()));
    }
    for (Watched& each : spied.watched) each.check.endRun();
  }
  return judge(reports, spied.watched, spied.others);
}

}  // namespace convoy::detail
