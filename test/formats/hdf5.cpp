#include <fmt/format.h>

#include <convoy/jets.hpp>
#include <convoy/particles.hpp>

#include "modules/tables.hpp"
#include "support/samples.hpp"

namespace convoy::test {
namespace {

std::string toHdf5(const Folder& folder) {
  return folder.write("store.toml", R"(
      source = {type = "HepMCSource", files = ["set on the command line"]}
      modules.hard = {type = "SelectParticles", particles = "source", min_pt = 45}
      modules.h5 = {type = "Hdf5Writer", tables = ["hard"], file = "particles.h5"})");
}

TestJob hdf5Job(const std::string& file) {
  return makeJob("cpu", "source = {type = 'Hdf5Source', files = ['" + file + "']}");
}

}  // namespace

TEST(Hdf5, JetsThroughAFileEqualJetsStraightFromHepMC) {
  const Folder folder;
  toHdf5(folder);
  folder.must(R"(
      convoy run store.toml $CONFIG/data/ttbar_100.hepmc3.gz
      set -- --set modules.multijet.min_rows=2 --set modules.visible.min_pt=45
      convoy run $CONFIG/jets.toml "$@" --output-dir direct
      convoy run $CONFIG/jets.toml "$@" --output-dir stored --set source.type=Hdf5Source particles.h5)");
  for (const std::string name : {"/jets.csv", "/jet_pt.csv"})
    EXPECT_EQ(folder.readBins("stored" + name), folder.readBins("direct" + name));

  TestJob job = hdf5Job(folder / "particles.h5");
  const auto& events = job.keep<Particles>("source");
  job.run();
  EXPECT_EQ(events.size(), 100U);
  EXPECT_GT(std::ranges::count(events, 0U, &std::vector<Particles::Row>::size), 5);
  EXPECT_GT(numbersIn(folder.read("direct/jets.csv")).size(), 10U);
}

TEST(Hdf5, KeepsEveryTypeAndTheHeadersOfTheEventsThatPassed) {
  const Folder folder;
  const WordEvents words = randomWords(300, 0, 9000);
  std::vector<std::vector<Mixed::Row>> rows(300);
  std::vector<TestJob::Header> headers;
  for (int i = 0; i < 300; ++i) {
    rows[i].resize(i % 4, {i % 2 == 0, -5, 65535, -i, UINT64_MAX - i, 0.1F, i / 7.0});
    headers.push_back({INT64_MAX - i, i / 100, i - 0.5});
  }
  for (const std::string level : {"0", "1"}) {
    TestJob writer = makeJob("cpu", fmt::format(R"(
        modules.some = {{type = "SizeNotMultiple", words = "source.words"}}
        modules.h5 = {{type = "Hdf5Writer", when = "some", tables = ["source.words", "source.rows"], file = "{}", compression = {}}})",
                                                folder / "out.h5", level));
    writer.feed<Words>("words", words);
    writer.feed<Mixed>("rows", rows);
    writer.feedHeaders(headers);
    writer.run();

    TestJob reader = hdf5Job(folder / "out.h5");
    reader.set("modules.weigh.type=Weigh");
    const auto& wordsBack = reader.keep<Words>("source.words");
    const auto& rowsBack = reader.keep<Mixed>("source.rows");
    const auto& weights = reader.keep<double>("weigh");
    reader.run();
    std::size_t at = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i].size() % 3 == 0) continue;
      ASSERT_TRUE(wordsBack.at(at) == words[i] && rowsBack[at] == rows[i]) << i;
      EXPECT_EQ(wordsBack.numbers[at], headers[i].number);
      EXPECT_EQ(weights[at++], headers[i].weight);
    }
    EXPECT_EQ(wordsBack.size(), at);
  }
}

// The file is never made again: each release has to read it as it is.
TEST(Hdf5, ReadsFormatVersion1) {
  TestJob job = hdf5Job(testFolder() / "data/format_1.h5");
  const auto& jets = job.keep<Jets>("source.jets");
  const auto& particles = job.keep<Particles>("source.particles");
  job.run();

  EXPECT_THAT(jets.numbers, ElementsAre(0, 1, 2));
  EXPECT_EQ(particles.size(), 3U);
  const auto expected = numbersIn(contentsOf(testFolder() / "data/ttbar_100.antikt_r04_pt20.csv"));
  std::size_t next = 0;
  for (const auto& event : jets) {
    for (const Jets::Row& jet : event) {
      EXPECT_NEAR(jet.pt, expected[next][1], 1e-6);
      EXPECT_EQ(jet.constituents, expected[next++][5]);
    }
  }
  EXPECT_EQ(expected[next][0], 3);
}

TEST(Hdf5, HoldsItsVersionsAndAConfigThatRunsAgain) {
  const Folder folder;
  toHdf5(folder);
  folder.must(
      "convoy run store.toml $CONFIG/data/ttbar_100.hepmc3.gz --max-events 5 && mv particles.h5 "
      "first.h5");
  const std::string print =
      R"($PYTHON -c 'import h5py, sys; print(h5py.File("first.h5").attrs[sys.argv[1]])' )";
  EXPECT_EQ(folder.must(print + "format_version"), "1\n");
  EXPECT_EQ("convoy " + folder.must(print + "convoy_version"), folder.must("convoy --version"));
  EXPECT_THAT(folder.must(print + "config | tee again.toml"), HasSubstr("drop_neutrinos = true"));
  folder.must("convoy run again.toml");
  EXPECT_TRUE(folder.read("particles.h5") == folder.read("first.h5"));
}

TEST(Hdf5, TheSampleOfAFileOfOnesOwnCountsWithoutTheSumsOfItsEvents) {
  const BinningFolder folder("cross_section = 'sample'");
  folder.write("make.py", R"(
import h5py
samples = {"a": dict(events=80, sum_w=200.0, cross_section=120.0), "b": dict(sum_w=100.0, cross_section=125.0),
           "c": dict(sum_w=50.0, cross_section=130.0), "bare": dict(cross_section=120.0),
           "named": dict(name="top"), "listed": None}
for name, sample in samples.items():
    with h5py.File(name + ".h5", "w") as file:
        file.attrs.update(format="convoy", format_version=1)
        file.update({"events/number": [0, 1], "events/run": [0, 0], "events/weight": [2.0, 3.0],
                     "tables/t/offsets": [0, 1, 2], "tables/t/columns/px": [1.0, 2.0]})
        file.create_group("sample").attrs.update(sample) if sample else file.update(sample=[7, 7]))");
  const std::string run = "convoy run h.toml --set source.type=Hdf5Source ";
  folder.must("$PYTHON make.py; convoy merge ab.h5 a.h5 b.h5; " + run + "a.h5");
  EXPECT_DOUBLE_EQ(folder.sumW(), 3);
  folder.must(run + "a.h5 b.h5 c.h5");
  EXPECT_NEAR(folder.sumW(), 15 / (200 / 120.0 + 100 / 125.0 + 50 / 130.0), 1e-12);
  folder.must("convoy merge abc.h5 ab.h5 c.h5; " + run + "abc.h5");
  EXPECT_NEAR(folder.sumW(), 15 / (200 / 120.0 + 100 / 125.0 + 50 / 130.0), 1e-12);
  EXPECT_THAT(folder.refusal(run + "bare.h5"), HasSubstr("give the source sum_w"));
  for (const char* other : {"named.h5", "listed.h5"}) {
    folder.must(run + other + " --set modules.h.cross_section=10");
    EXPECT_DOUBLE_EQ(folder.sumW(), 10) << other;
  }
}

TEST(Hdf5, ItsConfigHasEveryDigitOfANumber) {
  const Folder folder;
  folder.must(R"(convoy run $CONFIG/dimuon.toml --max-events 1 --set modules.peak.min=1.00390625 \
      --set "modules.h5={type='Hdf5Writer', tables=['mass'], file='m.h5'}")");
  EXPECT_THAT(folder.read("m.h5"), HasSubstr("min = 1.00390625\n"));
}

TEST(Hdf5, IsNotWrittenIntoAPipeOrOverWhatTheShellAppendsTo) {
  const Folder folder;
  folder.write("job.toml",
               "source = {type = 'WordSource', events = 2}\nmodules.h5 = {type = 'Hdf5Writer', "
               "tables = ['source'], file = '-'}");
  folder.write("log", "earlier");
  for (const std::string to : {">>log", "| cat"})
    EXPECT_THAT(folder.run("convoy run job.toml " + to).err,
                HasSubstr("HDF5 cannot go into a pipe"));
  EXPECT_EQ(folder.read("log"), "earlier");
  folder.must("convoy run job.toml >new.h5");
  TestJob job = hdf5Job(folder / "new.h5");
  EXPECT_EQ(errorOf(job), "no error");
}

TEST(Hdf5, ForeignNewerAndDamagedFilesAreRefused) {
  const Folder folder;
  const std::string good = contentsOf(testFolder() / "data/format_1.h5");
  const std::vector<std::pair<std::string, std::string>> edits{
      {"del f.attrs['format']", "has not the layout"},
      {"f.attrs['format_version'] = 2", "it has format version 2"},
      {"f['tables/jets/offsets'][1] = 10**15",
       "tables/jets/offsets gives the event at position 0 the rows 0 to 1000000000000000"},
      {"f['events/number'].resize((10**12,))", "events/run has 3 values"},
      {"f['tables/jets/columns/pt'].resize((2,))", "pt has 2 values"}};
  for (const auto& [edit, message] : edits) {
    TestJob job = hdf5Job(folder.write("bad.h5", good));
    job.keep<Jets>("source.jets");
    folder.must(fmt::format(
        R"sh($PYTHON -c "import h5py; f = h5py.File('bad.h5', 'r+'); {}; f.close()")sh", edit));
    EXPECT_THAT(errorOf(job), AllOf(HasSubstr("bad.h5"), HasSubstr(message)));
  }
  folder.write("bad.h5", good);
  folder.write("good.h5", good);
  folder.must(
      R"sh($PYTHON -c "import h5py; f = h5py.File('bad.h5', 'r+'); f['tables/jets/columns/pt'].attrs['unit'] = 'MeV'; f.close()")sh");
  EXPECT_THAT(folder.run("convoy merge sum.h5 good.h5 bad.h5").err,
              HasSubstr("or units than good.h5"));
  TestJob both =
      makeJob("cpu", fmt::format("source = {{type = 'Hdf5Source', files = ['{}', '{}']}}",
                                 folder / "good.h5", folder / "bad.h5"));
  both.keep<Jets>("source.jets");
  EXPECT_THAT(errorOf(both), HasSubstr("column pt of table jets has the unit 'MeV' there"));
  TestJob cut = hdf5Job(folder.write("bad.h5", good.substr(0, good.size() / 2)));
  EXPECT_THAT(errorOf(cut), HasSubstr("truncated"));
  TestJob text = hdf5Job(ttbarSample());
  EXPECT_THAT(errorOf(text), HasSubstr("not an HDF5 file"));
}

}  // namespace convoy::test
