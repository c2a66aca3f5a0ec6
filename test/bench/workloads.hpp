/// Convoy's side of each case: a config, run through the real scheduler.
#pragma once

#include <map>
#include <memory>

#include <convoy/test_job.hpp>

#include "bench/host_baselines.hpp"
#include "bench/measure.hpp"
#include "job/job_setup.hpp"
#include "support/folder.hpp"

namespace convoy::bench {

using Settings = std::vector<std::string>;

class Workloads {
 public:
  /// `config` is a path below config/, without its ending. Jobs share one GPU, which keeps its
  /// pools.
  TestJob job(const std::string& config, const std::string& device, const Settings& settings = {});
  /// For a source that has the key `events`.
  Trial trial(const std::string& config, const std::string& device, Settings settings = {});
  /// `bestRate` of that trial on the GPU, measured once however often it is asked for.
  Rate onGpu(const std::string& config);
  Rate remembered(const std::string& name, const std::function<Rate()>& measure);

  /// The distinct events of a jets config.
  const ParticleEvents& particles(const std::string& config);
  /// The settings that compare each event's jets with FastJet's, or none for another config.
  Settings checks(const std::string& config);

  /// A file of events with their whole generator record, which repeats those of 20.hepmc.
  std::string hepmcFile(std::int64_t events) const;
  /// The seconds from such a file to the jets in jets.csv.
  double hepmcToJets(std::int64_t events, int threads);

  /// Settings for every job, from the command line.
  Settings extra;
  test::Folder folder;

 private:
  detail::PooledDevices devices_;
  std::map<std::string, Rate> rates_;
  std::map<std::string, ParticleEvents> particles_;
  std::map<std::string, Settings> checks_;
};

/// The seconds that `action` takes.
double timed(const std::function<void()>& action);

}  // namespace convoy::bench
