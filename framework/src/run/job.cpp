#include "run/job.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <future>

#include "core/text.hpp"
#include "device/cpu_device.hpp"
#include "report/json.hpp"
#include "run/scheduler.hpp"

namespace convoy::detail {

namespace {

void callHooks(const Pipeline& pipeline, Hook hook) {
  for (const Instance* instance : pipeline.modules()) {
    if (instance->needed && !instance->borrowed) callHook(pipeline, *instance, hook);
  }
}

Report runModules(Pipeline& pipeline, const Cards& cards, const Control& control) {
  const JobOptions& options = pipeline.options();
  for (const auto& card : cards) {
    // The budget covers pinned memory too, so it has to suit the host as well as the card.
    const std::size_t byDefault = std::min(card->traits().freeBytes / 5 * 4, physicalMemory() / 2);
    card->memory().configure((*options.memoryBudget).value_or(byDefault), *options.debug);
  }
  const Plan plan(pipeline, cards[0]->traits().asynchronous);
  pipeline.files().create();
  callHooks(pipeline, Hook::Begin);
  if (*options.part) {
    options.checkPart(pipeline.source().parts().size());
    pipeline.source().openPart(**options.part);
  }
  Report report = Scheduler(pipeline, plan, cards, control).run();
  callHooks(pipeline, Hook::End);
  if (*options.report) writeReport(report, (*options.report)->path);
  if (*options.trace) writeTrace(report, (*options.trace)->path);
  report.outputs = pipeline.files().publish(report.signal != 0);
  return report;
}

}  // namespace

void callHook(const Pipeline& pipeline, const Instance& instance, Hook hook) {
  const char* when = hook == Hook::Begin ? "start" : "end";
  // A hook may well load or write for longer than an event may take, so this only says who is slow.
  std::future<void> watch;
  std::promise<void> returned;  // Destroyed first, which ends the watch.
  if (const std::optional<double>& timeout = *pipeline.options().timeout) {
    watch = std::async(std::launch::async, [&, end = returned.get_future()] {
      const std::chrono::duration<double> wait(std::min(*timeout, 1e6));
      if (end.wait_for(wait) == std::future_status::ready) return;
      pipeline.log(Level::Warning,
                   fmt::format("{} is taking more than the timeout of {} s at the {} of the job",
                               instance.title(), *timeout, when));
    });
  }
  try {
    hook == Hook::Begin ? instance.module->beginJob() : instance.module->endJob();
  } catch (...) {
    throw Error(
        fmt::format("{} failed at the {} of the job: {}", instance.title(), when, currentError()));
  }
}

Report runJob(Pipeline& pipeline, const Cards& cards, const Control& control) {
  Control own = control;
  if (control.stuck) {
    own.stuck = [&](const std::string& message) {
      pipeline.files().discard();
      control.stuck(message);
    };
  }
  try {
    return runModules(pipeline, cards, own);
  } catch (const ConfigError&) {
    throw;
  } catch (...) {
    throw Error(pipeline.files().withFinalNames(currentError()));
  }
}

}  // namespace convoy::detail
