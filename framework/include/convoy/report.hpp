#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <convoy/sample_totals.hpp>

namespace convoy {

/// What a job has done. `--report` writes the same as JSON.
struct Report {
  /// What a module or a transfer has done. Times are sums over threads and streams.
  struct NodeStats {
    std::int64_t seen = 0;
    std::int64_t passed = 0;  ///< Without an error, and accepted if the module is a filter.
    double sumW = 0,
           sumW2 = 0;  ///< Of the weights of the events that passed, and of their squares.
    std::int64_t launches = 0;
    std::int64_t bytes = 0;  ///< Between host and device.
    double hostSeconds = 0;
    double serialSeconds = 0;  ///< The part of `hostSeconds` that a sink spent in input order.
    double deviceSeconds = 0;
    double waitSeconds = 0;  ///< For work outside the job.
  };
  struct Row {
    std::string label;
    std::string type;  ///< The module's, or "upload", "download" or "conversion".
    bool transfer = false;
    bool sink = false;
    NodeStats stats{};
  };
  struct Skipped {
    std::int64_t number;
    std::int64_t position;  ///< In the input.
    std::string module;
    std::string message;
  };
  /// A kernel or a call on `gpu.mergedStream()` that was not merged, for some events or for all.
  struct Unmerged {
    std::string module;
    std::string call;
    std::string reason;
    bool operator==(const Unmerged&) const = default;
  };
  struct CardUse {
    std::string name;
    std::int64_t events = 0;
  };

  std::int64_t read = 0;               ///< Events, with those that failed.
  std::vector<Skipped> skipped;        ///< The events that failed, in input order.
  bool partial = false;                ///< The job was cancelled before the end of its input.
  std::optional<SampleTotals> sample;  ///< As `Module::sampleTotals`.
  std::string weights;                 ///< The name of the events' weight, if there was a choice.
  std::string coverage;                ///< The record by which results are checked when joined.
  double seconds = 0;
  double readSeconds = 0;  ///< In the source's serial stage, or waiting for its input.

  std::string device;
  std::vector<CardUse> cards;
  int ranks = 1;
  int threads = 0;    ///< Of each rank.
  int batchSize = 0;  ///< The largest that ran.
  std::int64_t batches = 0;
  std::int64_t reruns = 0;  ///< How often a batch was begun again because memory had run out.
  std::size_t peakDeviceBytes = 0, peakPinnedBytes = 0, peakHostBytes = 0;
  std::size_t peakResidentBytes = 0;  ///< Of the whole process.

  std::vector<Row> rows;             ///< The source first, and each after those that it reads.
  std::vector<std::string> outputs;  ///< The files that were written.
  std::vector<Unmerged> unmerged;
};

/// How far a running job is.
struct Progress {
  std::int64_t events = 0;
  double seconds = 0;
  std::optional<double> share{};  ///< Of the input, from 0 to 1, if the source knows it.
};

}  // namespace convoy
