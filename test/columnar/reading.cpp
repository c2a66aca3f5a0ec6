// Files that other programs have written.
#include <fmt/format.h>

#include "columnar/workspace.hpp"
#include "report/json.hpp"

namespace convoy::test::columnar_reading {

constexpr const char* runs =
    " '--threads 1 --batch 1' '--threads 4 --batch 7' '--threads 3 --batch 999' '--resume "
    "--piece-events 333'";

TEST(SeededFiles, TreesOfUprootReadExactly) {
  EXPECT_EQ(Workspace().inPython(fmt::format(R"(
      python $SCRIPTS/make_files.py ttree none ZLIB LZMA LZ4 ZSTD
      python $SCRIPTS/same_as_library.py ZSTD.root Events {} >/dev/null
      for f in none ZLIB LZMA LZ4; do python $SCRIPTS/same_as_library.py $f.root Events; done | uniq)",
                                             runs)),
            "27 equal, 0 refused\n");
}

// Zstd has blocks of 128 KiB, and ROOT cuts a basket into frames of 16 MiB. The values of the later
// branches end within each, and on the edge of a block.
TEST(SeededFiles, LargeBasketsOfOneCounterReadExactly) {
  const Workspace folder;
  folder.python(R"(
import ROOT
ROOT.gInterpreter.ProcessLine(r"""{
  TFile file("in.root", "RECREATE", "", 501);
  TTree tree("Events", "");
  int n; short a[64]; double b[64]; float c[64];
  tree.Branch("n", &n, "n/I");
  tree.Branch("Hit_a", a, "Hit_a[n]/S", 1 << 25);
  tree.Branch("Hit_b", b, "Hit_b[n]/D", 1 << 25);
  tree.Branch("Hit_c", c, "Hit_c[n]/F", 1 << 25);
  tree.SetAutoFlush(0);
  for (const int length : {0, 1, 3, 53}) {
    for (int event = 0; event < (length == 1 ? 32768 : 40000); ++event) {
      n = length > 1 ? length + event % 3 - 1 : length;
      for (int i = 0; i < n; ++i) c[i] = b[i] = a[i] = event % 1001 + i;
      tree.Fill();
    }
    tree.FlushBaskets();
  }
  tree.Write();
  tree.SetDirectory(nullptr);
}""")
assert uproot.open("in.root")["Events"]["Hit_b"].basket_uncompressed_bytes(3) > 2**24)");
  EXPECT_EQ(folder.inPython("python $SCRIPTS/same_as_library.py in.root Events"),
            "4 equal, 0 refused\n");
}

TEST(SeededFiles, TreesOfRootReadExactly) {
  EXPECT_EQ(Workspace().inPython(fmt::format(R"(
      python $SCRIPTS/make_files.py root >/dev/null
      python $SCRIPTS/same_as_library.py zlib.root Events {})",
                                             runs)),
            "9 equal, 1 refused\n");
}

TEST(SeededFiles, RNTuplesReadExactly) {
  EXPECT_EQ(Workspace().inPython(fmt::format(R"(
      python $SCRIPTS/make_files.py rntuple none ZLIB LZMA LZ4 ZSTD
      python $SCRIPTS/same_as_library.py ZSTD.root Events {} >/dev/null
      for f in none ZLIB LZMA LZ4; do python $SCRIPTS/same_as_library.py $f.root Events; done | uniq)",
                                             runs)),
            "25 equal, 0 refused\n");
}

TEST(SeededFiles, ParquetReadsExactly) {
  EXPECT_EQ(Workspace().inPython(fmt::format(R"(
      python $SCRIPTS/make_files.py parquet none snappy gzip brotli lz4 zstd
      for f in snappy zstd; do python $SCRIPTS/same_as_library.py $f.parquet - {} >/dev/null; done
      for f in none gzip brotli lz4; do python $SCRIPTS/same_as_library.py $f.parquet -; done | uniq)",
                                             runs)),
            "25 equal, 0 refused\n");
}

TEST(PublicFiles, GiveWhatUprootAndPyarrowGive) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const std::map<std::string, std::string> trees{
      {"PHYSLITE", "CollectionTree"}, {"edm4hep", "events"},  {"test_", "ntuple"},
      {"uproot-HZZ", "events"},       {"uproot-Z", "events"}, {"uproot-issue", "Delphes"}};
  int files = 0;
  for (const char* folder : {"root", "adl"}) {
    for (const fs::path& file : fs::directory_iterator(publicData() / folder)) {
      if (file.extension() == ".csv") continue;
      const auto known = std::ranges::find_if(trees, [&](const auto& entry) {
        return file.filename().string().starts_with(entry.first);
      });
      EXPECT_NO_THROW(Workspace().inPython(
          fmt::format("python $SCRIPTS/same_as_library.py '{}' {}", file.string(),
                      known != trees.end() ? known->second : "Events")))
          << file;
      ++files;
    }
  }
  EXPECT_GT(files, 0);
}

TEST(LargeGroups, AreCutIntoChunksThatShardsCanSeekIn) {
  const Plotting folder;
  const std::string expected = folder.python(R"(
random = np.random.default_rng(3)
counts = random.integers(0, 5000, 3000) * random.integers(0, 3, 3000)
values = (np.arange(counts.sum()) % 17).astype("int8")
events = ak.Array({"Hit_q": ak.unflatten(values, counts), "w": np.arange(3000.)})
ak.to_parquet(events, "in.parquet")
with uproot.recreate("in.root", compression=None) as file:
    file.mkrntuple("Events", events)
print(ak.sum(ak.sum(events.Hit_q < 9, axis=1) * events.w)))");
  for (const std::string file : {"in.parquet", "in.root"}) {
    for (const auto& runs :
         {std::vector{"--threads 4 --batch 100"}, {"--shard 0/3", "--shard 1/3", "--shard 2/3"}}) {
      double sum = 0;
      for (const std::string flags : runs) {
        const Outcome outcome =
            folder.plot(file, "Hit", "q", "--set source.weight_column=w " + flags);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        sum += numbersIn(folder.read("h.csv"))[1][2];
      }
      EXPECT_EQ(sum, std::stod(expected)) << file;
    }
  }
}

TEST(LargeGroups, EndABatchButSmallOnesDoNot) {
  const Plotting folder;
  folder.python(R"(
with uproot.recreate("in.root") as file:
    file.mktree("Events", {"Hit_q": "int8"})
    for _ in range(4):
        file["Events"].extend({"Hit_q": np.ones(1010, "int8")}))");
  for (const auto& [size, batches] : {std::pair{100, 4 * 11}, {500, 9}}) {
    const std::string flags = fmt::format("--report r.json --batch {}", size);
    ASSERT_EQ(folder.plot("in.root", "Hit", "q", flags).status, 0);
    EXPECT_EQ(folder.entries(), 4040);
    EXPECT_EQ(detail::readReport(folder / "r.json").batches, batches);
  }
}

TEST(OddBranches, StopOnlyAJobThatUsesThem) {
  const Plotting folder;
  folder.python(R"(
pq.write_table(pa.table({"Jet_pt": [[1.], [2., 3.]], "Jet_name": [["a"], ["b", "c"]], "Jet_deep": [[[1]], [[], [2]]],
    "Jet_short": [[1.], [2.]], "Jet_gap": [[1], [None, 2]], "Mu_pt": [[1.], None], "x": [1, None],
    "Tau_pt": [[1.], [2., 3.]], "Tau_name": [["a"], []], "Tau_short": [[1.], [2.]], "words": ["a", "b"]}), "in.parquet"))");
  ASSERT_EQ(folder.plot("in.parquet", "Jet", "pt").status, 0);
  EXPECT_EQ(folder.entries(), 3);
  const Outcome text = folder.plot("in.parquet", "Jet", "name");
  EXPECT_EQ(text.status, 2);
  EXPECT_THAT(text.err,
              HasSubstr("branch 'Jet_name' has the type list<string>, which Convoy cannot read"));
  EXPECT_THAT(folder.plot("in.parquet", "Jet", "deep").err,
              HasSubstr("'Jet_deep' has the type list<list<"));
  for (const auto& [table, column] : {std::pair("Jet", "gap"), {"Mu", "pt"}, {"event", "x"}}) {
    EXPECT_THAT(
        folder.plot("in.parquet", table, column).err,
        HasSubstr(fmt::format("{}' of in.parquet: the event at position 1 has a null", column)));
  }
  const auto writing = [&](const std::string& table) {
    return folder
        .plot(
            "in.parquet", "Jet", "pt",
            R"(--set 'modules.w={type="CsvWriter", file="w.csv", table="source.)" + table + "\"}'")
        .err;
  };
  EXPECT_THAT(writing("words"), HasSubstr("branch 'words' has the type string"));
  EXPECT_THAT(writing("Jet"), HasSubstr("would lose numbers: branch 'Jet_deep'"));
  EXPECT_THAT(writing("Tau"),
              AllOf(HasSubstr("table Tau lacks 1 of its columns"),
                    HasSubstr("position 1 has 2 values in branch 'Tau_pt', and 1 in 'Tau_short'")));
}

TEST(OddBranches, FilesMayDifferOnlyInThoseThatAreNotUsed) {
  const Plotting folder;
  folder.python(R"(
pq.write_table(pa.table({"a": [1.], "b": [2.], "c": [3.]}), "1.parquet")
pq.write_table(pa.table({"c": [[3.]], "a": [4.]}), "2.parquet"))");
  ASSERT_EQ(folder.plot("'?.parquet'", "event", "a").status, 0);
  EXPECT_EQ(folder.entries(), 2);
  EXPECT_THAT(folder.plot("?.parquet", "event", "b").err,
              HasSubstr("cannot read 2.parquet: there is no branch 'b'"));
  EXPECT_THAT(folder.plot("?.parquet", "event", "c").err,
              HasSubstr("'c' is a list of double there, and double in 1.parquet"));
}

TEST(Trees, AKeyChoosesAmongSeveral) {
  const Plotting folder;
  folder.python(R"(
with uproot.recreate("a b?#$x.root") as file:
    file.mktree("one", {"x": np.ones(1)})
    file.mktree("folder/two", {"x": np.ones(2)}))");
  EXPECT_THAT(folder.plot("a*.root", "event", "x").err,
              HasSubstr("set the key 'tree' to 'folder/two' or 'one'"));
  ASSERT_EQ(folder.plot("a*.root", "event", "x", "--set source.tree=folder/two").status, 0);
  EXPECT_EQ(folder.entries(), 2);
}

TEST(Inspect, ShowsTheTablesOfAnyInput) {
  const Workspace folder;
  folder.python(
      R"(pq.write_table(pa.table({"run": [1], "MET_pt": [2.], "Jet": [[{"pt": 1., "tag": "b"}]]}), "in.parquet"))");
  EXPECT_EQ(
      folder.must("convoy inspect in.parquet | tr -s ' '"),
      "in.parquet: 1 event, for ParquetSource\n\nMET (one row)\n pt double\n\nJet\n pt double\n"
      " tag branch 'Jet.tag' has the type list<string>, which Convoy cannot read\n\nevent (one "
      "row)\n run int64\n");
  EXPECT_THAT(folder.must("convoy inspect $CONFIG/data/ttbar_3.h5"),
              AllOf(HasSubstr(": 3 events, for Hdf5Source"), HasSubstr("double, in GeV")));
  EXPECT_THAT(folder.must("convoy inspect $CONFIG/data/ttbar_100.hepmc3.gz"),
              HasSubstr(": 100 events, for HepMCSource\n\nparticles\n  px"));
  folder.write("in.txt", "A title\n# id; pt; note\n1; 2,5; a\n\n2; 3; b\n");
  EXPECT_EQ(folder.must("convoy inspect in.txt | tr -s ' '"),
            "in.txt: 2 rows, for CsvSource\n\n id int64\n pt double\n note text\n");
}

}  // namespace convoy::test::columnar_reading
