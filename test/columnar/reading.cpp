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

/// A job that plots one column.
struct Plotting : Workspace {
  Outcome plot(const std::string& files, const std::string& table, const std::string& column,
               const std::string& flags = "") const {
    write("plot.toml",
          fmt::format(R"(
        source.type = "{}"
        modules.h = {{type = "Histogram", table = "source.{}", column = "{}", min = 0, max = 9, bins = 1, file = "h.csv"}})",
                      files.find(".root") != std::string::npos ? "RootSource" : "ParquetSource",
                      table, column));
    return run("convoy run plot.toml " + files + " " + flags);
  }
  double entries() const { return numbersIn(read("h.csv"))[1].back(); }
};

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
    "Jet_short": [[1.], [2.]], "Jet_gap": [[1.], [None, 2.]], "Mu_pt": [[1.], None], "x": [1., None], "words": ["a", "b"]}), "in.parquet"))");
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
  EXPECT_THAT(writing("Jet"),
              AllOf(HasSubstr("table Jet lacks 2 of its columns"),
                    HasSubstr("position 1 has 2 values in branch 'Jet_pt', and 1 in 'Jet_short'")));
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

TEST(DamagedFiles, GetAnErrorThatNamesFileAndCause) {
  const Plotting folder;
  folder.inPython(R"(
      python $SCRIPTS/make_files.py ttree ZLIB; python $SCRIPTS/make_files.py rntuple ZSTD
      python $SCRIPTS/make_files.py parquet zstd)");
  for (const std::string file : {"ZLIB.root", "ZSTD.root", "zstd.parquet"}) {
    const std::string bad = "bad" + file.substr(file.find('.'));
    for (const char* cut : {"head -c 9000", "head -c 50"}) {
      folder.must(fmt::format("{} {} >{}", cut, file, bad));
      const Outcome outcome = folder.plot(bad, "Muon", "pt");
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err,
                  HasSubstr("cannot read " + bad + ": it is cut short or was never closed"))
          << file;
    }
    folder.write(bad, "event,pt\n");
    EXPECT_THAT(folder.plot(bad, "Muon", "pt").err, HasSubstr("it is not a "));
  }
  folder.python(R"(
import os, ROOT
file = ROOT.TFile("open.root", "RECREATE")
tree = ROOT.TNtuple("Events", "", "x")
for x in range(99999): tree.Fill(x)
file.Flush()
os._exit(0))");
  EXPECT_THAT(folder.plot("open.root", "event", "x").err, HasSubstr("was never closed"));
}

// The counter and the sizes in the basket's key are made huge, one at a time.
TEST(DamagedFiles, ASizeThatIsOnlyClaimedAllocatesNothing) {
  const Plotting folder;
  folder.python(R"(
with uproot.recreate("in.root", compression=None) as file:
    file.mktree("Events", {"Mu_pt": ak.Array([[1.], [2., 3.]])})
tree = uproot.open("in.root")["Events"]
counter, values = (int(tree[name].member("fBasketSeek")[0]) for name in ("nMu_pt", "Mu_pt"))
key = tree["Mu_pt"].basket_key(0).fKeylen
places = {"counter": counter + tree["nMu_pt"].basket_key(0).fKeylen, "size": values + 6, "last": values + key - 5, "start": values + key + 24 + 8}
for name, place in places.items():
    data = bytearray(open("in.root", "rb").read())
    data[place : place + 4] = b"\x7f\xff\xff\xf0"
    open(name + ".root", "wb").write(data))");
  ASSERT_EQ(folder.plot("counter.root", "Mu", "pt").status, 0);
  EXPECT_EQ(folder.entries(), 3);
  for (const std::string file : {"size.root", "last.root", "start.root"})
    EXPECT_THAT(folder.plot(file, "Mu", "pt").err,
                HasSubstr("branch 'Mu_pt' of " + file + ": a basket is damaged"));
}

TEST(DamagedFiles, ABranchThatBorrowsItsLengthsIsStillChecked) {
  const Plotting folder;
  folder.python(R"(
values = ak.unflatten(np.arange(6000.) % 7, np.full(2000, 3))
with uproot.recreate("in.root", compression=uproot.ZSTD(1)) as file:
    file.mktree("Events", {"Mu": ak.zip({"pt": values, "eta": values})})
branch = uproot.open("in.root")["Events"]["Mu_eta"]
data = int(branch.member("fBasketSeek")[0]) + branch.basket_key(0).fKeylen
whole = open("in.root", "rb").read()
last = int.from_bytes(whole[data - 5 : data - 1], "big")
for name, place, word in ("fewer", data - 5, last - 8), ("ragged", data - 5, last - 3), ("frame", data + 9, 0):
    open(name + ".root", "wb").write(whole[:place] + word.to_bytes(4, "big") + whole[place + 4 :]))");
  const std::string both = "--set modules.h.weight=eta";
  ASSERT_EQ(folder.plot("in.root", "Mu", "pt", both).status, 0);
  EXPECT_EQ(folder.entries(), 6000);
  for (const std::string file : {"fewer.root", "ragged.root", "frame.root"})
    EXPECT_THAT(folder.plot(file, "Mu", "pt", both).err,
                HasSubstr("branch 'Mu_eta' of " + file + ": a basket is damaged"));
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

TEST(Identity, KeysNameTheBranchesAndRepeatsGetTheirOwnRandomNumbers) {
  const Plotting folder;
  folder.python(R"(
pq.write_table(pa.table({"event": np.arange(30, dtype="uint64") % 7, "genWeight": np.full(30, 2, "float32"), "x": np.ones(30),
    "huge": np.full(30, 2**63, "uint64")}), "in.parquet", row_group_size=4))");
  EXPECT_THAT(folder.plot("in.parquet", "event", "x").err,
              HasSubstr("set weight_column to \"genWeight\""));
  EXPECT_THAT(folder.plot("in.parquet", "event", "x", "--set source.weight_column=genWeight").err,
              Not(HasSubstr("warning")));
  EXPECT_EQ(numbersIn(folder.read("h.csv"))[1][2], 60);
  EXPECT_THAT(folder.plot("in.parquet", "event", "x", "--set source.run_column=huge").err,
              HasSubstr("which is not an int64"));

  folder.write("draw.toml", R"(
      source = {type = "ParquetSource", files = ["in.parquet", "in.parquet"]}
      modules.draw.type = "DrawUniform"
      modules.csv = {type = "CsvWriter", table = "draw", file = "-"})");
  const std::string draw = "convoy run draw.toml --plugins $MODULES ";
  const std::string all = folder.must(draw + "| tail -n +2");
  EXPECT_EQ(folder.must(draw + "| tail -n +2 | sort -u | wc -l"), "60\n");
  EXPECT_EQ(folder.must("for i in 0 1 2; do " + draw + "--shard $i/3 | tail -n +2; done"), all);
}

// The leaf is read twice, and has no counter whose lengths the second reading could borrow.
TEST(Identity, OneLeafCanBeBothNumberAndRun) {
  const Workspace folder;
  folder.python(R"(
import ROOT
ROOT.gInterpreter.ProcessLine(r"""{
  TFile file("in.root", "RECREATE");
  TTree tree("Events", "");
  struct { Long64_t number; int other; } id{};
  tree.Branch("id", &id, "number/L:other/I");
  for (id.number = 0; id.number < 3; ++id.number) tree.Fill();
  tree.Write();
  tree.SetDirectory(nullptr);
}"""))");
  folder.write("draw.toml", R"(
      source = {type = "RootSource", files = ["in.root"], event_column = "id.number", run_column = "id.number"}
      modules.draw.type = "DrawUniform"
      modules.csv = {type = "CsvWriter", table = "draw", file = "out.csv"})");
  folder.must("convoy run draw.toml --plugins $MODULES");
  EXPECT_EQ(numbersIn(folder.read("out.csv")).size(), 3);
}

TEST(Identity, IsReadOnlyIfSomethingCouldShowIt) {
  const Plotting folder;
  folder.python(R"(
pq.write_table(pa.table({"event": np.full(3, 2**63, "uint64"), "n": [1, 2, 3], "w": np.ones(3)}), "in.parquet"))");
  const auto reads = [&](const std::string& flags) {
    const Outcome outcome = folder.plot("in.parquet", "event", "n", flags);
    const bool refused = outcome.err.find("which is not an int64") != std::string::npos;
    EXPECT_EQ(outcome.status != 0, refused) << outcome.err;
    return refused;
  };
  const auto withCut = [](const std::string& where) {
    return R"(--set 'modules.c={type="Cut", where=")" + where + R"("}' --set 'modules.h.when=!c')";
  };
  EXPECT_FALSE(reads(""));
  EXPECT_FALSE(reads(withCut("source.event.n > 1")));
  EXPECT_TRUE(reads(withCut("event.number > 1")));
  EXPECT_TRUE(reads(withCut("6 / source.event.n > 1")));
  EXPECT_TRUE(reads("--set modules.h.weight=event.run"));
  EXPECT_TRUE(reads("--set source.weight_column=w"));
  EXPECT_TRUE(reads("--set source.event_column=event"));
  EXPECT_TRUE(reads(R"(--set 'modules.w={type="CsvWriter", file="w.csv", table="source.event"}')"));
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

TEST(OptionalPlugins, ThatAreMissingAreNamedWithTheirCure) {
  const Folder folder;
  folder.must(
      fmt::format("mkdir bin lib; cp '{0}/bin/convoy' bin; cp -r '{0}'/lib/{{convoy,libconvoy.so}} "
                  "lib; rm -r lib/convoy/optional; printf root1234 >a.root",
                  detail::installationRoot().string()));
  for (const std::string command :
       {"run $CONFIG/jets.toml --set source.type=RootSource", "inspect a.root",
        "merge b.root a.root", "run $CONFIG/jets.toml --set modules.spectrum.file=h.root"}) {
    const Outcome outcome =
        folder.run("LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH bin/convoy " + command);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("has no ROOT plugin; 'scripts/add-plugin root'")) << command;
  }
}

TEST(OptionalPlugins, AreLoadedOnlyIfUsedAndLeaveSignalsAlone) {
  const Workspace folder;
  folder.inPython("python $SCRIPTS/make_files.py ttree none; mkfifo pipe");
  // The job waits at its output, and so can be looked at once it has opened its input.
  const auto look = [&](const std::string& source, const std::string& file) {
    folder.write("job.toml",
                 "source.type = '" + source +
                     "'\nmodules.w = {type = 'CsvWriter', table = 'source', file = 'pipe'}");
    return folder.must("convoy run job.toml --device cpu " + file + R"( & job=$!
        until grep -qs wait_for_partner /proc/$job/wchan || ((++tries > 300)); do sleep 0.1; done
        grep -c 'libCore\|libarrow' /proc/$job/maps || true; grep SigCgt /proc/$job/status; cat pipe >/dev/null; wait $job)");
  };
  const std::string without = look("Hdf5Source", "$CONFIG/data/ttbar_3.h5"),
                    with = look("RootSource", "none.root");
  EXPECT_THAT(without, testing::StartsWith("0\n"));
  EXPECT_THAT(with, Not(testing::StartsWith("0\n")));
  EXPECT_EQ(with.substr(with.find("SigCgt")), without.substr(without.find("SigCgt")));
}

}  // namespace convoy::test::columnar_reading
