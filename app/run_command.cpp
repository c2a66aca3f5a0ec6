#include <csignal>
#include <fmt/format.h>

#include "commands.hpp"
#include "job/job_setup.hpp"
#include "report/summary.hpp"
#include "signals.hpp"

namespace convoy::detail {

Job jobFor(const CommandLine& line, Console& console) {
  if (line.arguments.empty())
    throw ConfigError(fmt::format("'convoy {}' needs a config file", line.command));
  Job job = Job::fromFile(line.arguments[0]);
  JobSetup& setup = job.convoySetup();
  line.applyTo(setup.config);
  setup.command = line.forReplay();
  setup.reportsCrashes = true;
  setup.stuck = [&console](const std::string& message) {
    console.error(message);
    std::_Exit(1);
  };
  job.onMessage(console.log());
  return job;
}

int runCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job", "replay"});
  Job job = jobFor(line, console);
  JobSetup& setup = job.convoySetup();
  if (line.flag("replay")) {
    for (const char* key : {"shard", "mpi", "resume"}) setup.config.remove("job", key);
    setup.keepOutputs = false;
  }
  std::optional<StopSignals> signals;
  setup.joined = [&](int rank) { console.setName(fmt::format("convoy rank {}", rank)); };
  setup.starting = [&] { signals.emplace(job); };
  job.onProgress([&](const Progress& progress) {
    if (!setup.quiet) console.show(progress);
  });
  try {
    job.run();
  } catch (...) {
    const int status = console.fail();
    if (setup.cluster != nullptr) setup.cluster->abort(status);
    return status;
  }

  const Report& report = job.report();
  if (!setup.quiet && !report.rows.empty()) console.print("\n" + summarize(report));
  if (!report.partial) return 0;
  const int signal = signals->received();
  console.log()(Level::Warning, fmt::format("stopped by {} after {} events; {}",
                                            signal != 0 ? fmt::format("signal {}", signal)
                                                        : "a signal to another rank",
                                            report.read,
                                            setup.resumable ? "the same command goes on from here"
                                                            : "the outputs are named as partial"));
  return 128 + (signal != 0 ? signal : SIGTERM);
}

}  // namespace convoy::detail
