/// `gpu.mergedStream()`, on the cases in test/plain.
#include "scheduler/plain_jobs.hpp"

namespace convoy::test {
namespace {

std::vector<PlainExpectation> plainExpectations() {
  constexpr int oneUnmerged = plainEvents + 3, allUnmerged = 3 * plainEvents;
  return {{"grid_stride", 2},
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
          {"cub_sort", 25},
          {"cub_scan", 3},
          {"cub_reduce", 4},
          {"cub_select", 3},
          {"thrust", 30},
          {"huge_grid", 4},
          {"idle_blocks", 2},
          {"through_pageable", 4},
          {"cooperative", oneUnmerged, "plain: rotateTogether: it is a cooperative launch"},
          {"clusters", oneUnmerged, "markCluster: it uses clusters"},
          {"pointer", allUnmerged, "callPointer: it may write"},
          {"another_file", allUnmerged, "stepAtForeignIndex: it may write"},
          {"unprepared_archive", allUnmerged, "stepInLibrary: Convoy did not get its PTX"},
          {"unknown_attribute", allUnmerged, "an attribute which Convoy does not know"},
          {"both_streams", allUnmerged, "the module also uses gpu.stream()"}};
}

}  // namespace

class PlainCuda : public testing::TestWithParam<std::size_t> {};

TEST_P(PlainCuda, GivesTheBytesOfTheRealStream) {
  CONVOY_SKIP_WITHOUT_GPU();
  const PlainExpectation expectation = plainExpectations()[GetParam()];
  const std::string& name = expectation.name;
  const WordEvents expected = runPlain(name, {"modules.plain.merged=false"}).words;
  ASSERT_TRUE(std::ranges::any_of(expected[0], &Words::Row::word));
  for (const char* batch : {"1", "7", "auto"})
    EXPECT_TRUE(runPlain(name, {std::string("job.batch=") + batch}).words == expected) << batch;

  const PlainRun whole = runPlain(name, {fmt::format("job.batch={}", plainEvents)});
  EXPECT_TRUE(whole.words == expected);
  expectation.check(whole);
}
INSTANTIATE_TEST_SUITE_P(MergedStream, PlainCuda,
                         testing::Range<std::size_t>(0, plainExpectations().size()),
                         [](const auto& test) {
                           return plainExpectations()[test.param].testName();
                         });

// That is one event more than a grid can have rows.
TEST(MergedStream, ServesTheLargestBatch_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const auto run = [](const std::string& batch) {
    TestJob job = plainJob("add");
    job.set("job.batch=" + batch);
    job.feed<Words>("words", randomWords(65'536, 2, 2));
    const WordEvents& output = job.keep<Words>("plain.words");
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
  for (const char* name : {"variable_per_event", "variable_from_kernel", "last_block"}) {
    const PlainRun merged = runPlain(name, {"job.batch=4"});
    EXPECT_TRUE(merged.words == runPlain(name, {"job.debug=true"}).words) << name;
    EXPECT_THAT(merged.unmerged, HasSubstr("all events share"));
  }
}

TEST(MergedStream, TwinsSeeTheVariablesThatTheHostSets_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  TestJob job = plainJob("variables");
  job.set("modules.plain.factor=10");
  job.feed<Words>("words", {{{1}, {6}}, {{3}}});
  const WordEvents& output = job.keep<Words>("plain.words");
  job.run();
  EXPECT_EQ(output, (WordEvents{{{21}, {82}}, {{49}}}));
}

TEST(MergedStream, ACallThatCudaRefusesFailsItsEventAlone_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* name :
       {"empty_grid", "checked_launch", "peeked_launch", "checked_call", "unchecked_call"}) {
    for (const char* merged : {"true", "false"}) {
      SCOPED_TRACE(fmt::format("{}, merged={}", name, merged));
      TestJob job = plainJob(name);
      job.set(fmt::format("modules.plain.merged={}", merged));
      job.set("job.on_error=skip");
      job.set("job.batch=8");
      job.feed<Words>("words", randomWords(8, 1, 10));
      const WordEvents& output = job.keep<Words>("plain.words");
      job.run();
      EXPECT_EQ(output.size(), 7U);
      ASSERT_EQ(job.report().skipped.size(), 1U);
      EXPECT_EQ(job.report().skipped[0].number, 3);
      EXPECT_THAT(job.report().skipped[0].message, HasSubstr("nvalid"));
    }
  }
}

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
      folder.must("strings -a " + plainPlugin().string() + " | sed -n 's/^.nv.constant0.//p'"));
  const std::set<std::string> kernels(std::istream_iterator<std::string>(lines), {});
  const auto has = [&](const std::string& kernel, const char* suffix) {
    const auto next = kernels.lower_bound(kernel + suffix);
    return next != kernels.end() && next->starts_with(kernel + suffix);
  };
  std::vector<std::string> without, swept;
  int fromCub = 0;
  for (const std::string& kernel : kernels) {
    if (kernel.find('$') != std::string::npos || kernel.find("runOnDevice") != std::string::npos)
      continue;
    // Whether this has a twin depends on the architecture, since only some have clusters.
    if (kernel.find("markCluster") != std::string::npos) {
      EXPECT_TRUE(has(kernel, "$merged3_") || has(kernel, "$unmerged0"));
    } else if (!has(kernel, "$merged3_") || has(kernel, "$unmerged")) {
      without.push_back(kernel);
    }
    if (has(kernel, "$swept3_")) swept.push_back(kernel);
    fromCub += kernel.starts_with("_ZN3cub") ? 1 : 0;
  }
  EXPECT_GE(fromCub, 12);
  EXPECT_THAT(without,
              testing::UnorderedElementsAre(
                  HasSubstr("callPointer"), HasSubstr("setPerEvent"), HasSubstr("markLastBlock"),
                  HasSubstr("stepInLibrary"), HasSubstr("stepAtForeignIndex"),
                  HasSubstr("writeByStore"), HasSubstr("writeByExchange"),
                  HasSubstr("writeByAdding"), HasSubstr("writeByFunctionPointer"),
                  HasSubstr("writeByPointer"), HasSubstr("writeByCall")));
  EXPECT_THAT(swept, AllOf(testing::Contains(HasSubstr("addInput")),
                           testing::Contains(HasSubstr("reverseFirstTiles")),
                           Not(testing::Contains(HasSubstr("reverseTiles"))),
                           Not(testing::Contains(HasSubstr("rotateTogether")))));
}

}  // namespace convoy::test
