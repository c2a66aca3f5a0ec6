#include "run/job.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "core/text.hpp"
#include "device/cpu_device.hpp"
#include "device/selection.hpp"
#include "report/json.hpp"
#include "run/scheduler.hpp"

namespace convoy::detail {

namespace {

void callHooks(const Pipeline& pipeline, Hook hook) {
  for (const Instance* instance : pipeline.modules()) {
    if (instance->needed && !instance->borrowed) callHook(*instance, hook);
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
    if (const auto parts = std::ssize(pipeline.source().parts()); **options.part >= parts) {
      throw ConfigError(
          fmt::format("there is no part {}; the input has {}", **options.part, parts));
    }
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

void callHook(const Instance& instance, Hook hook) {
  try {
    hook == Hook::Begin ? instance.module->beginJob() : instance.module->endJob();
  } catch (...) {
    throw Error(fmt::format("{} failed at the {} of the job: {}", instance.title(),
                            hook == Hook::Begin ? "start" : "end", currentError()));
  }
}

Report runJob(Pipeline& pipeline, const Cards& cards, const Control& control) {
  checkModulesSuit(pipeline, cards[0]->traits().kind);
  if (!pipeline.modules()[0]->borrowed) pipeline.warnOfUnneededModules();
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
    pipeline.files().discard();
    throw;
  } catch (...) {
    pipeline.files().discard();
    throw Error(pipeline.files().withFinalNames(currentError()));
  }
}

}  // namespace convoy::detail
