#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {

CONVOY_TEST(Compare, TheShippedPipelinesAgreeWithTheCpu) {
  const Folder folder;
  for (const std::string config : {"jets", "dimuon", "pixels"}) {
    EXPECT_THAT(
        folder.must(fmt::format("convoy compare $CONFIG/{}.toml --device {}", config, device)),
        HasSubstr("All tables agree"));
  }
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST(Compare, NamesTheFirstEventAndModuleThatDiverge) {
  const Folder folder;
  folder.write(
      "job.toml",
      "source.type = 'PacedSource'\nmodules.steady.type = 'Noise'\nmodules.drift.type = 'Drift'");
  const std::string command = "convoy compare job.toml --plugins $MODULES --device cpu";
  const Outcome outcome = folder.run(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("first diverge in event 5"), HasSubstr("module 'drift'"),
                                 testing::ContainsRegex("drift.values.value .* 5\n"),
                                 testing::ContainsRegex("steady.values.value +0 +0 +0\n")));
  EXPECT_EQ(folder.run(command + " --absolute 1").status, 0);

  const std::string failing =
      command + " --on-error skip --set source.throw_in_produce=0 --max-events ";
  EXPECT_THAT(folder.must(failing + "2"), HasSubstr("1 events failed in both runs"));
  EXPECT_EQ(folder.run(failing + "1").status, 1);
}

TEST(Compare, NamesAFilterThatDecidesOtherwiseOrFailsInOneRun) {
  const Folder folder;
  folder.write("job.toml", "source.type = 'PacedSource'\nmodules.f.type = 'Fickle'");
  const std::string command = "convoy compare job.toml --plugins $MODULES --on-error skip ";
  for (const auto& [flags, cause] : {
           std::pair("", "in module 'f' (Fickle): only the first run passed the event"),
           {"--set modules.f.throws=true",
            "in module 'f': it failed only in the second run: as asked"},
       }) {
    const Outcome outcome = folder.run(command + flags);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("first diverge in event 6"), HasSubstr(cause)));
  }
}

TEST(Compare, SaysWhatItCouldNotCompare) {
  const Folder folder;
  folder.write("job.toml", R"(
      source.type = "PacedSource"
      modules.none = {type = "CountFilter", table = "source", min_rows = 2}
      modules.late = {type = "MultiplyAdd", words = "source", when = "none"}
      modules.notes.type = "Annotate")");
  const Outcome outcome = folder.run("convoy compare job.toml --plugins $MODULES --quiet");
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("no event made them: late.words\n"),
                    HasSubstr("not tables: notes.note\n"), Not(HasSubstr("late.words.word"))));
  EXPECT_EQ(outcome.err, "");
}

TEST(Compare, AFaultOrAStuckModuleEndsItAsItWouldARun) {
  const Folder folder;
  folder.write("job.toml", R"(
      source.type = "PacedSource"
      modules.bad = {type = "Misbehave", words = "source", how = "trap"})");
  const std::string command =
      "timeout 30 convoy compare job.toml --plugins $MODULES --device simulated ";
  const std::string message = folder.run(command).err;
  ASSERT_THAT(message, HasSubstr("in the first run, on simulated device: the device failed"));
  EXPECT_THAT(folder.run(message.substr(message.rfind("convoy compare"))).err,
              HasSubstr("'bad' (Misbehave) failed on event 3"));
  EXPECT_THAT(folder.run(command + "--set modules.bad.how=hang --timeout 1").err,
              HasSubstr("has run for more than the timeout"));
}

}  // namespace convoy::test
