/// `gpu.mergedStream()`, on the cases in test/plain.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

fs::path plainModules() { return detail::installationRoot() / "lib/plain_modules.so"; }

TestJob plainJob(const std::string& name, const std::string& type = "PlainCase") {
  TestJob job("cuda", fmt::format("modules.plain = {{type = '{}', words = 'source', case = '{}'}}",
                                  type, name));
  job.convoySetup().config.addPlugin(plainModules());
  return job;
}

constexpr int plainEvents = 40;

struct PlainRun {
  WordEvents words;
  std::int64_t launches;
  std::string unmerged;
};

PlainRun runPlain(const std::string& name, const std::vector<std::string>& settings,
                  const std::string& type = "PlainCase") {
  // CUB takes other kernels for the larger events than for the smaller.
  WordEvents input = randomWords(plainEvents, 1, 3'000);
  for (const int event : {4, 5, 20}) input[event] = randomWords(1, 20'000, 40'000, event)[0];
  input[6].resize(1);
  TestJob job = plainJob(name, type);
  for (const std::string& setting : settings) job.set(setting);
  job.feed<Words>("words", input);
  const WordEvents& output = job.keep<Words>("plain");
  job.run();
  std::string unmerged;
  for (const Report::Unmerged& call : job.report().unmerged)
    unmerged += fmt::format("{}: {}: {}\n", call.module, call.call, call.reason);
  return {output, statsOf(job, "plain").launches, unmerged};
}

struct PlainExpectation {
  std::string name;
  int launches;            ///< The most, if all events are in one batch.
  std::string unmerged{};  ///< A part of what the report says. Empty if it says nothing.
};

std::vector<PlainExpectation> plainExpectations() {
  constexpr int oneUnmerged = plainEvents + 3, allUnmerged = 3 * plainEvents;
  return {
      {"grid_stride", 2},
      {"shapes", 5},
      {"static_shared", 3},
      {"dynamic_shared", 2},
      {"large_shared", 2},
      {"arguments", 2},
      {"many_registers", 2},
      {"functions", 2},
      {"variables", 2},
      {"by_function", 2},
      {"fill_and_copy", 3},
      {"from_pageable", 2},
      {"through_pinned", 3},
      {"through_malloc", 3},
      {"through_pool", 3},
      {"shared_library", 2},
      {"relocatable", 2},
      {"cub_sort", 25, "HistogramKernel: one event's grid fills the card"},
      {"cub_scan", 3},
      {"cub_reduce", 4},
      {"cub_select", 3},
      {"thrust", 30},
      {"cooperative", oneUnmerged, "plain: rotateTogether: it is a cooperative launch"},
      {"clusters", oneUnmerged, "markCluster: it uses clusters"},
      {"pointer", oneUnmerged, "callPointer: it calls through a pointer"},
      {"huge_grid", oneUnmerged, "addInput: one event's grid fills the card"},
      {"another_file", oneUnmerged, "stepAtForeignIndex: it calls a device function of another"},
      {"unprepared_archive", allUnmerged, "stepInLibrary: Convoy did not get its PTX"},
      {"unknown_attribute", allUnmerged, "an attribute which Convoy does not know"},
      {"through_pageable", allUnmerged, "cudaMemcpyAsync: its memory is pageable"},
      {"both_streams", allUnmerged, "addInput: the module also uses gpu.stream()"}};
}

}  // namespace

class PlainCuda : public testing::TestWithParam<std::size_t> {};

TEST_P(PlainCuda, GivesTheBytesOfTheRealStream) {
  CONVOY_SKIP_WITHOUT_GPU();
  const auto [name, launches, unmerged] = plainExpectations()[GetParam()];
  const WordEvents expected = runPlain(name, {"modules.plain.merged=false"}).words;
  ASSERT_TRUE(std::ranges::any_of(expected[0], &Words::Row::word));
  for (const char* batch : {"1", "7", "auto"})
    EXPECT_TRUE(runPlain(name, {std::string("job.batch=") + batch}).words == expected) << batch;

  const PlainRun whole = runPlain(name, {fmt::format("job.batch={}", plainEvents)});
  EXPECT_TRUE(whole.words == expected);
  EXPECT_LE(whole.launches, launches);
  EXPECT_EQ(whole.unmerged.empty(), unmerged.empty()) << whole.unmerged;
  EXPECT_THAT(whole.unmerged, HasSubstr(unmerged));
}
INSTANTIATE_TEST_SUITE_P(MergedStream, PlainCuda,
                         testing::Range<std::size_t>(0, plainExpectations().size()),
                         [](const auto& test) {
                           return plainExpectations()[test.param].name + "_cuda";
                         });

// That is one event more than a grid can have rows.
TEST(MergedStream, ServesTheLargestBatch_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const auto run = [](const std::string& batch) {
    TestJob job = plainJob("add");
    job.set("job.batch=" + batch);
    job.feed<Words>("words", randomWords(65'536, 2, 2));
    const WordEvents& output = job.keep<Words>("plain");
    job.run();
    EXPECT_EQ(std::to_string(job.report().batchSize), batch);
    return output;
  };
  EXPECT_TRUE(run("65536") == run("1000"));
}

TEST(MergedStream, MixesWithConvoysLaunchesAndAwaits_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name : {"grid_stride", "cooperative", "through_malloc", "both_streams"}) {
    const WordEvents expected = runPlain(name, {"modules.plain.merged=false"}, "MixedCase").words;
    for (const char* setting : {"job.batch=1", "job.batch=7", "job.batch=auto", "job.debug=true"})
      EXPECT_TRUE(runPlain(name, {setting}, "MixedCase").words == expected) << name << setting;
  }
  EXPECT_LE(runPlain("add", {"job.batch=40"}, "MixedCase").launches, 25);
}

TEST(MergedStream, AVariableThatEachEventSetsKeepsTheEventsApart_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  // Batches that run side by side would share the variable on any stream.
  for (const char* name : {"variable_per_event", "variable_from_kernel", "last_block"}) {
    const PlainRun merged = runPlain(name, {"job.batch=40"});
    EXPECT_TRUE(merged.words == runPlain(name, {"job.debug=true"}).words) << name;
    EXPECT_THAT(merged.unmerged, HasSubstr("all events share"));
  }
}

TEST(MergedStream, TwinsSeeTheVariablesThatTheHostSets_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = plainJob("variables");
  job.set("modules.plain.factor=10");
  job.feed<Words>("words", {{{1}, {6}}, {{3}}});
  const WordEvents& output = job.keep<Words>("plain");
  job.run();
  EXPECT_EQ(output, (WordEvents{{{21}, {82}}, {{49}}}));
}

TEST(MergedStream, ACallThatCudaRefusesFailsItsEventAlone_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name : {"empty_grid", "checked_launch", "peeked_launch", "checked_call"}) {
    for (const char* merged : {"true", "false"}) {
      SCOPED_TRACE(fmt::format("{}, merged={}", name, merged));
      TestJob job = plainJob(name);
      job.set(fmt::format("modules.plain.merged={}", merged));
      job.set("job.on_error=skip");
      job.set("job.batch=8");
      job.feed<Words>("words", randomWords(8, 1, 10));
      const WordEvents& output = job.keep<Words>("plain");
      job.run();
      EXPECT_EQ(output.size(), 7U);
      ASSERT_EQ(job.report().skipped.size(), 1U);
      EXPECT_EQ(job.report().skipped[0].number, 3);
      EXPECT_THAT(job.report().skipped[0].message, HasSubstr("nvalid"));
    }
  }
}

TEST(MergedStream, AnErrorThatTheModuleOverlooksFailsTheJob_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = plainJob("unchecked_call");
  job.feed<Words>("words", randomWords(1, 1, 10));
  job.keep<Words>("plain");
  EXPECT_THAT(errorOf(job), AllOf(HasSubstr("module 'plain'"), HasSubstr("cudaErrorInvalid")));
}

TEST(MergedStream, WhatCannotBeRecordedFailsTheJob_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const std::map<std::string, std::string> messages{{"wait", "a wait for"},
                                                    {"query", "a wait for"},
                                                    {"device_wait", "a wait for"},
                                                    {"thrust_waits", "par_nosync"},
                                                    {"unseen_call", "cannot see"},
                                                    {"unprepared_library", "convoy_merge_launches"},
                                                    {"event", "records a CUDA event"},
                                                    {"shared_workspace", "the same memory"}};
  for (const auto& [name, message] : messages) {
    TestJob job = plainJob(name);
    job.set("job.on_error=skip");
    job.set("job.batch=4");
    job.feed<Words>("words", randomWords(4, 1, 10));
    job.keep<Words>("plain");
    EXPECT_THAT(errorOf(job), AllOf(HasSubstr("module 'plain' (PlainCase)"), HasSubstr(message),
                                    HasSubstr("gpu.stream()")))
        << name;
  }
  EXPECT_EQ(runPlain("add", {}).words.size(), plainEvents);
}

/// Runs a case through the `convoy` program, on one batch of three events.
struct PlainProgram : Folder {
  Outcome runCase(const std::string& command, const std::string& name) const {
    write("job.toml", fmt::format(R"(
      plugins = ["{}"]
      source = {{type = "WordSource", events = 3, words = 100}}
      modules.plain = {{type = "PlainCase", words = "source"}}
      modules.out = {{type = "CsvWriter", table = "plain", file = "out.csv"}})",
                                  plainModules().string()));
    return run("convoy " + command + " job.toml --batch 3 --set modules.plain.case=" + name);
  }
};

TEST(MergedStream, AFailedAssertIsShown_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  EXPECT_THAT(PlainProgram().runCase("run", "assert").err, HasSubstr("Assertion `number != 1"));
}

TEST(MergedStream, TheProgramPrintsComparesAndSummarises_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const PlainProgram folder;
  EXPECT_THAT(folder.runCase("run", "print").out,
              AllOf(HasSubstr("event 0 of block 1"), HasSubstr("event 2 of block 1")));
  const Outcome summary =
      folder.runCase("run --resume --piece-events 2 --report r.json", "cooperative");
  EXPECT_THAT(summary.out + summary.err,
              HasSubstr("not merged in 'plain': rotateTogether, since it is a cooperative launch"));
  EXPECT_THAT(folder.read("r.json"),
              HasSubstr(R"("unmerged":[{"module":"plain","call":"rotateTogether")"));
  EXPECT_THAT(folder.runCase("compare --against unmerged", "shapes").out,
              HasSubstr("All tables agree"));
  const Outcome racing = folder.runCase("compare --against unmerged", "racing");
  EXPECT_EQ(racing.status, 1);
  EXPECT_THAT(racing.out, HasSubstr("first diverge"));
}

TEST(MergedStream, EveryKernelOfAVariedSetHasATwinThatAssembles) {
  if (!builtWithCuda()) GTEST_SKIP() << "Convoy was built without CUDA";
  // Machine code has a section for each kernel's parameters.
  const Folder folder;
  std::istringstream lines(
      folder.must("strings -a " + plainModules().string() + " | sed -n 's/^.nv.constant0.//p'"));
  const std::set<std::string> kernels(std::istream_iterator<std::string>(lines), {});
  std::vector<std::string> without;
  int fromCub = 0;
  for (const std::string& kernel : kernels) {
    if (kernel.find('$') != std::string::npos || kernel.find("runOnDevice") != std::string::npos)
      continue;
    const auto next = kernels.upper_bound(kernel);
    if (next == kernels.end() || !next->starts_with(kernel + "$merged2_"))
      without.push_back(kernel);
    fromCub += kernel.starts_with("_ZN3cub") ? 1 : 0;
  }
  EXPECT_GE(fromCub, 12);
  EXPECT_THAT(without, testing::UnorderedElementsAre(
                           HasSubstr("callPointer"), HasSubstr("markCluster"),
                           HasSubstr("setPerEvent"), HasSubstr("markLastBlock"),
                           HasSubstr("stepInLibrary"), HasSubstr("stepAtForeignIndex")));
}

}  // namespace convoy::test
