#include <csignal>
#include <fmt/format.h>

#include "commands/faulty_job.hpp"

namespace convoy::test {
namespace {

bool hasStarted(const Folder& folder) {
  return std::ranges::any_of(folder.names(),
                             [](const std::string& name) { return name.ends_with(".tmp"); });
}

bool hasWrittenRows(const Folder& folder) {
  return std::ranges::any_of(folder.names(), [&](const std::string& name) {
    return name.starts_with(".out.csv") && fs::file_size(folder / name) > 1000;
  });
}

}  // namespace

CONVOY_TEST(Signals, TheFirstLeavesAPrefixMarkedAsPartial) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Folder folder;
    const pid_t job = folder.start(
        "exec " + faultyJob(folder) +
        "--set source.events=1e9 --set source.seconds=1e-3 --report r.json --device " + device);
    ASSERT_TRUE(eventually([&] { return hasWrittenRows(folder); }));
    kill(job, signal);
    EXPECT_EQ(folder.wait(job).status, 128 + signal);

    ASSERT_THAT(folder.names(), ElementsAre("job.toml", "out.partial.csv", "r.partial.json"));
    const auto rows = numbersIn(folder.read("out.partial.csv"));
    EXPECT_GT(rows.size(), 10U);
    EXPECT_THAT(folder.read("r.partial.json"),
                HasSubstr("\"read\":" + std::to_string(rows.size()) + ","));
    for (std::uint32_t i = 0; i < rows.size(); ++i)
      ASSERT_THAT(rows[i], ElementsAre(i, examples::step(i, 1)));
  }
}

TEST(Signals, APartialOutputDoesNotReplaceAnInput) {
  for (const std::string ending : {".csv", ""}) {
    const Folder folder;
    folder.write("job.toml", R"(
      source = {type = "CsvSource", table = "Words", event_per = "row"}
      modules.slow = {type = "PacedSink", table = "source", seconds = 0.01}
      modules.csv = {type = "CsvWriter", table = "source"})");
    const std::string partial = "out.partial" + ending;
    const std::string input = folder.must("(echo word; seq 9999) | tee " + partial);
    const pid_t job = folder.start(
        fmt::format("exec convoy run job.toml {} --plugins $MODULES --set modules.csv.file=out{}",
                    partial, ending));
    ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
    kill(job, SIGINT);
    EXPECT_EQ(folder.wait(job).status, 130);
    EXPECT_EQ(folder.read(partial), input);
    EXPECT_TRUE(folder.names().contains("out.partial.partial" + ending));
  }
}

TEST(Signals, TwoAtOnceAsTimeoutSendsThemAreOne) {
  const Folder folder;
  const pid_t job = folder.start("exec " + faultyJob(folder) +
                                 "--set source.events=1e9 --set source.seconds=1e-3 --device cpu");
  ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
  // Two kinds, which the kernel cannot merge, and to a stopped process, which gets them together.
  for (const int signal : {SIGSTOP, SIGINT, SIGTERM, SIGCONT}) kill(job, signal);
  EXPECT_THAT(folder.wait(job).status, testing::AnyOf(128 + SIGINT, 128 + SIGTERM));
  EXPECT_THAT(folder.names(), ElementsAre("job.toml", "out.partial.csv"));
}

CONVOY_TEST(Signals, TheSecondExitsAtOnce) {
  const Folder folder;
  const pid_t job = folder.start("exec " + faultyJob(folder, "hang") + "--device " + device);
  ASSERT_TRUE(eventually([&] { return hasStarted(folder); }));
  for (int count = 0; count < 2; ++count) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    kill(job, SIGINT);
  }
  EXPECT_EQ(folder.wait(job).status, 130);
  EXPECT_THAT(folder.names(), Not(testing::Contains(testing::StartsWith("out"))));
}

}  // namespace convoy::test
