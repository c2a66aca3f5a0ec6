#include <csignal>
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

TEST(Threads, ThatCannotBeMadeEndTheJobWithAMessage) {
  const Folder folder;
  folder.write("limit.c", R"(
      #include <dlfcn.h>
      #include <errno.h>
      #include <dirent.h>
      #include <stdlib.h>
      int pthread_create(void* thread, void* options, void* start, void* argument) {
        int threads = -2;
        DIR* tasks = opendir("/proc/self/task");
        while (readdir(tasks)) ++threads;
        closedir(tasks);
        if (threads >= atoi(getenv("MOST"))) return EAGAIN;
        int (*real)(void*, void*, void*, void*) = dlsym(RTLD_NEXT, "pthread_create");
        return real(thread, options, start, argument);
      })");
  folder.must("${CC:-cc} -D_GNU_SOURCE -shared -fPIC limit.c -o limit.so");
  for (int most = 1; most <= 8; ++most) {
    const Outcome outcome =
        folder.run(fmt::format("MOST={} ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 "
                               "timeout 60 env LD_PRELOAD=./limit.so convoy run "
                               "$CONFIG/dimuon.toml --device simulated --threads 6 --batch 10",
                               most));
    EXPECT_EQ(outcome.status, 1) << most;
    EXPECT_THAT(outcome.err, HasSubstr("cannot start another thread")) << most;
  }
}

TEST(Crash, OnTheHostNamesModuleAndEventAndLeavesNoFile) {
  for (const auto& [how, signal] :
       {std::pair("abort", SIGABRT), {"segv", SIGSEGV}, {"recurse", SIGSEGV}}) {
    const Folder folder;
    const Outcome outcome = folder.run("ulimit -c 0; ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0 " +
                                       faultyJob(folder, how) + "--device cpu");
    EXPECT_EQ(outcome.status, 128 + signal);
    EXPECT_THAT(outcome.err, HasSubstr("module 'bad' (Misbehave) crashed on event 77"));
    EXPECT_THAT(folder.names(), ElementsAre("job.toml"));
  }
}

}  // namespace convoy::test
