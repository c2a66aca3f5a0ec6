/// Shards, ranks and resuming all have to give the output of one plain process.
#include <csignal>
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

/// The jets job on seven HepMC files, and on one HDF5 file, in which it can seek.
class SplitInput : public Folder {
 public:
  SplitInput() {
    write("store.toml",
          "source.type = 'HepMCSource'\nmodules.h5 = {type = 'Hdf5Writer', tables = ['source'], "
          "file = 'all.h5'}");
    must(R"(
        zcat $CONFIG/data/ttbar_100.hepmc3.gz | awk '
            /^E / && events++ % 15 == 0 { file = "in" events ".hepmc"; print "HepMC::Asciiv3-START_EVENT_LISTING" >file }
            file { print >file }'
        convoy run store.toml in*.hepmc
        cp $CONFIG/jets.toml job.toml)");
  }

  static std::vector<std::string> commands(const std::string& device) {
    const std::string run = "convoy run job.toml --threads 2 --device " + device;
    return {run + " 'in*.hepmc' ", run + " all.h5 --set source.type=Hdf5Source "};
  }

  void expectSameOutputs(const std::string& a, const std::string& b) const {
    EXPECT_EQ(names(a), names(b));
    for (const std::string& name : names(a))
      EXPECT_TRUE(read(fs::path(a) / name) == read(fs::path(b) / name)) << b << "/" << name;
  }
};

bool hasMpi() { return fs::exists(detail::installationRoot() / "lib/convoy/optional/mpi.so"); }

/// A job of 1,200 events that takes some seconds, and its output in the folder "whole".
std::string slowJob(const Folder& folder) {
  folder.write("job.toml", R"(
      job = {threads = 1, piece_events = 10}
      source = {type = "WordSource", events = 1200, words = 3}
      modules.slow = {type = "PacedProducer", words = "source", seconds = 2e-3}
      modules.csv = {type = "CsvWriter", table = "slow", file = "out.csv"}
      modules.h = {type = "Histogram", table = "slow", column = "word", min = 0, max = 4e9, file = "h.csv"})");
  std::string command = "convoy run job.toml --plugins $MODULES ";
  folder.must(command + "--output-dir whole --set modules.slow.seconds=0");
  return command;
}

std::int64_t commits(const Folder& folder) {
  return std::ranges::count_if(folder.names("out.csv.pieces"),
                               [](const std::string& name) { return name.ends_with(".commit"); });
}

}  // namespace

CONVOY_TEST(Pieces, ThreeShardsMergedEqualOneProcess) {
  const SplitInput folder;
  for (const std::string& command : SplitInput::commands(device)) {
    folder.must(fmt::format(R"(
        rm -rf merged; {0} --output-dir whole
        for i in 0 1 2; do {0} --shard $i/3 --output-dir shard$i; done
        for name in $(ls whole); do convoy merge merged/$name shard*/$name; done)",
                            command));
    folder.expectSameOutputs("whole", "merged");
    EXPECT_GT(numbersIn(folder.read("shard2/jets.csv")).size(), 20U);
  }
}

TEST(Pieces, OnePlainHepMCFileIsCutIntoSlices) {
  const Folder folder;
  folder.must(R"(
      zcat $CONFIG/data/ttbar_100.hepmc3.gz >one.hepmc
      set -- convoy run $CONFIG/jets.toml one.hepmc --device cpu
      "$@" --output-dir whole
      for i in 0 1 2; do "$@" --shard $i/3 --output-dir shard$i; done
      "$@" --resume --set job.piece_events=15 --output-dir resumed
      convoy merge merged.csv shard?/jets.csv)");
  EXPECT_EQ(folder.read("merged.csv"), folder.read("whole/jets.csv"));
  EXPECT_EQ(folder.read("resumed/jets.csv"), folder.read("whole/jets.csv"));
  for (const std::string shard : {"shard0", "shard1", "shard2"})
    EXPECT_GT(numbersIn(folder.read(shard + "/jets.csv")).size(), 20U);
}

TEST(Pieces, ShardsOfCsvFilesCoverEachEventOnce) {
  const Folder folder;
  folder.must(R"(
      for i in 1 2 3 4 5; do sed -n "1p; ${i}00,${i}99p" $CONFIG/data/dimuon.csv >in$i.csv; done
      for job in "dimuon.toml in?.csv" pixels.toml; do
        convoy run $CONFIG/$job --output-dir whole
        for i in 0 1; do convoy run $CONFIG/$job --shard $i/2 --output-dir shard$i; done
      done
      for name in masses.csv clusters.csv; do convoy merge $name shard?/$name; done)");
  EXPECT_EQ(folder.read("masses.csv"), folder.read("whole/masses.csv"));
  EXPECT_EQ(folder.read("clusters.csv"), folder.read("whole/clusters.csv"));
}

TEST(Pieces, MergedHdf5FilesHoldAllEvents) {
  const SplitInput folder;
  folder.must(fmt::format(R"(
      for i in 0 1 2; do convoy run store.toml in*.hepmc --shard $i/3 --output-dir shard$i; done
      {0} --output-dir whole
      rm all.h5; convoy merge all.h5 shard*/all.h5
      {0} --output-dir merged)",
                          SplitInput::commands("cpu")[1]));
  for (const std::string name : {"/jets.csv", "/jet_pt.csv", "/jet_pt.svg"})
    EXPECT_EQ(folder.readBins("whole" + name), folder.readBins("merged" + name));
}

TEST(Pieces, MergeRefusesWhatWouldLoseOrDoubleData) {
  const Folder folder;
  folder.must("convoy run $CONFIG/dimuon.toml; convoy run $CONFIG/pixels.toml");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"masses.csv clusters.csv", "masses.csv exists"},
      {"new.csv masses.csv ./masses.csv", "is given twice"},
      {"new.csv masses.csv clusters.csv", "other columns"},
      {"new.csv z_peak.svg", "the same ending"},
      {"new.svg z_peak.svg cluster_sizes.svg", "another label"},
      {"new.csv masses.csv z_peak.csv", "is a file of CsvWriter"},
      {"new.csv z_peak.csv cluster_sizes.csv", "its bins are not those"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = folder.run("convoy merge " + arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_FALSE(folder.names().contains("new.csv"));
  }
  EXPECT_THAT(folder.run("convoy merge new.h5 masses.csv").err,
              HasSubstr("error: new.h5 would get the format of masses.csv"));
}

CONVOY_TEST(Mpi, TwoAndFourRanksEqualOneProcess) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const SplitInput folder;
  for (const std::string& command : SplitInput::commands(device)) {
    folder.must(command + "--output-dir whole");
    for (const std::string ranks : {"2", "4"}) {
      folder.must(fmt::format("{0}{1} {2} --mpi --output-dir {1} --report $PWD/report.json", mpirun,
                              ranks, command));
      folder.expectSameOutputs("whole", ranks);
      EXPECT_THAT(folder.read("report.json"),
                  AllOf(HasSubstr("\"read\":100,"), HasSubstr("\"ranks\":" + ranks)));
    }
  }
}

TEST(Pieces, AGpuListedTwiceEqualsOne_cuda) {
  CONVOY_SKIP_WITHOUT_GPU();
  const SplitInput folder;
  folder.must(
      fmt::format("{0} --devices 0 --output-dir one; {0} --devices 0,0 --batch 5 --output-dir two",
                  SplitInput::commands("cuda")[0]));
  folder.expectSameOutputs("one", "two");
}

TEST(Mpi, ARankThatFailsEndsTheJobWithItsMessage) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const SplitInput folder;
  const Outcome outcome = folder.run(fmt::format(
      "sed -i '9s/ 1$/ x/' in46.hepmc; echo junk >>in46.hepmc; {}3 {} --mpi --output-dir out",
      mpirun, SplitInput::commands("cpu")[0]));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("convoy rank [0-2]: error: .*in46.hepmc:[0-9]+"));
  EXPECT_FALSE(folder.names("out").contains("jets.csv"));
}

TEST(Resume, AJobKilledTwentyTimesEndsWithTheOutputOfAnUnbrokenRun) {
  const Folder folder;
  const std::string command = "exec " + slowJob(folder) + "--resume";
  Random random(1);
  for (int kills = 1; kills <= 20; ++kills) {
    const pid_t job = folder.start(command);
    // The last kill aims at the joining of the pieces.
    const std::int64_t due = kills < 20 ? 6 * kills - static_cast<int>(random() % 8) : 120;
    ASSERT_TRUE(
        eventually([&] { return commits(folder) >= due || folder.names().contains("out.csv"); }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (kills < 20 ? 25'000 : 2000)));
    kill(job, SIGKILL);
    const int status = folder.wait(job).status;
    EXPECT_TRUE(status == 128 + SIGKILL || (kills == 20 && status == 0));
  }
  folder.must(command);
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
  EXPECT_EQ(folder.readBins("h.csv"), folder.readBins("whole/h.csv"));
  EXPECT_THAT(folder.names(), ElementsAre("h.csv", "job.toml", "out.csv", "whole"));
}

TEST(Resume, AJobWhoseRanksAreKilledEndsWithTheOutputOfAnUnbrokenRun) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const Folder folder;
  const std::string job = slowJob(folder) + "--resume --mpi --set modules.slow.seconds=0.02";
  const std::string command = fmt::format(
      "OMPI_MCA_odls_base_sigkill_timeout=0 {}3 sh -c 'echo $$ >rank$OMPI_COMM_WORLD_RANK; exec "
      "{}'",
      mpirun, job);
  Random random(2);
  for (int kills = 1; kills <= 20; ++kills) {
    const std::int64_t before = commits(folder);
    const pid_t launcher = folder.start(command);
    ASSERT_TRUE(eventually([&] { return commits(folder) > before; }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 100'000));
    kill(std::stoi(folder.read(fmt::format("rank{}", random() % 3))), SIGKILL);
    EXPECT_EQ(folder.wait(launcher).status, 128 + SIGKILL);
  }
  EXPECT_THAT(folder.run(command).err, HasSubstr("resuming"));
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
  EXPECT_EQ(folder.readBins("h.csv"), folder.readBins("whole/h.csv"));
}

TEST(Resume, AJobThatAnEventStoppedGoesOnWithSkippingUpToItsCap) {
  const Folder folder;
  folder.write("job.toml", R"(
      job = {resume = true, piece_events = 10, device = "cpu"}
      source = {type = "WordSource", events = 100, words = 1}
      modules.bad = {type = "Misbehave", words = "source", how = "before", at = [25, 45]}
      modules.csv = {type = "CsvWriter", table = "bad", file = "out.csv"})");
  const std::string command = "convoy run job.toml --plugins $MODULES ";
  EXPECT_EQ(folder.run(command).status, 1);
  EXPECT_THAT(folder.run(command + "--on-error skip --max-errors 1").err,
              AllOf(HasSubstr("20 events are done"),
                    HasSubstr("more than 1 events have failed, which is max_errors")));
  EXPECT_EQ(commits(folder), 5);
  folder.must(command + "--on-error skip --report r.json");
  EXPECT_EQ(numbersIn(folder.read("out.csv")).size(), 98U);
  EXPECT_THAT(folder.read("r.json"), HasSubstr(R"("read":100,"failed":2)"));
}

TEST(Resume, GoesOnInTheMiddleOfAFileAndRefusesChanges) {
  const SplitInput folder;
  folder.write("job.toml", R"(
      job.piece_events = 4
      source = {type = "HepMCSource", files = ["in*.hepmc"]}
      modules.slow = {type = "PacedSink", table = "source", seconds = 0.02}
      modules.csv = {type = "CsvWriter", table = "source", file = "out.csv"})");
  const std::string command = "convoy run job.toml --plugins $MODULES ";
  folder.must(command + "--output-dir whole --set modules.slow.seconds=0");
  const pid_t job = folder.start("exec " + command + "--resume");
  ASSERT_TRUE(eventually([&] { return commits(folder) >= 6; }));
  kill(job, SIGTERM);
  EXPECT_EQ(folder.wait(job).status, 128 + SIGTERM);

  for (const std::string& change :
       {command + "--resume --seed 5",
        "cp -p in1.hepmc saved; echo >>in1.hepmc; " + command + "--resume"}) {
    const Outcome refused = folder.run(change);
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("the config or the inputs have changed"));
  }
  EXPECT_THAT(folder.run("mv saved in1.hepmc; " + command + "--resume --threads 3").err,
              HasSubstr("resuming"));
  EXPECT_TRUE(folder.read("out.csv") == folder.read("whole/out.csv"));
}

TEST(Resume, ACommitThatWasCutFailsTheJobUntilItIsDeleted) {
  const Folder folder;
  const std::string command = slowJob(folder) + "--resume";
  const pid_t job = folder.start("exec " + command);
  ASSERT_TRUE(eventually([&] { return commits(folder) >= 2; }));
  kill(job, SIGTERM);
  folder.wait(job);
  const std::string commit = "out.csv.pieces/000000-000000000010.commit";
  const Outcome outcome = folder.run("sed -i '$d' " + commit + "/0; " + command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(commit + "/0 has been cut"));
  folder.must("rm -r " + commit + "; " + command);
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
}

TEST(Resume, WorksWithTheLongestNameOfAFile) {
  const Folder folder;
  const std::string name = std::string(251, 'x') + ".csv";
  folder.must(
      "convoy run $CONFIG/jets.toml --device cpu; convoy run $CONFIG/jets.toml --device cpu "
      "--resume "
      "--set modules.csv.file=" +
      name);
  EXPECT_EQ(folder.read(name), folder.read("jets.csv"));
}

TEST(Pieces, ASecondJobInTheSameFolderLeavesTheFirstAlone) {
  const Folder folder;
  const std::string command = slowJob(folder);
  const Outcome outcome = folder.run(fmt::format(R"(
      {0} --resume --set modules.slow.seconds=6e-3 & first=$!
      until ls out.csv.pieces/*.commit &>/dev/null; do sleep 0.05; done
      {0} --shard 0/1 --max-events 5
      {0} --resume --set modules.slow.seconds=6e-3 || echo refused
      wait $first)",
                                                 command));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("another job is writing the same outputs"));
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
}

TEST(Mpi, ASignalToAnyRankOrToTheLauncherStopsAJobThatCanBeResumed) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const Folder folder;
  const std::string command = fmt::format(
      "{}2 sh -c 'echo $PPID >launcher; echo $$ >rank$OMPI_COMM_WORLD_RANK; exec {} --resume --mpi "
      "--set modules.slow.seconds=0.01'",
      mpirun, slowJob(folder));
  for (const std::string target : {"rank1", "rank0", "launcher"}) {
    const std::int64_t before = commits(folder);
    const pid_t job = folder.start(command);
    ASSERT_TRUE(eventually([&] { return commits(folder) > before + 2; }));
    kill(std::stoi(folder.read(target)), SIGTERM);
    const Outcome outcome = folder.wait(job);
    EXPECT_NE(outcome.status, 0);
    if (target == "launcher") continue;
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_THAT(outcome.err, HasSubstr("the same command goes on from here"));
    EXPECT_LT(commits(folder), 100);
  }
  folder.must(command);
  EXPECT_EQ(folder.read("out.csv"), folder.read("whole/out.csv"));
}

TEST(Mpi, RankZeroWaitsForCommitsThatItSeesLate) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const Folder folder;
  // Rank 1 writes into a folder of its own, whose commits reach the shared one once it has ended.
  const std::string ranks = fmt::format(
      "{}2 sh -c 'mkdir -p $OMPI_COMM_WORLD_RANK; {} --mpi --resume --output-dir "
      "$OMPI_COMM_WORLD_RANK $LIMIT; status=$?; ",
      mpirun, slowJob(folder));
  const Outcome never = folder.run("LIMIT='--timeout 2' " + ranks + "exit $status'");
  EXPECT_THAT(never.err, HasSubstr("all ranks must see the same output folder"));
  folder.must("rm -r 0 1; " + ranks +
              "[ $OMPI_COMM_WORLD_RANK = 0 ] || { sleep 1; mv 1/*.pieces/*.commit "
              "0/out.csv.pieces; }; exit $status'");
  EXPECT_EQ(folder.read("0/out.csv"), folder.read("whole/out.csv"));
}

TEST(Mpi, RanksShareTheCoresThatTheyMayUse) {
  if (!hasMpi()) GTEST_SKIP() << "built without MPI";
  const Folder folder;
  folder.must(fmt::format(R"(
      cpu=$(taskset -pc $$ | grep -o '[0-9]*$')
      {}2 taskset -c $cpu,$((cpu > 0 ? cpu - 1 : 0)) convoy run $CONFIG/jets.toml --device cpu --mpi --report r.json)",
                          mpirun));
  EXPECT_THAT(folder.read("r.json"), HasSubstr("\"threads\":1,"));
}

TEST(Merging, ShardsThatOverlapAreRefusedAlsoAfterAnEarlierMerge) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "Hdf5Source", files = ["in.h5"]}
      modules.h5 = {type = "Hdf5Writer", tables = ["source"], file = "out.h5"})");
  folder.must(R"(
      cp $CONFIG/data/ttbar_3.h5 in.h5; cp in.h5 other.h5
      for shard in 0/1 0/2 0/3 1/3 2/3; do convoy run job.toml --shard $shard --output-dir $shard; done
      convoy run job.toml --output-dir whole
      convoy run job.toml other.h5 --shard 0/3 --output-dir other
      convoy merge two.h5 2/3/out.h5 0/3/out.h5 --force)");
  for (const std::string files :
       {"0/1/out.h5 1/3/out.h5", "2/3/out.h5 whole/out.h5", "0/3/out.h5 other/out.h5",
        "0/2/out.h5 1/3/out.h5", "two.h5 1/3/out.h5 0/3/out.h5"}) {
    EXPECT_THAT(folder.run("convoy merge bad.h5 " + files).err,
                HasSubstr("would be counted twice"));
    EXPECT_FALSE(folder.names().contains("bad.h5"));
  }
  EXPECT_THAT(folder.run("convoy merge gap.h5 0/2/out.h5 2/3/out.h5").err, HasSubstr("is missing"));
  folder.must("convoy merge all.h5 two.h5 1/3/out.h5");
}

TEST(Merging, AModuleWhoseKeysDifferIsNamed) {
  const Folder folder;
  folder.write("job.toml", R"(
      source.type = "Hdf5Source"
      modules.cut = {type = "CountFilter", table = "source", min_rows = 1}
      modules.h5 = {type = "Hdf5Writer", tables = ["source"], when = "cut", file = "out.h5"})");
  folder.must(R"(for i in 1 2 3; do
      convoy run job.toml $CONFIG/data/ttbar_3.h5 --set modules.cut.min_rows=$i --output-dir $i
      done)");
  EXPECT_EQ(folder.must("convoy merge all.h5 ?/out.h5 2>&1 | grep -o 'the jobs differ.*h5'"),
            "the jobs differ in [modules.cut]: min_rows is 1 for 1/out.h5, and 2 for 2/out.h5\n");
}

}  // namespace convoy::test
