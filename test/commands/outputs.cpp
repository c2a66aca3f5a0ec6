#include "commands/faulty_job.hpp"

namespace convoy::test {

CONVOY_TEST(Outputs, AFullDiskIsReportedByEveryWriter) {
  const Folder folder;
  folder.write("job.toml", "job.device = '" + device +
                               "'\nsource = {type = 'WordSource', events = 100}\n" + chainOf(1));
  for (const std::string writer :
       {"type='CsvWriter', table='step1'", "type='Hdf5Writer', tables=['step1']",
        "type='Histogram', table='step1', column='word', min=0, max=1, bins=5000"}) {
    folder.write("out", "earlier");
    const Outcome outcome = folder.run(
        "ulimit -f 20; convoy run job.toml --set \"modules.w={file='out', " + writer + "}\"");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("cannot write out: File too large"));
    EXPECT_EQ(folder.read("out"), "earlier");
    EXPECT_THAT(folder.names(), ElementsAre("job.toml", "out"));
  }
  EXPECT_THAT(
      folder.run(faultyJob(folder) + "--set modules.csv.file=/dev/full --device " + device).err,
      HasSubstr("No space left on device"));
}

CONVOY_TEST(Outputs, AFolderThatCannotBeWrittenIsFoundAtTheStart) {
  const Folder folder;
  const Outcome outcome =
      folder.run(faultyJob(folder, "before") + "--output-dir job.toml/sub --device " + device);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write job.toml/sub/out.csv"));
}

TEST(Outputs, APipeMayStandAmongFiles) {
  const Folder folder;
  const std::string job = "convoy run $CONFIG/dimuon.toml --device cpu ";
  folder.must(job);
  EXPECT_EQ(folder.must(job + "--set modules.csv.file=- | cat"), folder.read("masses.csv"));
  EXPECT_THAT(folder.must(job + "--report - | cat"), HasSubstr(R"("read":2000)"));
}

TEST(Outputs, StandardOutputAndMessagesCanShareAFile) {
  const Folder folder;
  const std::string job = "convoy run $CONFIG/dimuon.toml --device cpu ";
  folder.must(job + "; (" + job + "--set modules.csv.file=-; echo done) >all 2>&1");
  EXPECT_THAT(folder.read("all"), AllOf(HasSubstr(folder.read("masses.csv")),
                                        HasSubstr("limited by"), testing::EndsWith("done\n")));
}

TEST(Outputs, AFileThatIsReplacedKeepsItsPermissions) {
  const Folder folder;
  EXPECT_EQ(folder.must("touch out.csv; chmod 600 out.csv; " + faultyJob(folder) +
                        "; stat -c %a out.csv"),
            "600\n");
}

TEST(Outputs, TheEndingOfAnotherFormatGetsOneWarning) {
  const Folder folder;
  const Outcome outcome = folder.run(
      "convoy run $CONFIG/bench/file_jets.toml --device cpu --quiet --resume --set "
      "modules.store.file=jets.parquet "
      "--set modules.spectrum.file=h.ROOT --set 'modules.csv={type=\"CsvWriter\", table=\"jets\", "
      "file=\"jets.h5\"}' 2>&1 | sort");
  EXPECT_EQ(
      outcome.out,
      "convoy: warning: csv: jets.h5 is written as CSV, and not as HDF5 as its ending suggests\n"
      "convoy: warning: spectrum: h.ROOT is written as CSV, and not as ROOT as its ending "
      "suggests\n"
      "convoy: warning: store: jets.parquet is written as HDF5, and not as Parquet as its ending "
      "suggests\n");
}

TEST(Outputs, NobodyElseCanReadWhatWillReplaceAPrivateFile) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "WordSource", events = 4}
      modules.out = {type = "Hdf5Writer", tables = ["source"], file = "out/words.h5"}
      modules.look = {type = "RunCommand", command = "find out -mindepth 1 -maxdepth 1 -printf '%m\\n' | sort -u >modes"})");
  for (const auto& [flags, modes] :
       {std::pair("", "600\n640\n"), {"--resume", "600\n640\n700\n"}}) {
    EXPECT_EQ(
        folder.must(
            std::string("umask 022; mkdir -p out; touch out/words.h5; chmod 640 out/words.h5\n"
                        "convoy run job.toml --plugins $MODULES ") +
            flags + "; stat -c %a out/words.h5"),
        "640\n");
    EXPECT_EQ(folder.read("modes"), modes);
  }
}

TEST(Outputs, AFilesControlCharactersDoNotReachTheTerminal) {
  const Folder folder;
  folder.write("in.csv", "a\x1b[2J\xc2\x9bZ,\xc2\xb5\n1,2\n");
  folder.write("job.toml", "source = {type = 'CsvSource', table = 'Particles', event_per = 'row'}");
  EXPECT_THAT(folder.must("convoy inspect in.csv"),
              AllOf(HasSubstr("a\\u001b[2J\\u009bZ"), HasSubstr("\xc2\xb5")));
  EXPECT_THAT(folder.run("convoy run job.toml in.csv").err,
              AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

}  // namespace convoy::test
