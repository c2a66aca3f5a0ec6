#include <fmt/format.h>

#include "commands/faulty_job.hpp"

namespace convoy::test {

CONVOY_TEST(OneCpu, PipelinesEndWithOneThreadAndWithEight) {
  const Folder folder;
  for (const std::string config : {"jets", "pixels"}) {
    for (const char* threads : {"1", "8"}) {
      folder.must(fmt::format(R"(
          cpu=$(taskset -pc $$ | grep -o '[0-9]*$')
          timeout 100 taskset -c $cpu convoy run $CONFIG/{0}.toml --batch 2 --device {1} --threads {2} --output-dir {2})",
                              config, device, threads));
    }
  }
  EXPECT_EQ(folder.read("1/jets.csv"), folder.read("8/jets.csv"));
  EXPECT_EQ(folder.read("1/clusters.csv"), folder.read("8/clusters.csv"));
}

STREAM_TEST(Exit, AHundredProcessesStartAndStopCleanly) {
  const Folder folder;
  const Outcome outcome =
      folder.run("seq 100 | xargs -P 2 -I {} " + faultyJob(folder) +
                 "--quiet --max-events 3 --threads 2 --output-dir {} --device " + device);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(folder.must("cat */out.csv | wc -l"), "400\n");
}

// On the host, LeakSanitizer does the same for every test.
TEST(Exit, NoDeviceMemoryIsLeakedEvenIfTheJobFails_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  for (const char* how : {"none", "after"}) {
    const Folder folder;
    EXPECT_THAT(
        folder
            .run("compute-sanitizer --leak-check full " + faultyJob(folder, how) + "--device cuda")
            .out,
        HasSubstr("0 bytes leaked in 0 allocations"));
  }
}

TEST(ClosedDescriptors, PutNoMessageIntoAnOutputAndAreNamedIfUsed) {
  const Folder folder;
  const std::string job = "convoy run $CONFIG/dimuon.toml --device cpu ";
  folder.must(job + "--output-dir open");
  for (const char* closed : {"2>&-", "<&- >&- 2>&-"}) {
    folder.must(job + closed);
    EXPECT_EQ(folder.read("masses.csv"), folder.read("open/masses.csv"));
  }
  EXPECT_THAT(folder.run(job + "- <&-").err, HasSubstr("standard input is closed"));
  EXPECT_THAT(folder.run(job + "--report - >&-").err, HasSubstr("standard output is closed"));
}

}  // namespace convoy::test
