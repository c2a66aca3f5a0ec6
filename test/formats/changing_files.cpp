#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "support/jobs.hpp"

namespace convoy::test {

TEST(ChangingFiles, FailTheJobInEveryFormatButMayBeDeleted) {
  const Folder folder;
  folder.write("store.toml", R"(
      source.type = "HepMCSource"
      modules.csv = {type = "CsvWriter", table = "source", file = "saved.csv"}
      modules.h5 = {type = "Hdf5Writer", tables = ["source"], file = "saved.h5"})");
  folder.must(R"(
      zcat $CONFIG/data/ttbar_100.hepmc3.gz >saved.hepmc; cat saved.hepmc saved.hepmc | gzip -1 >saved.gz
      convoy run store.toml saved.hepmc)");
  const std::string csv = "'CsvSource', table = 'Particles', event_column = 'event'";
  for (const auto& [file, type] :
       {std::pair<std::string, std::string>("saved.hepmc", "'HepMCSource'"),
        {"saved.gz", "'HepMCSource'"},
        {"saved.csv", csv},
        {"saved.h5", "'Hdf5Source'"}}) {
    for (const auto& [change, message] :
         {std::pair("echo >>in", "has changed while"),
          {"printf 1 | dd of=in seek=9 conv=notrunc", "has changed while"},
          {"rm in", "no error"}}) {
      folder.must("cp " + file + " in; touch -d yesterday in");
      TestJob job(
          "cpu",
          fmt::format("job = {{threads = 1, batch = 1}}\nsource = {{type = {}, files = ['{}']}}",
                      type, folder / "in"));
      bool changed = false;
      job.watch<Particles>("source", [&, command = change](const Event&, const auto&) {
        if (!std::exchange(changed, true)) folder.must(command);
      });
      EXPECT_THAT(errorOf(job), HasSubstr(message)) << file << ": " << change;
    }
  }
}

TEST(ChangingFiles, FailAJobInPiecesIfTheyAreReplacedOrDeletedAfterItsPlan) {
  const Folder folder;
  folder.write("job.toml", R"(
      source = {type = "Hdf5Source", files = ["a.h5", "b.h5"]}
      modules.out = {type = "CsvWriter", table = "source.words", file = "out.csv"})");
  for (const auto& [change, message] :
       {std::pair("cp a.h5 new; mv new b.h5", "b.h5 has changed or been replaced since"),
        {"cp a.h5 new; mv new a.h5", "a.h5 has changed or been replaced since"},
        {"rm b.h5", "b.h5 has been deleted"}}) {
    folder.write("make.toml", R"(
        source = {type = "WordSource", events = 4}
        modules.out = {type = "Hdf5Writer", tables = ["source"], file = "a.h5"})");
    folder.must(
        "convoy run make.toml; cp a.h5 b.h5; touch -d yesterday a.h5 b.h5; rm -rf *.pieces");
    EXPECT_THAT(
        folder
            .run(fmt::format("convoy run job.toml --resume --force --plugins $MODULES --set "
                             "\"modules.change={{type='RunCommand', command='{}'}}\"",
                             change))
            .err,
        HasSubstr(message));
    EXPECT_FALSE(fs::exists(folder / "out.csv"));
  }
}

}  // namespace convoy::test
