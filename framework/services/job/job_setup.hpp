#pragma once

#include <convoy/job.hpp>
#include <convoy/services/cluster.hpp>
#include <convoy/services/coverage.hpp>

#include "config/config.hpp"
#include "device/pooled_device.hpp"
#include "job/callbacks.hpp"

namespace convoy::detail {

struct Handout;

/// The place of a process among those of its job that share a machine.
struct Neighbourhood {
  int rank = 0, size = 1;
  int cores = INT32_MAX;  ///< That any of them may use.
};

/// All that a `Job` has been told, and what its last run has left.
struct JobSetup {
  Config config;
  const Plugin* own = nullptr;  ///< The modules that are linked into the calling program.

  std::optional<std::size_t> fedEvents;  ///< Set once anything is fed.
  std::vector<Job::Header> fedHeaders;
  std::vector<Feeder> feeders;
  std::map<std::string, Watcher> watchers;  ///< By the label of their sink.
  std::vector<std::function<void()>> beforeEachRun;
  Callbacks callbacks;

  // Only Convoy's own programs and tests set the following.

  PooledDevices devices;    ///< If empty, those that the config asks for.
  bool keepOutputs = true;  ///< If false, the sinks run but their files are thrown away.
  /// False for a config that was changed on the way, so that its warnings are not the user's.
  bool givesConfigWarnings = true;
  /// The command line that replays the job, for a message to add flags to.
  std::string command = "convoy run CONFIG --replay";
  /// Called for each module once it is constructed, and before its keys are read.
  std::function<void(const std::string& label, Module&)> prepare;
  /// Called with the rank of this process, once MPI has started.
  std::function<void(int)> joined;
  /// Called once the config is checked and the GPUs are open.
  std::function<void()> starting;
  /// Called when a module outlasts the timeout, once the outputs are removed. A thread cannot be
  /// stopped, so a program may end its process here. Otherwise the job fails when the module
  /// returns.
  std::function<void(const std::string&)> stuck;
  /// If set, the job runs in pieces, and this has other processes run them. It returns their number
  /// once all pieces are committed or the job is cancelled.
  std::function<int(const Handout&)> executor;
  /// Set for a worker of such a job.
  std::optional<Neighbourhood> neighbourhood;
  /// With these two a program keeps results of its own for each piece. The first may add files to
  /// the piece's folder, and the second gets the folders in input order.
  std::function<void(const std::filesystem::path&)> pieceEnded;
  std::function<void(std::span<const std::filesystem::path>, const Coverage&)> joinPieces;
  /// If false, the CUDA calls of a `CudaProducer` are enqueued one by one.
  bool mergesPlainCalls = true;
  bool reportsCrashes = false;  ///< See `CrashReporter`.
  /// False only to measure what the statistics cost: no module is timed, counted or named to a
  /// profiler.
  bool accounts = true;

  // A run sets these.

  bool quiet = false, resumable = false;  ///< The keys `quiet` and `resume`, once they are checked.
  std::unique_ptr<Cluster> cluster;       ///< With `mpi`.
  Report report;
};

}  // namespace convoy::detail
