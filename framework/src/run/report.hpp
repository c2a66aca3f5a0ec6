#pragma once

#include <optional>
#include <string>

#include "run/tally.hpp"

namespace convoy::detail {

/// What a job that ran to its end, or to a signal, has done.
struct Report {
  struct Row {
    std::string label;
    std::string type;  ///< "upload" or "download" for a transfer.
    bool transfer = false;
    bool sink = false;
    Tally tally{};
  };
  struct Skipped {
    std::int64_t number;
    std::int64_t position;
    std::string module;
    std::string message;
  };
  struct CardUse {
    std::string name;
    std::int64_t events = 0;
  };

  std::int64_t read = 0;
  std::vector<Skipped> skipped;
  int signal = 0;  ///< That stopped the job before the end of its input.
  double start = 0, seconds = 0;

  std::string device;
  std::vector<CardUse> cards;
  int ranks = 1;
  int threads = 0;    ///< Of each rank.
  int batchSize = 0;  ///< The largest that ran.
  std::int64_t batches = 0;
  std::size_t peakDeviceBytes = 0, peakPinnedBytes = 0, peakHostBytes = 0;
  std::size_t peakResidentBytes = 0;  ///< Of the whole process.

  std::vector<Row> rows;   ///< By node.
  double readSeconds = 0;  ///< In the source's serial stage, or waiting for its input.
  std::vector<Span> timeline;
  std::vector<std::string> outputs;

  /// Takes in the report of another piece of the same job.
  void add(const Report& other);
};

/// How far a running job is.
struct Progress {
  std::int64_t events;
  double seconds;
  std::optional<double> share;
};

}  // namespace convoy::detail
