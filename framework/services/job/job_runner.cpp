#include "job/job_runner.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <future>

#include "base/text.hpp"
#include "coverage/job_digest.hpp"
#include "devices/host_limits.hpp"
#include "devices/overrun_check.hpp"
#include "devices/selection.hpp"
#include "job/memory_modules.hpp"
#include "job/replay_source.hpp"
#include "job/start_workers.hpp"
#include "job/writeback.hpp"
#include "loading/environment.hpp"
#include "observers/crash_reporter.hpp"
#include "observers/cut_flow.hpp"
#include "observers/narrator.hpp"
#include "observers/profiler_ranges.hpp"
#include "observers/repeat_finder.hpp"
#include "observers/stats_collector.hpp"
#include "observers/trace_recorder.hpp"
#include "observers/watchdog.hpp"
#include "report/describe.hpp"
#include "report/json.hpp"

namespace convoy::detail {

namespace {

Extensions extensionsOf(JobSetup& setup) {
  Extensions extensions{.plugins = {setup.own},
                        .keepOutputs = setup.keepOutputs,
                        .inPieces = setup.executor || setup.neighbourhood};
  if (setup.fedEvents || !setup.watchers.empty()) extensions.plugins.push_back(&memoryModules());
  extensions.prepare = [&setup](const std::string& label, Module& module) {
    prepareMemoryModule(setup, label, module);
    prepareReplaySource(setup, module);
    if (setup.prepare) setup.prepare(label, module);
  };
  return extensions;
}

int threadsFor(const JobOptions& options, const Neighbourhood& among) {
  const int share = std::min(HostLimits::read().cores, among.cores) / among.size;
  return options.threads->value_or(std::clamp(share, 1, Workers::available()));
}

/// The budget covers pinned memory too, so it has to suit the host as well as the GPU. The GPUs
/// of all the job's processes on this machine share the host.
void setBudgets(const PooledDevices& devices, const JobOptions& options,
                const Neighbourhood& among) {
  const std::size_t users = devices.size() * among.size;
  const std::size_t ofHost = HostLimits::read().memoryBytes / 2 / users;
  for (const auto& device : devices) {
    const DeviceTraits& traits = device->traits();
    const std::ptrdiff_t gpus =
        options.devices->empty() ? traits.visibleGpus : std::ssize(*options.devices);
    const auto sharers =
        among.size > 1
            ? (among.size - 1) / gpus + 1
            : std::max<std::ptrdiff_t>(std::ranges::count(*options.devices, traits.ordinal), 1);
    const std::size_t byDefault = std::min(traits.freeBytes / 5 * 4 / sharers, ofHost);
    device->memory().configure((*options.memoryBudget).value_or(byDefault), *options.debug);
  }
}

}  // namespace

JobRunner::JobRunner(JobSetup& setup)
    : setup_(setup),
      pipeline_(
          setup.config,
          [&setup](Level level, const std::string& message) {
            setup.callbacks.log(level, message);
          },
          extensionsOf(setup)) {
  if (inputFacts().sumW && (*options().maxEvents || *options().skipEvents > 0 || *options().part ||
                            options().slice.given() || options().shard.given()))
    throw ConfigError(
        "the source's sum_w is that of all its events, and it cannot tell what share of them this "
        "job reads; run it whole, or leave sum_w out");
  setup.quiet = *options().quiet;
  setup.resumable = *options().resume;
}

// Which GPUs there are is left out, since a job is often checked on one machine and run on
// another.
void JobRunner::check() const {
  using enum JobOptions::DeviceChoice;
  if (const auto device = *options().device; device == Cpu || device == Simulated)
    checkModulesSuit(pipeline_, device == Cpu ? "cpu" : "simulated");
  pipeline_.giveConfigWarnings();
}

std::string JobRunner::graph() const {
  const bool onHost = *options().device == JobOptions::DeviceChoice::Cpu;
  return drawGraph(
      Plan(pipeline_.instances(true), onHost ? Plan::Target::Host : Plan::Target::Simulated));
}

std::optional<Neighbourhood> JobRunner::neighbourhood() const {
  if (!*options().mpi) return setup_.neighbourhood;
  const Cluster& cluster = *setup_.cluster;
  return {{cluster.localRank(), cluster.localSize(), cluster.localCores()}};
}

PooledDevices JobRunner::openDevices() const {
  const std::optional<Neighbourhood> among = neighbourhood();
  return detail::openDevices(pipeline_, among ? std::optional(among->rank) : std::nullopt);
}

void JobRunner::open() {
  if (*options().mpi) setup_.cluster = Registry::joinCluster();
  const Cluster* cluster = *options().mpi ? setup_.cluster.get() : nullptr;
  const Neighbourhood among = neighbourhood().value_or(Neighbourhood());
  if (cluster != nullptr && setup_.joined) setup_.joined(cluster->rank());
  PooledDevices devices = setup_.devices.empty() ? openDevices() : setup_.devices;
  if (setup_.givesConfigWarnings && (cluster == nullptr || cluster->rank() == 0))
    pipeline_.giveConfigWarnings();
  setBudgets(devices, options(), among);

  const DeviceTraits& traits = devices[0]->traits();
  using enum Plan::Target;
  plan_.emplace(pipeline_.instances(true), !traits.asynchronous    ? Host
                                           : traits.kind == "cuda" ? Cuda
                                                                   : Simulated);
  pipeline_.setWorkers(workers_.emplace(threadsFor(options(), among)));
  startWorkers(*workers_);
  const bool awaits = std::ranges::any_of(
      plan_->nodes, [](const Node& node) { return node.isCalled(Calling::Resumably); });
  const bool scripted = std::ranges::any_of(
      plan_->nodes, [](const Node& node) { return node.instance->type->scripted; });
  sizer_.emplace(BatchSizer::Setup{.fixedSize = *options().batch,
                                   .threads = workers_->threads(),
                                   .devices = static_cast<int>(devices.size()),
                                   .asynchronous = traits.asynchronous && plan_->streams > 0,
                                   .serial = *options().debug,
                                   .awaits = awaits,
                                   .scripted = scripted});
  const RunSettings settings{
      .debug = *options().debug,
      .mergesPlainCalls = setup_.mergesPlainCalls,
      .readsHeaders = *options().debug || *options().timeout || drawsRandom()};
  state_.emplace(*plan_, settings, std::move(devices), *workers_);
  state_->conditions = &conditions_.emplace(*plan_);
  // Spare rows would hide a write from compute-sanitizer, which can name the kernel and the line.
  const bool sanitized = !variable("NV_SANITIZER_INJECTION_PORT_BASE", "").empty();
  if (*options().debug && !sanitized) {
    state_->makePaddingCheck = [](Batch& batch, int node) {
      return std::make_unique<OverrunCheck>(batch, node);
    };
  }
  if (!setup_.neighbourhood) keysAndCode_ = digestKeysAndCode(pipeline_);
  if (setup_.starting) setup_.starting();
}

Report JobRunner::runWhole() {
  return withFinalNames(files(), [this] {
    files().create();
    beginShared();
    openChosenPart();
    const auto progress = [this](const Progress& made) { setup_.callbacks.progress(made); };
    Report report =
        runSinks({{0, *options().skipEvents, *options().maxEvents}, "", progress}, files());
    endShared();
    if (*options().report) writeReport(report, (*options().report)->path);
    report.outputs = files().publish(report.partial);
    return report;
  });
}

void JobRunner::openChosenPart() const {
  if (!*options().part && !options().slice.given()) return;
  const std::size_t parts = source().parts().size();
  options().checkPart(parts);
  const int part = options().part->value_or(0);
  if (!options().slice.given()) {
    source().openPart(part);
    return;
  }
  auto* divisible = dynamic_cast<BatchSource*>(&source());
  if (!*options().part && parts > 1)
    throw ConfigError("slice needs part, since the input has several");
  if (divisible == nullptr || !divisible->estimateEvents(part))
    throw ConfigError("slice needs an input that can be cut by bytes, such as a plain text file");
  divisible->openSlice(part, options().slice.value().index, options().slice.value().count);
}

void JobRunner::beginSource() {
  keysAndCode_ = digestKeysAndCode(pipeline_);
  pipeline_.setWorkers(workers_.emplace(threadsFor(options(), {})));
  callHook(*modules()[0], Hook::Begin);
}

Report JobRunner::runPiece(const PieceRun& piece, const std::filesystem::path& folder) {
  auto outputs = std::make_unique<Files>();
  outputs->redirect(folder, files());
  pipeline_.renewSinks(*outputs);
  pieceFiles_ = std::move(outputs);
  return withFinalNames(*pieceFiles_, [&] {
    pieceFiles_->create();
    Report report = runSinks(piece, *pieceFiles_);
    report.outputs = pieceFiles_->publish(report.partial);
    return report;
  });
}

Report JobRunner::runSinks(const PieceRun& run, const Files& outputs) {
  callHooks(Hook::Begin, Among::Sinks);
  const FailureMessages messages(*plan_, options(), setup_.command + run.flags);
  DeviceTimer timer(sizer_->slots(), options().trace->has_value());
  std::optional<TraceRecorder> trace;
  if (*options().trace) trace.emplace(*state_, timer);
  StatsCollector stats(*state_, sizer_->slots(), setup_.accounts ? &timer : nullptr);
  CutFlow cutFlow(plan_->nodes.size());
  ProfilerRanges ranges(*state_);
  const Log toUser = [this](Level level, const std::string& text) { log(level, text); };
  Narrator narrator(messages, toUser, run.progress);
  RepeatFinder repeats;
  Watchdog watchdog(*plan_, messages, options().timeout->value_or(0),
                    [this](const std::string& message) { stuck(message); });

  Observers& observers = state_->observers;
  observers.assign({&stats, &cutFlow, &narrator});
  if (setup_.accounts) observers.insert(observers.end(), {&timer, &ranges});
  std::optional<CrashReporter> crashes;
  if (setup_.reportsCrashes) observers.push_back(&crashes.emplace(*state_, outputs));
  const bool drawsRandom = pipeline_.drawsRandom();
  if (drawsRandom) observers.push_back(&repeats);
  if (trace) observers.push_back(&*trace);
  if (*options().timeout) observers.push_back(&watchdog);

  const Writeback writeback(outputs.toPublish());
  const bool skips = *options().onError == JobOptions::OnError::Skip;
  const Scheduler::Result result =
      Scheduler(*state_, *sizer_, run.range, skips ? *options().maxErrors : 0,
                setup_.callbacks.cancelled)
          .run();
  if (result.failure) throw Error(messages.describe(*result.failure));
  setup_.callbacks.throwIfFailed();
  if (state_->drewRandom) {
    if (!drawsRandom)
      throw Error(
          "a library that was loaded after the job began has drawn random numbers; link the plugin "
          "against it");
    repeats.throwIfFound();
  }
  Report report = stats.finish(result.waitedForInput);
  report.partial = result.cancelled;
  cutFlow.addTo(report);
  cover(cutFlow.read(), run.beginsInput, report);

  if (trace) trace->write((*options().trace)->path);
  callHooks(Hook::End, Among::Sinks);
  return report;
}

void JobRunner::cover(const SampleTotals& read, bool beginsInput, Report& report) {
  InputFacts& facts = pipeline_.inputFacts();
  auto* covering = dynamic_cast<CoveringSource*>(&source());
  Coverage& coverage = facts.coverage =
      covering != nullptr ? covering->cover(read)
                          : coverUnknownEvents(pipeline_, source().describeSample(read));
  if (facts.sumW) {
    // The first piece has all of the total, and a job that was stopped has an unknown share of it.
    coverage.sample = {read.events, beginsInput ? *facts.sumW : 0, NAN,
                       coverage.sample.value_or(read).crossSection};
    coverage.job = facts.digest;
    if (report.partial && !*options().resume) coverage.sample.reset();
  }
  coverage.job = digestOf(fmt::format("{} {}", keysAndCode_, coverage.job));
  coverage.cuts = cutsOf(pipeline_, facts.digest, coverage.cuts);
  coverage.lacksNumber = facts.lacksNumber;
  coverage.lacksRun = facts.lacksRun;
  coverage.lacksBlock = facts.lacksBlock;
  if (const auto shard = shardOf(pipeline_, facts.digest)) coverage.shards.insert(*shard);
  report.sample = coverage.sample;
  report.weights = facts.weightName;
  report.coverage = coverage.toText();
}

void JobRunner::stuck(const std::string& message) {
  files().discard();
  if (pieceFiles_ != nullptr) pieceFiles_->discard();
  if (setup_.stuck) setup_.stuck(message);
  setup_.callbacks.failWith(std::make_exception_ptr(Error(message)));
  state_->aborted = true;
  log(Level::Warning, "the job will fail once its modules have returned: " + message);
}

void JobRunner::callHooks(Hook hook, Among among) const {
  for (const Instance* instance : pipeline_.instances(true)) {
    if ((instance->type->kind == Kind::Sink) == (among == Among::Sinks)) callHook(*instance, hook);
  }
  setup_.callbacks.throwIfFailed();
}

/// A hook may well load or write for longer than an event may take, so the timeout only warns.
void JobRunner::callHook(const Instance& instance, Hook hook) const {
  const char* when = hook == Hook::Begin ? "start" : "end";
  std::future<void> watch;
  std::promise<void> returned;  // It is destroyed first, which ends the watch.
  if (const std::optional<double>& timeout = *options().timeout) {
    watch = std::async(std::launch::async, [&, end = returned.get_future()] {
      const std::chrono::duration<double> wait(std::min(*timeout, 1e6));
      if (end.wait_for(wait) == std::future_status::ready) return;
      log(Level::Warning,
          fmt::format("{} is taking more than the timeout of {} s at the {} of the job",
                      instance.title(), *timeout, when));
    });
  }
  try {
    if (hook == Hook::End && instance.type->moveTo != nullptr)
      instance.type->moveTo(*instance.module, std::nullopt);
    if (hook == Hook::End) {
      instance.module->endJob();
    } else if (instance.type->needsCuda) {
      state_->devices[0]->backend().runToCompletion([&] { instance.module->beginJob(); });
    } else {
      instance.module->beginJob();
    }
  } catch (...) {
    throw Error(
        fmt::format("{} failed at the {} of the job: {}", instance.title(), when, currentError()));
  }
}

}  // namespace convoy::detail
