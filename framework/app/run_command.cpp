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
  Control control{.signal = &catchStopSignals(), .command = line.forReplay()};
  if (!*options.quiet) control.progress = [&](const Progress& progress) { console.show(progress); };
  control.stuck = [&](const std::string& message) {
    console.error(message);
    std::_Exit(1);
  };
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

int runCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job"});
  Pipeline pipeline(line.config(), console.log());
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
