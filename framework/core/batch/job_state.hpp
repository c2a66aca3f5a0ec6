#pragma once

#include "base/digest.hpp"
#include "base/workers.hpp"
#include "batch/observer.hpp"
#include "batch/stream_recorder.hpp"
#include "conditions/conditions_cache.hpp"

namespace convoy::detail {

struct RunSettings {
  std::int64_t seed = 0;
  bool debug = false;         ///< Each launch is enqueued at once, and waited for.
  bool guardsTables = false;  ///< A write just past the end of a table fails its event.
  bool mergesPlainCalls = true;
};

/// What all the batches of a job share. It lasts from one piece of the input to the next.
struct JobState {
  JobState(const Plan& plan, RunSettings settings, Cards cards, Workers& workers)
      : plan(plan),
        settings(settings),
        cards(std::move(cards)),
        workers(workers),
        productForecasts(plan.products.size()),
        streamForecasts(plan.streams) {
    for (const Node& node : plan.nodes) {
      if (node.is(Kind::Conditions)) conditions.try_emplace(node.instance, conditionsBytes);
    }
  }

  /// Keys the random numbers of a module.
  std::uint64_t seedOf(const Node& node) const {
    return Random(settings.seed).fork(Digest().add(node.instance->label).value())();
  }

  const Plan& plan;
  const RunSettings settings;
  const Cards cards;
  Workers& workers;
  Observers observers;
  std::atomic<std::size_t> conditionsBytes = 0;
  std::map<const Instance*, ConditionsCache> conditions;
  /// The job has failed, so batches need only drain.
  std::atomic<bool> aborted = false;
  std::atomic<bool> drewRandom = false;

  // How much memory earlier batches have needed.
  std::vector<Arena::Forecast> productForecasts;
  std::vector<StreamRecorder::Forecasts> streamForecasts;
  Arena::Forecast alarmForecast;
};

}  // namespace convoy::detail
