// The branches that give an event its number, run and weight.
#include "columnar/workspace.hpp"

namespace convoy::test::columnar_event_identity {

TEST(Identity, KeysNameTheBranchesAndRepeatsGetTheirOwnRandomNumbers) {
  const Plotting folder;
  folder.python(R"(
pq.write_table(pa.table({"event": np.arange(30, dtype="uint64") % 7, "genWeight": np.full(30, 2, "float32"), "x": np.ones(30),
    "huge": np.full(30, 2**63, "uint64")}), "in.parquet", row_group_size=4)
pq.write_table(pq.read_table("in.parquet").take(np.arange(30)[::-1]), "other.parquet"))");
  EXPECT_THAT(folder.plot("in.parquet", "event", "x").err, Not(HasSubstr("warning")));
  EXPECT_EQ(numbersIn(folder.read("h.csv"))[1][2], 60);
  EXPECT_THAT(folder.plot("in.parquet", "event", "x", "--set source.run_column=huge").err,
              HasSubstr("which is not an int64"));

  folder.write("draw.toml", R"(
      source = {type = "ParquetSource", files = ["in.parquet", "other.parquet"]}
      modules.draw.type = "DrawUniform"
      modules.csv = {type = "CsvWriter", table = "draw", file = "-"})");
  const std::string draw = "convoy run draw.toml --plugins $MODULES ";
  const std::string rows = "| tail -n +2 | cut -d, -f1,2", all = folder.must(draw + rows);
  EXPECT_EQ(folder.must(draw + rows + " | sort -u | wc -l"), "60\n");
  EXPECT_EQ(folder.must("for i in 0 1 2; do " + draw + "--shard $i/3 " + rows + "; done"), all);
}

TEST(Identity, ThatOfALaterFileIsNotPassedOverForTheFirstOnesLackOfIt) {
  const Plotting folder;
  for (const auto& [branch, key] : {std::pair("event", "event_column"),
                                    {"run", "run_column"},
                                    {"luminosityBlock", "block_column"}}) {
    folder.python(fmt::format(R"(
pq.write_table(pa.table({{"MET_pt": [1.0]}}), "a.parquet")
pq.write_table(pa.table({{"MET_pt": [2.0], "{}": [77]}}), "b.parquet"))",
                              branch));
    EXPECT_THAT(folder.plot("a.parquet b.parquet", "MET", "pt").err, HasSubstr(key));
    EXPECT_EQ(
        folder.plot("a.parquet b.parquet", "MET", "pt", fmt::format("--set 'source.{}=\"\"'", key))
            .status,
        0);
  }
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

TEST(Identity, IsRightInTheFewBatchesThatAskForIt) {
  const Workspace folder;
  folder.python(R"(
n = np.arange(3000)
pq.write_table(pa.table({"event": 7 * n, "run": n // 100, "x": n}), "in.parquet", row_group_size=170))");
  folder.write("copy.toml", R"(
      source = {type = "ParquetSource", files = ["in.parquet"]}
      modules.root = {type = "RootWriter", tables = ["source.event"], file = "in.root"}
      modules.h5 = {type = "Hdf5Writer", tables = ["source.event"], file = "in.h5"})");
  folder.must("convoy run copy.toml");
  for (const auto& [type, file] :
       {std::pair("Parquet", "in.parquet"), {"Root", "in.root"}, {"Hdf5", "in.h5"}}) {
    folder.write("few.toml", fmt::format(R"toml(
        source = {{type = "{}Source", files = ["{}"]}}
        modules.few = {{type = "Cut", where = "source.event.x % 701 == 700"}}
        modules.d = {{type = "Define", when = "few", columns = {{x = "source.event.x", r = "event.run"}}}}
        modules.csv = {{type = "CsvWriter", table = "d", file = "-"}})toml",
                                         type, file));
    EXPECT_EQ(folder.must("convoy run few.toml --batch 64 --threads 3 | cut -d, -f1-3"),
              "event,x,r\n4900,700,7\n9807,1401,14\n14714,2102,21\n19621,2803,28\n")
        << type;
  }
}

TEST(Identity, IsReadOnlyIfSomethingShowsIt) {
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
  EXPECT_FALSE(reads(withCut("6 / source.event.n > 1")));
  EXPECT_TRUE(reads(withCut("6 / (source.event.n - 1) > 1")));  // A failure names its event.
  EXPECT_TRUE(reads("--set modules.h.weight=event.number"));
  EXPECT_TRUE(reads("--set source.weight_column=w"));
  EXPECT_FALSE(reads("--set source.event_column=event"));
  EXPECT_TRUE(reads(R"(--set 'modules.w={type="CsvWriter", file="w.csv", table="source.event"}')"));
}

}  // namespace convoy::test::columnar_event_identity
