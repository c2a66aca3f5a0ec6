// The weights and the totals of other programs' files.
#include "columnar/workspace.hpp"

namespace convoy::test::columnar_weights {

/// `nano` writes a file whose events have the MET 0, 1, 2 and so on.
struct Nano : Workspace {
  explicit Nano(const std::string& code) {
    python(R"(
def nano(name, events, runs=None, **branches):
    with uproot.recreate(name) as file:
        for tree, columns in {"Events": {"MET_pt": np.arange(events * 1.0), **branches}, "Runs": runs}.items():
            if columns:
                columns = {key: ak.Array(values) for key, values in columns.items()}
                file.mktree(tree, {key: values.type.content for key, values in columns.items()}).extend(columns)
)" + code);
    write("job.toml", R"(
        source.type = "RootSource"
        modules.h = {type = "Histogram", table = "source.MET", column = "pt", edges = [0, 99], file = "h.csv"})");
  }

  double sumW(const std::string& arguments) const {
    must("convoy run job.toml " + arguments);
    return numbersIn(readBins("h.csv"))[1][2];
  }
  double scaled(const std::string& arguments) const {
    return sumW("--set modules.h.cross_section=100 " + arguments);
  }
  std::string messageOf(const std::string& arguments) const {
    return run("convoy run job.toml " + arguments).err;
  }
};

TEST(ForeignWeights, AreFoundByTheirUsualNamesOrAsAnElementOfAList) {
  const Nano folder(R"(
nano("gen.root", 2, genWeight=[50.0, -20], weight=[3.0, 4], all=[[1000.0, 900], [3000, 2900, 7]])
nano("plain.root", 2, weight=[3.0, 4]); nano("none.root", 3); nano("nan.root", 2, genWeight=[1.0, np.nan]))");
  EXPECT_EQ(folder.sumW("gen.root"), 30);
  EXPECT_THAT(folder.messageOf("gen.root"), HasSubstr("\nweights: genWeight\n"));
  EXPECT_EQ(folder.sumW("plain.root"), 7);
  EXPECT_EQ(folder.sumW("gen.root --set 'source.weight_column=\"all[1]\"'"), 3800);
  EXPECT_THAT(folder.messageOf("gen.root --set 'source.weight_column=\"all[2]\"'"),
              HasSubstr("the event at position 0 has 2 values"));
  EXPECT_THAT(folder.messageOf("nan.root"), HasSubstr("weight is infinite or NaN"));
  EXPECT_EQ(folder.sumW("nan.root --on-error skip"), 1);
  EXPECT_THAT(folder.messageOf("gen.root --set modules.h.weight=source.event.genWeight"),
              HasSubstr("only a factor"));

  for (const std::string files :
       {"gen.root none.root", "none.root gen.root", "plain.root gen.root"})
    EXPECT_THAT(folder.messageOf(files), HasSubstr("Read them in separate jobs")) << files;
  EXPECT_EQ(folder.sumW("none.root gen.root --set 'source.weight_column=\"\"'"), 5);
  EXPECT_EQ(folder.sumW("none.root gen.root --set source.missing.genWeight=1"), 33);
}

TEST(ForeignWeights, ABranchOfTheirNameThatCannotBeTakenIsNotPassedOver) {
  const Plotting folder;
  folder.python(R"(
for name, values in {"genWeight": [[2.0], [3.0]], "weight": np.array([2, 3], "float16")}.items():
    pq.write_table(pa.table({"MET_pt": [1.0, 2.0], name: values}), name + ".parquet")
pq.write_table(pa.table({"MET_pt": [1.0, 2.0], "weight": ["light", "heavy"]}), "text.parquet"))");
  for (const std::string file : {"genWeight.parquet", "weight.parquet"}) {
    EXPECT_THAT(folder.plot(file, "MET", "pt").err, HasSubstr("Set weight_column")) << file;
    EXPECT_THAT(folder.must("convoy inspect " + file), HasSubstr("2 events"));
    EXPECT_EQ(folder.plot(file, "MET", "pt", "--set 'source.weight_column=\"\"'").status, 0);
  }
  EXPECT_EQ(folder.plot("text.parquet", "MET", "pt").status, 0);
}

TEST(ForeignWeights, ASkimOfAnEarlierReleaseThatPassedThemOverIsKnownToHaveNone) {
  const Nano folder(
      R"(nano("a.root", 4, genWeight=np.full(4, 50.0)); nano("b.root", 2, genWeight=np.full(2, 50.0)))");
  folder.write("skim.toml", R"(
      source.type = "RootSource"
      modules.high = {type = "Cut", where = "source.MET.pt > 0"}
      modules.out = {type = "ParquetWriter", when = "high", tables = ["source.MET", "source.event"], file = "s.parquet"})");
  folder.must(R"(convoy run skim.toml a.root --set 'source.weight_column=""' --output-dir old
                 convoy run skim.toml b.root --output-dir new)");
  folder.python(R"(
import json
table = pq.read_table("old/s.parquet")
stored = json.loads(pq.read_metadata("old/s.parquet").metadata[b"convoy"])
del stored["coverage"]
stored["config"] = stored["config"].replace('weight_column = ""\n', "")
with pq.ParquetWriter("old.parquet", table.schema, store_schema=False) as writer:
    writer.write_table(table)
    writer.add_key_value_metadata({"convoy": json.dumps(stored)}))");
  EXPECT_THAT(folder.run("convoy merge both.parquet old.parquet new/s.parquet").err,
              HasSubstr("different kinds of weights"));
  const std::string ofOld = "old.parquet --set source.type=ParquetSource ";
  EXPECT_EQ(folder.sumW(ofOld), 150);
  EXPECT_EQ(folder.scaled(ofOld + "--set 'source.weight_column=\"\"'"), 75);
}

TEST(ForeignWeights, TheTotalsOfASkimComeFromItsRunsOrFromTheKey) {
  const Nano folder(R"(
nano("a.root", 10, {"genEventCount": [600, 400], "genEventSumw": [3e4, 2e4], "genEventSumw2": [1e6, 1e6]}, genWeight=np.full(10, 50.0), w=np.ones(10))
nano("old.root", 20, {"genEventCount_": [3000], "genEventSumw_": [1.5e5]}, genWeight=np.full(20, 50.0))
nano("whole.root", 4, {"genEventCount": [4], "genEventSumw": [200.0]}, genWeight=np.full(4, 50.0))
nano("uncounted.root", 10, {"genEventSumw": [5e4]}, genWeight=np.full(10, 50.0))
nano("unsummed.root", 10, {"genEventCount": [1000]}, genWeight=np.full(10, 50.0))
nano("bare.root", 5, genWeight=np.full(5, 50.0)))");
  EXPECT_EQ(folder.scaled("a.root"), 1);
  for (const std::string flags : {"", " --resume --piece-events 3"}) {
    EXPECT_NEAR(folder.scaled("a.root old.root whole.root" + flags), 100 * 1700 / 200'200.0, 1e-12);
    EXPECT_NEAR(folder.scaled("uncounted.root" + flags), 1, 1e-12);
    EXPECT_NEAR(folder.scaled("bare.root whole.root --set source.sum_w=9000" + flags), 5, 1e-12);
  }
  for (const std::string arguments :
       {"a.root --set source.weight_column=w", "a.root bare.root", "unsummed.root"})
    EXPECT_THAT(folder.messageOf("--set modules.h.cross_section=1 " + arguments),
                HasSubstr("at the start of the job: the histogram cannot be scaled"));

  // The key and the totals pass through a skim of Convoy's, which needs no other config.
  const std::string skim =
      " --set modules.out.type=RootWriter --set modules.out.tables=source.MET --set "
      "modules.out.file=skim.root";
  folder.must("convoy run job.toml bare.root --set source.sum_w=500" + skim);
  EXPECT_EQ(folder.scaled("skim.root --set source.weight_column=genWeight"), 50);

  folder.must(R"(for file in bare whole; do
      convoy run job.toml $file.root --set source.sum_w=9000 --set modules.h.cross_section=1 --output-dir $file; done)");
  EXPECT_THAT(folder.run("convoy merge all.csv {bare,whole}/h.csv").err,
              HasSubstr("different keys"));
}

TEST(ForeignWeights, HaddOfShardsGivesTheRightHistogramOrNoneUnderItsName) {
  const Nano folder(R"(nano("in.root", 50))");
  const std::string shards = R"(
      for i in 0 1; do convoy run job.toml in.root --shard $i/2 --output-dir $i --set modules.h.file=h.root $scaling; done
      rm -f *ed.root; convoy merge merged.root {0,1}/h.root; $WHEELS/root/ROOT/bin/hadd added.root {0,1}/h.root >/dev/null
      python -c 'import uproot
for name in "merged.root", "added.root": print(*(round(h.values().sum()) for key, h in uproot.open(name).items() if key == "h;1"))')";
  EXPECT_EQ(folder.inPython(shards), "50\n50\n");
  EXPECT_EQ(folder.inPython("scaling='--set modules.h.cross_section=7'" + shards), "7\n\n");
}

}  // namespace convoy::test::columnar_weights
