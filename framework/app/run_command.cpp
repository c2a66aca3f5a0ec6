#include <fmt/format.h>

#include "commands.hpp"
#include "core/text.hpp"
#include "device/selection.hpp"
#include "pieces/piecewise_job.hpp"
#include "report/summary.hpp"
#include "signals.hpp"

namespace convoy::detail {

namespace {

int run(Pipeline& pipeline, const CommandLine& line, Console& console, Cluster* cluster) {
  const JobOptions& options = pipeline.options();
  const Cards cards =
      openCards(pipeline, cluster != nullptr ? std::optional(cluster->localRank()) : std::nullopt);
  if (cluster == nullptr || cluster->rank() == 0) pipeline.warnOfDoubts();
  Control control = controlFor(line, console);
  control.signal = &catchStopSignals();
  if (!*options.quiet) control.progress = [&](const Progress& progress) { console.show(progress); };
  const Report report = options.inPieces() ? runInPieces(pipeline, cards, control, cluster)
                                           : runJob(pipeline, cards, control);
  if (!*options.quiet && !report.rows.empty()) console.print("\n" + summarize(report));
  if (report.signal == 0) return 0;
  pipeline.log(Level::Warning,
               fmt::format("stopped by signal {} after {} events; {}", report.signal, report.read,
                           *options.resume ? "the same command goes on from here"
                                           : "the outputs are named as partial"));
  return 128 + report.signal;
}

}  // namespace

Control controlFor(const CommandLine& line, Console& console) {
  const auto stuck = [&console](const std::string& message) {
    console.error(message);
    std::_Exit(1);
  };
  return {.stuck = stuck, .command = line.forReplay()};
}

int runCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job", "replay"});
  Config config = line.config();
  const bool replay = line.flag("replay").has_value();
  if (replay) {
    for (const char* key : {"shard", "mpi", "resume"}) config.remove("job", key);
  }
  Pipeline pipeline(std::move(config), console.log(), {.keepOutputs = !replay});
  if (!*pipeline.options().mpi) return run(pipeline, line, console, nullptr);

  const std::unique_ptr<Cluster> cluster = pipeline.registry().joinCluster();
  console.setName(fmt::format("convoy rank {}", cluster->rank()));
  try {
    return run(pipeline, line, console, cluster.get());
  } catch (...) {
    const int status = console.fail();
    cluster->abort(status);
    return status;
  }
}

}  // namespace convoy::detail
