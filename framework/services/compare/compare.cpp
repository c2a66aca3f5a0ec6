#include "compare/compare.hpp"

#include <fmt/format.h>

#include "job/job_runner.hpp"

namespace convoy::detail {

namespace {

/// Replaces a job's sinks by a watch on each of its tables and filters.
struct Watches {
  Watches(Job& job, const Tolerance& tolerance) {
    JobRunner original(job.convoySetup());
    original.files().requireRegularInputs("compare, which reads its input twice,");
    if (original.options().inPieces())
      throw ConfigError("compare cannot be used with shard, mpi or resume");
    Config& config = job.convoySetup().config;
    for (const char* output : {"report", "trace"}) config.remove("job", output);
    for (const Instance* instance : original.modules()) {
      if (instance->type->kind == Kind::Sink) config.remove("modules", instance->label);
      // Conditions are made on the host, and a watch would load them for events that need none.
      if (!instance->implied && instance->type->kind != Kind::Conditions)
        watchModule(job, *instance, tolerance);
    }
  }

  void watchModule(Job& job, const Instance& instance, const Tolerance& tolerance) {
    const auto add = [&](const std::string& name, const Schema& schema) {
      return &watched.emplace_back(Watched{name, instance.title(), {schema, tolerance}}).check;
    };
    if (instance.type->kind == Kind::Filter) {
      job.watchFilter(instance.label, [check = add(instance.label, {"", {}})](const Event& event) {
        check->addPass(Access::position(event), event.number());
      });
    }
    for (const OutputSpec* output : instance.module->convoyOutputs) {
      const std::string product = instance.label + "." + output->name;
      if (output->type.schema == nullptr) {
        others.push_back(product);
        continue;
      }
      job.watch<AnyTable>(product, [check = add(product, *output->type.schema)](
                                       const Event& event, const AnyTable::ConstView& table) {
        check->add(Access::position(event), event.number(), table);
      });
    }
  }

  std::deque<Watched> watched;
  std::vector<std::string> others;  ///< Products that are not tables.
};

}  // namespace

Verdict compareDevices(Job& job, const std::string& against, const Tolerance& tolerance) {
  Watches watches(job, tolerance);
  JobSetup& setup = job.convoySetup();
  setup.givesConfigWarnings = false;
  std::array configs{setup.config, setup.config};
  if (against != unmergedRun) configs[1].setText({"job", "device"}, against);
  // Both devices are opened first, so that a missing one is found before any event has run.
  std::array<PooledDevices, 2> devices;
  for (const std::size_t run : {0, 1}) {
    setup.config = configs.at(run);
    devices.at(run) =
        run == 1 && against == unmergedRun ? devices[0] : JobRunner(setup).openDevices();
  }
  std::array<Report, 2> reports;
  for (const std::size_t run : {0, 1}) {
    setup.config = configs.at(run);
    setup.devices = devices.at(run);
    setup.mergesPlainCalls = run == 0 || against != unmergedRun;
    try {
      job.run();
    } catch (const ConfigError&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("in the {} run, on {}: {}", run == 0 ? "first" : "second",
                              setup.devices[0]->traits().name, error.what()));
    }
    reports.at(run) = job.report();
    for (Watched& each : watches.watched) each.check.endRun();
  }
  if (against == unmergedRun) reports[1].cards[0].name = "the same, unmerged";
  return judge(reports, watches.watched, watches.others);
}

}  // namespace convoy::detail
