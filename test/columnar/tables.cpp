// Which tables a source makes of a file's branches.
#include "columnar/workspace.hpp"

namespace convoy::test::columnar_tables {

struct Files : Workspace {
  /// `tree(FILE, BRANCH=VALUES...)` and `parquet(...)` write the files.
  explicit Files(const std::string& code) {
    python(R"(
def tree(name, **branches):
    with uproot.recreate(name) as file:
        file.mktree("Events", {key: ak.Array(values) for key, values in branches.items()})
def parquet(name, **columns):
    pq.write_table(pa.table(columns), name)
)" + code);
  }

  /// Writes the table `out`, which the `modules` make, and returns its CSV or else the error.
  std::string result(const std::string& files, const std::string& keys, const std::string& table,
                     const std::string& modules = "") const {
    const char* type = files.find(".root") != std::string::npos ? "Root"
                       : files.find(".h5") != std::string::npos ? "Hdf5"
                                                                : "Parquet";
    write("job.toml", fmt::format("[source]\ntype = '{}Source'\n{}\n[modules]\n{}\n"
                                  "w = {{type = 'CsvWriter', table = '{}', file = '-'}}",
                                  type, keys, modules, table));
    const Outcome outcome = run("convoy run job.toml --quiet " + files);
    return outcome.status == 0 ? outcome.out : outcome.err;
  }
  std::string count(const std::string& files, const std::string& table,
                    const std::string& keys = "", const std::string& modules = "") const {
    return result(
        files, keys, "n",
        "n = {type = 'Define', columns = {n = 'count(source." + table + ")'}}\n" + modules);
  }
  /// Each table that `convoy inspect` lists, with its columns.
  std::string tables(const std::string& file) const {
    return must("convoy inspect " + file +
                R"( | awk 'NR > 2 && NF { printf /^ / ? " %s" : "; %s:", $1 }' | cut -c 3-)");
  }
};

std::string plotting(const std::string& table, const std::string& column) {
  return fmt::format(
      "h = {{type = 'Histogram', table = 'source.{}', column = '{}', min = 0, max = 9, file = "
      "'h.csv'}}",
      table, column);
}

TEST(Grouping, TheRowsOfATableDoNotDependOnTheColumnsInUse) {
  const Files files(R"(
parquet("in.parquet", jet_trk_pt=[[1., 2, 3], [4]], jet_e=[[5.], [6, 7]], jet_pt=[[5.], [6, 7]],
        truth_el_pt=[[1.], []], truth_mu_pt=[[], [2.]], top_w_pt=[[1.], []], top_b_pt=[[2.], []]))");
  for (const std::string& other : {std::string(), plotting("jet", "pt"), plotting("jet", "e")})
    EXPECT_EQ(files.count("in.parquet", "jet", "", other), "event,n\n0,1\n1,2\n");
  EXPECT_THAT(files.count("in.parquet", "jet", "", plotting("jet", "trk_pt")),
              AllOf(HasSubstr("1 values in branch 'jet_pt', and 3 in 'jet_trk_pt'"),
                    HasSubstr("key 'tables'")));
  EXPECT_THAT(files.count("in.parquet", "truth"),
              HasSubstr("'truth_el_pt', and 0 in 'truth_mu_pt'"));
  EXPECT_EQ(files.count("in.parquet", "top"), "event,n\n0,1\n1,0\n");
}

TEST(Grouping, FollowsCountersCollectionsAndColons) {
  const Files files(R"(
one, two = ak.zip({"x": [[1.], []], "y": [[2.], []]}), ak.zip({"x": [[3., 4], [5]]})
tree("counters.root", Proton_multi=one, Proton_single=two, Jet=one, Jet_trk=two, Mu_iso=one)
ak.to_parquet(ak.Array({"reco": ak.zip({"jets": one, "muons": two}, depth_limit=1), "Aux:pt": one.x, "Aux:sum_e": one.y,
                        "ns::a_b": [1, 2], "cov_a": np.ones((2, 2)), "cov_b": np.ones((2, 3)), "z": two.x, "z_n": [1, 2]}), "in.parquet")
with uproot.recreate("bare.root") as file:
    file.mktree("Events", {"jet": ak.zip({"Pt": one.x, "Eta": one.y})}, field_name=lambda outer, inner: outer + inner))");
  EXPECT_EQ(files.tables("counters.root"),
            "nProton: multi single; Proton_multi: x y; Proton_single: x; Jet: x y; nJet: trk; "
            "Jet_trk: x; nMu: iso; Mu: iso_x iso_y; event: nJet\n");
  EXPECT_EQ(files.tables("in.parquet"),
            "reco_jets: x y; reco_muons: x; Aux: pt sum_e; ns::a: b; cov: a; cov_b: value; z: "
            "value; z_: n\n");
  EXPECT_EQ(files.tables("bare.root"),
            "jetPt: value; jetEta: value; jet: jetPt jetEta; event: njet\n");
}

TEST(TablesKey, MakesATableOfAnyBranchesOfEqualLengths) {
  const Files files(
      R"(parquet("in.parquet", jetPt=[[5., 2], [6]], jetEta=[[3., 1], [0]], Mu_pt=[[1.], []], Mu_deep=[[[1]], []]))");
  EXPECT_EQ(files.result("in.parquet", "tables.jets = {pt = 'jetPt', eta = 'jetEta'}", "source"),
            "event,pt,eta\n0,5,3\n0,2,1\n1,6,0\n");
  EXPECT_THAT(files.result("in.parquet", "", "source.Mu"),
              HasSubstr("would lose numbers: branch 'Mu_deep'"));
  EXPECT_EQ(files.result("in.parquet", "tables.Mu.pt = 'Mu_pt'", "source.Mu"), "event,pt\n0,1\n");
  for (const auto& [keys, message] :
       {std::pair("tables.a = {x = 'jetPt', y = 'Mu_pt'}", "different lengths"),
        {"tables.a.x = 'none'", "source.tables: there is no branch 'none'"},
        {"tables.a = {}", "'a' must not be empty"},
        {"tables.a = 'jetPt'", "must be a table of tables"}})
    EXPECT_THAT(files.result("in.parquet", keys, "source"), HasSubstr(message));
}

TEST(MissingKey, GivesAValueInTheFilesThatLackABranch) {
  const Files files(R"(
parquet("a.parquet", HLT_A=[True], Jet_pt=[[1., 2]])
parquet("b.parquet", HLT_A=[False], HLT_B=[True], Jet_pt=[[3.]], Jet_tag=[[7]], Gen_pt=[[4.]], w=[0.5]))");
  const std::string keys =
      "missing = {'HLT_*' = false, 'Jet_*' = -1, 'Gen*' = 0, w = 2, HLT_C = true}";
  EXPECT_EQ(files.result("a.parquet b.parquet", keys, "source.HLT"),
            "event,A,B,C,event_series\n0,1,0,1,0\n0,0,1,1,1\n");
  EXPECT_EQ(files.result("b.parquet a.parquet", keys, "source.HLT"),
            "event,A,B,C,event_series\n0,0,1,1,0\n0,1,0,1,1\n");
  EXPECT_EQ(files.result("a.parquet b.parquet", keys, "source.Jet"),
            "event,pt,tag,event_series\n0,1,-1,0\n0,2,-1,0\n0,3,7,1\n");
  EXPECT_EQ(files.count("a.parquet b.parquet", "Gen", keys),
            "event,n,event_series\n0,0,0\n0,1,1\n");
  files.count("a.parquet b.parquet", "Jet", keys + "\nweight_column = 'w'", plotting("Jet", "pt"));
  double sum = 0;
  for (const auto& bin : numbersIn(files.read("h.csv"))) sum += bin[2];
  EXPECT_EQ(sum, 4.5);

  EXPECT_THAT(files.result("b.parquet a.parquet", "", "source.HLT"),
              HasSubstr("no branch 'HLT_B', which b.parquet has"));
  EXPECT_THAT(files.count("b.parquet a.parquet", "Gen"), HasSubstr("no branch 'Gen_pt'"));
  EXPECT_THAT(files.result("a.parquet b.parquet", "", "source.HLT"),
              HasSubstr("it has the branch 'HLT_B', which a.parquet lacks"));
  EXPECT_THAT(files.result("a.parquet b.parquet", "missing = {'*' = -1}", "source.HLT"),
              HasSubstr("its type bool cannot hold"));
  EXPECT_THAT(files.result("a.parquet", "missing.x = 'no'", "source.HLT"),
              HasSubstr("must be true, false or a number"));
}

TEST(MissingKey, AJobOnOneFileFindsTheRowsAndTypesThatAJobOnAllDoes) {
  const Files files(
      R"(parquet("a.parquet", Jet_pt=[[1.]], Jet_id=[[3]]); parquet("b.parquet", Jet_pt=[[2.]]))");
  const std::string half =
      "d = {type = 'Define', table = 'source.Jet', columns = {sf = 'sf / 2', one = 1.0, half = "
      "'one / 2'}}";
  EXPECT_EQ(
      files.result("a.parquet b.parquet", "missing = {Jet_sf = 1.0, Jet_id = 0.0}", "d", half),
      "event,pt,id,sf,one,half,event_series\n0,1,3,0.5,1,0.5,0\n0,2,0,0.5,1,0.5,1\n");

  EXPECT_THAT(files.count("a.parquet", "Fat", "missing.Fat_pt = 0.0"), HasSubstr("nFat = 0 if"));
  EXPECT_EQ(files.count("a.parquet", "Fat", "missing = {Fat_pt = 0.0, nFat = 0}"),
            "event,n\n0,0\n");
  EXPECT_EQ(files.result("a.parquet", "missing = {Gen_w = 2.5, nGen = 1}", "source.Gen"),
            "event,w\n0,2.5\n");
  EXPECT_EQ(files.result("a.parquet", "missing.HLT_A = true", "source.HLT"), "event,A\n0,1\n");
  // The number of rows is no branch, which would be wrong in a file that has the table.
  EXPECT_EQ(
      files.result("a.parquet", "missing = {Jet_pt = 0.0, nJet = 0, rho = 4}", "source.event"),
      "event,rho\n0,4\n");
}

TEST(MissingKey, TheSkimsOfSingleFilesOfFloatsCanBeMerged) {
  const Files files(R"(f = pa.list_(pa.float32())
parquet("a.parquet", Jet_pt=pa.array([[1]], f))
parquet("b.parquet", event=[1], Jet_pt=pa.array([[2]], f), Jet_sf=pa.array([[3]], f)))");
  for (const char* name : {"a", "b"}) {
    files.result(
        fmt::format("{}.parquet", name), "missing.Jet_sf = 0.5", "source.Jet",
        fmt::format("s = {{type = 'ParquetWriter', tables = 'source.Jet', file = 's{}.parquet'}}",
                    name));
  }
  files.must("convoy merge all.parquet sa.parquet sb.parquet");
  EXPECT_EQ(files.result("all.parquet", "", "source.Jet"), "event,pt,sf\n0,1,0.5\n1,2,3\n");
  EXPECT_EQ(
      files.result("a.parquet", "missing = {Jet_a = 123456789.5, Jet_b = 1e300, Jet_c = 1e-50}",
                   "source.Jet"),
      "event,pt,a,b,c\n0,1,123456789.5,1e+300,1e-50\n");
}

TEST(MissingKey, JoinsSkimsThatHaveOtherColumns) {
  const Files files(R"(parquet("a.parquet", HLT_A=[True]), parquet("b.parquet", HLT_B=[True]))");
  for (const auto& [writer, ending] : {std::pair("Hdf5", "h5"), {"Parquet", "parquet"}}) {
    for (const char* name : {"a", "b"}) {
      files.result(
          name + std::string(".parquet"), "", "source.HLT",
          fmt::format("s = {{type = '{}Writer', tables = ['source.HLT'], file = 'skim_{}.{}'}}",
                      writer, name, ending));
    }
    const std::string both = fmt::format("skim_a.{0} skim_b.{0}", ending);
    EXPECT_THAT(files.result(both, "", "source.HLT"), HasSubstr("it has the branch 'HLT_B'"));
    EXPECT_EQ(files.result(both, "missing = {'HLT_*' = false}", "source.HLT"),
              "event,A,B,event_series\n0,1,0,0\n0,0,1,1\n");
  }
}

TEST(LaterFiles, MayHaveIntegersOfAnotherWidthAsLongAsTheyFit) {
  const Files files(R"(
for name, kind, value in ("u1", "u1", 200), ("i4", "i4", 7), ("wide", "i8", -300), ("f4", "f4", 0.5), ("f8", "f8", 0.1):
    parquet(name + ".parquet", PV_n=pa.array([[], [value]], pa.list_(pa.from_numpy_dtype(kind)))))");
  EXPECT_EQ(files.result("i4.parquet u1.parquet wide.parquet", "", "source"),
            "event,n,event_series\n1,7,0\n1,200,1\n1,-300,2\n");
  EXPECT_EQ(files.result("u1.parquet i4.parquet", "", "source"),
            "event,n,event_series\n1,200,0\n1,7,1\n");
  EXPECT_EQ(files.result("f8.parquet f4.parquet", "", "source"),
            "event,n,event_series\n1,0.1,0\n1,0.5,1\n");
  EXPECT_THAT(files.result("u1.parquet wide.parquet", "", "source"),
              HasSubstr("position 1 has the value -300, which is not a uint8"));
  EXPECT_THAT(files.result("f4.parquet f8.parquet", "", "source"),
              HasSubstr("is a list of double there"));
  EXPECT_THAT(files.result("i4.parquet f4.parquet", "", "source"),
              HasSubstr("is a list of float there"));
}

TEST(Nulls, OfFloatsAreNanWhereverTheyStand) {
  const Files files(R"(
random = np.random.default_rng(2)
x = np.where(random.random(20000) < 0.3, np.nan, np.arange(20000.))
offsets = np.sort(np.concatenate([[0, 20000], random.integers(0, 20000, 19999)]))
for name, nulls in ("nulls", True), ("nans", False):
    values = pa.array(x, from_pandas=nulls)
    parquet(name + ".parquet", x=values.cast("float"), Jet_pt=pa.ListArray.from_arrays(offsets, values)))");
  for (const char* table : {"source.event", "source.Jet"}) {
    const std::string expected = files.result("nans.parquet", "", table);
    EXPECT_THAT(expected, HasSubstr(",nan\n"));
    EXPECT_TRUE(files.result("nulls.parquet", "", table) == expected) << table;
  }
}

TEST(Cycles, TheNewestIsReadWhoeverHasRewrittenTheFile) {
  const Files files(R"(
for name, older, newer in ("trees", "mktree", "mktree"), ("ntuples", "mkrntuple", "mkrntuple"), ("mixed", "mkrntuple", "mktree"):
    for opener, make, value in (uproot.recreate, older, 1.), (uproot.update, newer, 2.):
        with opener(name + ".root") as file:
            getattr(file, make)("dir/Events", {"x": np.full(1, value)}))");
  for (const char* file : {"trees.root", "ntuples.root", "mixed.root"})
    EXPECT_EQ(files.result(file, "", "source.event"), "event,x\n0,2\n") << file;
}

// A job in pieces joins what each has written, so every name is read back once more.
TEST(Names, OfAnyCharactersSurviveEveryWriterAndPieces) {
  const Files files(R"(
random = np.random.default_rng(8)
names = ["", ".", "..", "/", "a/b", "a_b", "a-b", "dE/dx", "a\nb", 'q"', "x,y", "x[3]", "1", "value", "_collection0", "%2F", "é", "a\0b", " "]
names += ["".join(random.choice(list("ab/\\ :;#$'\"\n\t[]_.%"), 5)) for _ in range(30)]
parquet("in.parquet", **{f"c{index}": [[index, 2.], [], [3.]] for index in range(len(names))}, **{f"s{index}": [index, 4, 5] for index in range(len(names))})
import json
def table(kind): return "{" + ", ".join(f'{json.dumps(name)} = "{kind}{index}"' for index, name in enumerate(names)) + "}"
open("keys", "w").write(f'tables = {{"li/st" = {table("c")}, event = {table("s")}}}'))");
  for (const std::string table : {"source.li/st", "source.event"}) {
    const std::string expected = files.result("in.parquet", files.read("keys"), table);
    ASSERT_THAT(expected, testing::StartsWith("event,"));
    std::string writers;
    for (const char* keys :
         {"'Hdf5Writer', file = 'out.h5'", "'ParquetWriter', file = 'out.parquet'",
          "'RootWriter', file = 'out.root'",
          "'RootWriter', container = 'rntuple', file = 'ntuple.root'"})
      writers += fmt::format("w{} = {{tables = ['{}'], type = {}}}\n", writers.size(), table, keys);
    EXPECT_EQ(
        files.result("in.parquet --resume --piece-events 2", files.read("keys"), table, writers),
        expected);
    for (const char* file : {"out.h5", "out.parquet", "out.root", "ntuple.root"})
      EXPECT_EQ(files.result(file, "", table), expected) << file;
  }
}

}  // namespace convoy::test::columnar_tables
