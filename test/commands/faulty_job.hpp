#pragma once

#include "support/jobs.hpp"

namespace convoy::test {

/// Writes job.toml, and returns the command that runs it.
inline std::string faultyJob(const Folder& folder, const std::string& how = "none") {
  folder.write("job.toml", R"(
      source = {type = "PacedSource", events = 200}
      modules.good = {type = "MultiplyAdd", words = "source"}
      modules.bad = {type = "Misbehave", words = "good", at = [77], how = ")" +
                               how + R"("}
      modules.csv = {type = "CsvWriter", table = "bad", file = "out.csv"})");
  return "convoy run job.toml --plugins $MODULES ";
}

}  // namespace convoy::test
