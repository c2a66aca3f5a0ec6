#pragma once

#include <convoy/test_job.hpp>

#include "run/job.hpp"

namespace convoy::detail {

/// What is behind a `TestJob`. Convoy's own tests reach in, to bring devices and to read the
/// report.
struct TestRig {
  Config config;
  const Plugin* own = nullptr;
  std::optional<std::size_t> events;  ///< Set once anything is fed.
  std::vector<TestJob::Header> headers;
  std::vector<Feeder> feeders;
  std::map<std::string, Keeper> keepers;  ///< By the label of their sink.

  Cards cards;  ///< If empty, those that the config asks for.
  Control control;
  Report report;
  std::vector<std::string> warnings;
};

}  // namespace convoy::detail
