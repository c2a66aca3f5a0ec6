// Files that Convoy writes.
#include <fmt/format.h>

#include "columnar/workspace.hpp"
#include "report/json.hpp"

namespace convoy::test::columnar_writing {

/// store.toml stores the particles of 100 top-pair events in `file`, and jets.toml clusters them.
struct Stored : Workspace {
  explicit Stored(const Container& container) : file("out" + container.ending) {
    const std::string writer = fmt::format(
        "modules.store = {{{}, tables = ['source'], file = '{}'}}\n", container.writer, file);
    write("store.toml", "source = {type = 'HepMCSource', files = ['in.gz']}\n" + writer);
    write("copy.toml", "source.type = '" + container.source + "'\n" + writer);
    must("cp $CONFIG/data/ttbar_100.hepmc3.gz in.gz");
    jets = "convoy run $CONFIG/jets.toml --set source.type=" + container.source + " ";
  }

  std::string file, jets;
};

struct Writing : testing::TestWithParam<Container> {};
INSTANTIATE_TEST_SUITE_P(, Writing, testing::ValuesIn(containers()),
                         testing::PrintToStringParamName());

CONVOY_TEST(Columnar, JetsFromAnyContainerEqualThoseFromHepMC) {
  for (const Container& container : containers()) {
    const Stored folder(container);
    folder.must(
        "convoy run store.toml; convoy run $CONFIG/jets.toml --output-dir direct --device " +
        device);
    folder.must(folder.jets + folder.file + " --device " + device);
    EXPECT_EQ(folder.read("jets.csv"), folder.read("direct/jets.csv")) << container.name;
  }
}

TEST_P(Writing, EveryTypeReadsBackInTheMakersLibraries) {
  const Container& container = GetParam();
  const Stored folder(container);
  folder.inPython("python $SCRIPTS/make_files.py parquet none");
  for (const std::string compression : {"zstd", "lz4", "gzip", "none"}) {
    folder.must(fmt::format(
        R"(convoy run copy.toml none.parquet --set source.type=ParquetSource --batch 64 \
        --set 'modules.store.tables=["source.Jet", "source.MET", "source.event"]' \
        --set modules.store.compression={0} --output-dir {0})",
        compression));
  }
  EXPECT_EQ(folder.python(fmt::format(R"(
given = ak.from_parquet("none.parquet")
for folder in "zstd", "lz4", "gzip", "none":
    path = folder + "/{}"
    ours = ak.from_arrow(pq.read_table(path)) if "parquet" in path else uproot.open(path)["Events"].arrays()
    for kind in given.Jet.fields:
        assert ak.array_equal(ours["Jet_" + kind], given.Jet[kind]), kind
        assert ak.array_equal(ours["MET_" + kind], given["MET_" + kind]), kind
    assert ak.array_equal(ours.rho, given.rho) and ak.all(ours.weight == 1) and ours.event.tolist() == list(range(1000))
if "root" in path:
    import ROOT
    frame = ROOT.RDataFrame("Events", "zstd/out.root")
    assert frame.Max("Jet_float64").GetValue() == ak.max(given.Jet.float64) and frame.Count().GetValue() == 1000
print("same"))",
                                      folder.file)),
            "same\n");
}

TEST_P(Writing, ShardsResumingAndMergingKeepEventsUnitsAndSample) {
  const Stored folder(GetParam());
  const std::string& file = folder.file;
  const std::string cut =
      R"( --set 'modules.cut={type="CountFilter", table="source", min_rows=600}' --set modules.store.when=cut)";
  folder.must(fmt::format(R"(
      convoy run store.toml --output-dir all --report r.json
      convoy run copy.toml all/{0} --output-dir whole {1}
      for i in 0 1; do convoy run copy.toml all/{0} --output-dir s$i --shard $i/2 --resume --piece-events 30 {1}; done
      convoy merge {0} s?/{0}
      {2} whole/{0} --output-dir whole; {2} {0} --report r.json)",
                          file, cut, folder.jets));
  EXPECT_EQ(folder.read("jets.csv"), folder.read("whole/jets.csv"));
  const Report report = detail::readReport(folder / "r.json");
  const SampleTotals sample = report.sample.value_or(SampleTotals());
  EXPECT_THAT(report.read, AllOf(testing::Gt(0), testing::Lt(100)));
  EXPECT_EQ(sample.events, 100);
  EXPECT_NEAR(sample.sumW, detail::readReport(folder / "all/r.json").rows[0].stats.sumW, 1e-9);
  EXPECT_THAT(folder.must("convoy inspect " + file), HasSubstr("double, in GeV"));
  EXPECT_THAT(folder.run(fmt::format("convoy merge bad{0} {0} s1/{0}", file)).err,
              HasSubstr("counted twice"));
}

TEST_P(Writing, LuminosityBlocksAreKept) {
  const Stored folder(GetParam());
  folder.write("in.csv", "event,run,block,word\n0,7,1,1\n1,7,1,2\n2,7,5000000000,3\n3,8,0,4\n");
  folder.write("count.toml",
               "modules.blocks = {type = 'RunSummary', per = 'block', file = 'blocks.csv'}");
  folder.must(fmt::format(R"(
      convoy run store.toml in.csv --set source.type=CsvSource --set source.table=Words \
        --set source.event_column=event --set source.run_column=run --set source.block_column=block
      convoy run count.toml {} --set source.type={})",
                          folder.file, GetParam().source));
  EXPECT_EQ(folder.read("blocks.csv"), "run,block,events\n7,1,2\n7,5000000000,1\n8,0,1\n");
}

TEST_P(Writing, NoEventsGiveAFileThatReadsAndOtherTablesDoNotMerge) {
  const Stored folder(GetParam());
  folder.must("convoy run store.toml --max-events 0; " + folder.jets + folder.file);
  EXPECT_EQ(numbersIn(folder.read("jets.csv")).size(), 0U);
  folder.must(
      R"(convoy run store.toml --output-dir more --set 'modules.store.tables=["source", "source.cross_section"]')");
  EXPECT_THAT(folder.run(fmt::format("convoy merge bad{0} {0} more/{0}", folder.file)).err,
              HasSubstr("it also has the column cross_section.error"));
}

TEST_P(Writing, AFullDiskOrAPipeIsAnErrorAndLeavesTheEarlierFile) {
  const Stored folder(GetParam());
  folder.write(folder.file, "earlier");
  for (const int kibibytes : {0, 1, 300}) {
    const Outcome outcome = folder.run(fmt::format(
        "set -o pipefail; (ulimit -f {}; convoy run store.toml --quiet 2>&1) | cat", kibibytes));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out,
                testing::MatchesRegex(
                    "convoy: error: [^\n]*cannot write out[^\n]*(too large|may be full)[^\n]*\n"));
    EXPECT_EQ(folder.read(folder.file), "earlier");
    EXPECT_EQ(folder.names().size(), 4U);
  }
  EXPECT_THAT(folder.run("convoy run store.toml --set modules.store.file=-").err,
              HasSubstr("cannot go into a pipe"));
}

TEST_P(Writing, MemoryIsFlatAtTenTimesTheInput) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory";
#endif
  const Stored folder(GetParam());
  std::vector<double> peaks;
  // A batch can span two baskets, so the smaller file has several of the full size.
  for (const int events : {8000, 80'000}) {
    const std::string flags =
        " --threads 1 --batch 16 --set modules.store.compression=lz4 --report r.json";
    for (const std::string& command :
         {fmt::format("store.toml --set source.type=HepMCReplay --set source.events={}", events),
          R"(copy.toml --set 'modules={c={type="CheckParticles", particles="source"}}' )" +
              folder.file}) {
      folder.must("convoy run " + command +
                  (command[0] == 's' ? flags : " --threads 1 --batch 16 --report r.json"));
      peaks.push_back(static_cast<double>(detail::readReport(folder / "r.json").peakResidentBytes));
    }
  }
  EXPECT_LT(peaks[2], 1.05 * peaks[0]);
  EXPECT_LT(peaks[3], 1.05 * peaks[1]);
}

TEST(Columnar, AKeyMapsOtherBranchesOntoATableType) {
  const Stored folder(containers()[2]);
  folder.must("convoy run store.toml; convoy run $CONFIG/jets.toml --output-dir direct");
  folder.python(R"(
given = ak.from_parquet("out.parquet")
with uproot.recreate("theirs.root") as file:
    file.mktree("t", {"evt": given.event, **{name: given["particles_" + ours] for name, ours in
        {"Px": "px", "Py": "py", "pz": "pz", "E": "energy", "id": "pdg_id"}.items()}}))");
  const std::string command =
      "convoy run $CONFIG/jets.toml theirs.root --set source.type=RootSource --set "
      "source.table=Particles --set source.event_column=evt ";
  EXPECT_THAT(folder.run(command).err, HasSubstr("there is no branch 'px'"));
  folder.must(command + R"(--set 'source.columns={px="Px", py="Py", energy="E", pdg_id="id"}')");
  EXPECT_EQ(folder.read("jets.csv"), folder.read("direct/jets.csv"));
}

TEST(Columnar, SkimsThatPyarrowHasJoinedHaveNoSampleEvenIfOnlyTheFirstHasEvents) {
  const Workspace folder;
  folder.python(R"(
pq.write_table(pa.table({"MET_pt": [1., 9.]}), "a.parquet")
pq.write_table(pa.table({"MET_pt": [2., 3., 4.]}), "b.parquet"))");
  folder.write("job.toml", R"(
      source.type = "ParquetSource"
      modules.high = {type = "Cut", where = "source.MET.pt > 5"}
      modules.skim = {type = "ParquetWriter", when = "high", tables = ["source.MET"], file = "skim.parquet"})");
  folder.must(R"(for in in a b; do convoy run job.toml $in.parquet --output-dir $in; done
                 convoy run job.toml a.parquet --set modules.high.where=true --output-dir all
                 convoy merge merged.parquet {a,b}/skim.parquet)");
  folder.python(R"(
pq.write_table(pa.concat_tables(pq.read_table(name + "/skim.parquet") for name in "ab"), "joined.parquet")
pq.write_table(pq.read_table("all/skim.parquet"), "uncut.parquet"))");
  for (const auto& [file, expected] : {std::pair("merged.parquet", "5 events before any cut"),
                                       {"joined.parquet", "sample: unknown"}})
    EXPECT_THAT(folder.run(std::string("convoy run job.toml ") + file).err, HasSubstr(expected))
        << file;
  EXPECT_THAT(folder.run("convoy run job.toml uncut.parquet").err,
              testing::AllOf(HasSubstr("2 events in"), testing::Not(HasSubstr("unknown"))));
}

TEST(Columnar, ASkimThatIsReadWithOtherWeightsHasNoSample) {
  const Workspace folder;
  folder.python(
      R"(pq.write_table(pa.table({"event": np.arange(3, dtype="uint64"), "w": [2., 3., 4.], "v": [5., 6., 7.],
      "Jet_pt": [[1.], [], [2.]]}), "in.parquet"))");
  folder.write("job.toml", R"(
      source.type = "ParquetSource"
      modules.cut = {type = "CountFilter", table = "source.Jet"}
      modules.skim = {type = "ParquetWriter", when = "cut", tables = ["source.Jet", "source.event"], file = "skim.parquet"})");
  folder.must("convoy run job.toml in.parquet --set source.weight_column=w");
  folder.python(R"(
table = pq.read_table("skim.parquet")
with pq.ParquetWriter("scaled.parquet", table.schema, store_schema=False) as writer:
    writer.write_table(table.set_column(2, table.field(2), pa.array([.2, .4])))
    writer.add_key_value_metadata(pq.read_metadata("skim.parquet").metadata))");
  const auto summary = [&](const std::string& arguments) {
    return folder
        .run(
            R"(convoy run job.toml --set 'modules.skim.tables=["source.Jet"]' --output-dir again )" +
            arguments)
        .err;
  };
  EXPECT_THAT(summary("skim.parquet"),
              HasSubstr("3 events before any cut, whose weights sum to 9\n"));
  for (const char* arguments : {"skim.parquet --set source.weight_column=v", "scaled.parquet"})
    EXPECT_THAT(summary(arguments), HasSubstr("sample: unknown")) << arguments;
  EXPECT_THAT(summary("in.parquet skim.parquet"), HasSubstr("in.parquet has no weights, but"));
}

TEST(RootHistograms, ShareAFileAndEqualTheCsvAlsoFromShards) {
  const Workspace folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["a.csv", "b.csv"], table = "Words", event_per = "row", weight_column = "w"}
      [modules]
      one = {type = "Histogram", table = "source", column = "word", min = 0, max = 4, bins = 2, file = "h.root", title = "a;b"}
      two = {type = "Histogram", table = "source", column = "word", min = 2, max = 3, bins = 1, file = "h.root"})");
  folder.write("a.csv", "word,w\n1,3\n2,0.5\n");
  folder.write("b.csv", "word,w\n1,-4\n9,2\n");
  folder.must(R"(
      convoy run job.toml --output-dir whole; convoy run job.toml --resume --output-dir resumed
      for i in 0 1; do convoy run job.toml --shard $i/2 --output-dir s$i; done
      convoy merge h.root s?/h.root
      convoy run job.toml --set modules.two.bins=2 --output-dir other)");
  EXPECT_THAT(folder.names("whole"), ElementsAre("h.root"));
  EXPECT_EQ(folder.python(R"(
import ROOT
def shown(path):
    one, two = (uproot.open(path)[name] for name in ("one", "two"))
    file = ROOT.TFile(path)
    return str([one.classname, one.title, one.axis().edges().tolist(), one.values(True).tolist(), one.errors(True).tolist(),
                two.values(True).tolist(), file.Get("one").GetEntries()])
print(*{shown(path) for path in ("whole/h.root", "resumed/h.root", "h.root")}))"),
            "['TH1D', 'a;b', [0.0, 2.0, 4.0], [0.0, -1.0, 0.5, 2.0], [0.0, 5.0, 0.5, 2.0], [-1.0, "
            "0.5, 2.0], 4.0]\n");
  EXPECT_THAT(folder.run("convoy merge bad.root h.root other/h.root").err,
              HasSubstr("other/h.root:two: its bins are not those of the first"));
  EXPECT_THAT(
      folder
          .run(
              R"(convoy check job.toml --set 'modules.w={type="RootWriter", tables=["source"], file="h.root"}')")
          .err,
      HasSubstr("is written by"));
}

}  // namespace convoy::test::columnar_writing
