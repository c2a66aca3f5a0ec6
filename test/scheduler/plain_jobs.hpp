/// Jobs that run a case of test/plain.
#pragma once

#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {

inline fs::path plainPlugin(const std::string& name = "modules") {
  return detail::installationRoot() / ("lib/plain_" + name + ".so");
}

/// A case's name may begin with its plugin, as in "thread_locals/workspace_for_each_thread".
inline TestJob plainJob(const std::string& name, const std::string& type = "PlainCase") {
  const std::size_t slash = name.find('/');
  TestJob job("cuda", fmt::format("modules.plain = {{type = '{}', words = 'source', case = '{}'}}",
                                  type, name.substr(slash + 1)));
  job.convoySetup().config.addPlugin(
      slash == std::string::npos ? plainPlugin() : plainPlugin(name.substr(0, slash)));
  return job;
}

inline constexpr int plainEvents = 40;

/// CUB takes other kernels for the larger events than for the smaller.
inline WordEvents plainInput() {
  WordEvents input = randomWords(plainEvents, 1, 3'000);
  for (const int event : {4, 5, 20}) input[event] = randomWords(1, 20'000, 40'000, event)[0];
  input[6].resize(1);
  return input;
}

struct PlainRun {
  WordEvents words;
  Report report;
  std::int64_t launches;
  std::string unmerged;
};

inline PlainRun runPlain(const std::string& name, const std::vector<std::string>& settings,
                         const std::string& type = "PlainCase",
                         const WordEvents& input = plainInput()) {
  TestJob job = plainJob(name, type);
  for (const std::string& setting : settings) job.set(setting);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("plain.words");
  job.run();
  std::string unmerged;
  for (const Report::Unmerged& call : job.report().unmerged)
    unmerged += fmt::format("{}: {}: {}\n", call.module, call.call, call.reason);
  return {output, job.report(), statsOf(job, "plain").launches, unmerged};
}

struct PlainExpectation {
  std::string name;
  int launches;            ///< The most, if all events are in one batch.
  std::string unmerged{};  ///< A part of what the report says. Empty if it says nothing.

  void check(const PlainRun& whole) const {
    EXPECT_LE(whole.launches, launches);
    EXPECT_EQ(whole.unmerged.empty(), unmerged.empty()) << whole.unmerged;
    EXPECT_THAT(whole.unmerged, HasSubstr(unmerged));
  }
  std::string testName() const { return name.substr(name.find('/') + 1) + "_cuda"; }
};

/// Runs a case through the `convoy` program, on one batch of three events.
struct PlainProgram : Folder {
  Outcome runCase(const std::string& command, const std::string& name) const {
    write("job.toml", fmt::format(R"(
      plugins = ["{}"]
      source = {{type = "WordSource", events = 3, words = 100}}
      modules.plain = {{type = "PlainCase", words = "source"}}
      modules.out = {{type = "CsvWriter", table = "plain.words", file = "out.csv"}})",
                                  plainPlugin().string()));
    return run("convoy " + command + " job.toml --batch 3 --set modules.plain.case=" + name);
  }
};

}  // namespace convoy::test
