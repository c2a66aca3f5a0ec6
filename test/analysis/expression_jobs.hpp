#pragma once

#include <fmt/format.h>
#include <regex>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TABLE(Wholes, (std::int64_t, value));

/// Expressions run where their tables lie, so on a device they are to read a copy of the source's.
inline std::string forDevice(const std::string& device, const std::string& text) {
  return device == "cpu" ? text : std::regex_replace(text, std::regex("source"), "there");
}

inline TestJob jobOfModules(const std::string& device, const std::string& modules) {
  return makeJob(
      device, fmt::format("[modules]\n{}{}",
                          device == "cpu" ? "" : "there = {type = 'OnDevice', table = 'source'}\n",
                          forDevice(device, modules)));
}

/// Three rows, and then none.
inline TestJob jobOnMixedRows(const std::string& device, const std::string& modules) {
  TestJob job = jobOfModules(device, modules);
  job.feed<Mixed>("rows", {{{true, -7, 2, 10, UINT64_MAX, 0.7F, 1.5},
                            {false, 0, 0, 20, (1ULL << 53) + 1, NAN, -2},
                            {true, 3, 1, 20, 0, 3, 4}},
                           {}});
  job.feedHeaders({{(1LL << 53) + 1, 7, 0.5}, {2, 7, 1}});
  return job;
}

}  // namespace convoy::test
