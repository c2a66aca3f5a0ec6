/// The configs that come with Convoy and start from a ROOT file.
#include <fmt/format.h>

#include "workspace.hpp"

namespace convoy::test {

CONVOY_TEST(Adl, GivesThePublishedHistograms) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const Folder folder;
  const fs::path data = publicData() / "adl";
  folder.must(fmt::format(
      "convoy run $CONFIG/adl.toml '{}'/*.parquet --set source.type=ParquetSource --device {}",
      data.string(), device));
  for (const std::string name : {"q1", "q2", "q3", "q4", "q5", "q6_pt", "q6_btag", "q7", "q8"}) {
    // The published files have the centres and the counts of the bins that are not empty.
    const auto published = numbersIn(contentsOf(data / (name + ".csv")));
    for (const auto& bin : numbersIn(folder.read(name + ".csv"))) {
      double count = 0;
      for (const auto& point : published)
        count += point[0] >= bin[0] && point[0] < bin[1] ? point[1] : 0;
      EXPECT_EQ(bin[2], count) << name << " from " << bin[0];
    }
  }
}

TEST(Adl, EqualsAwkwardArrayOnTheToySample) {
  const Workspace folder;
  folder.must(
      "convoy run $CONFIG/adl.toml --device cpu --output-dir cpu; convoy run $CONFIG/adl.toml "
      "--device simulated --output-dir simulated; diff -r cpu simulated");
  EXPECT_EQ(folder.inPython("python $SCRIPTS/adl_in_awkward.py $CONFIG/data/toy_nano.root cpu"),
            "9 histograms agree\n");
}

TEST(Tutorial, ItsCommandsGiveTheNormalisedOverlayOfTheManual) {
  const Workspace folder;
  const fs::path docs = fs::canonical(configFolder()).parent_path() / "docs";
  folder.write("page.md", contentsOf(docs / "analysis.md"));
  folder.must(R"(
      sed -n '/^```toml/,/^```$/{/^```/!p}' page.md | { ! grep -vxFf $CONFIG/analysis.toml; }
      sed -n '/^```sh/,/^```$/{/^```/!p}' page.md | sed 's|scripts/run config|convoy run $CONFIG|; s|build/bin/||' | bash -e)");
  EXPECT_TRUE(folder.read("ht.svg") == contentsOf(docs / "images/ht.svg"));
  EXPECT_EQ(folder.python(R"(
import os
events = uproot.open(os.environ["CONFIG"] + "/data/toy_nano.root")["Events"].arrays()
good = (events.Jet_pt > 30) & (abs(events.Jet_eta) < 2.4)
pt = events.Jet_pt[good]
chosen = (ak.num(pt) >= 2) & ak.any(pt > 40, axis=1) & ak.any(events.Jet_btag[good] > 0.3, axis=1)
values, edges = uproot.open("ht.root")["with_b"].to_numpy()
counts = np.histogram(ak.sum(pt, axis=1)[chosen].to_numpy(), edges)[0]
print(counts.sum() > 100, np.allclose(values, counts * 830 / 3000 / np.diff(edges))))"),
            "True True\n");
}

TEST(RootHistograms, OfTwoDimensionsWithVariationsAreScaledAlsoFromShards) {
  const Workspace folder;
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["a.csv", "b.csv"], table = "Words", event_per = "row", weight_column = "w"}
      modules.d = {type = "Define", table = "source", columns = {eta = "word / 2."}}
      modules.h = {type = "Histogram", table = "d", column = "word", edges = [0, 2, 6], y_column = "eta", y_edges = [0, 1, 2, 3], cross_section = 16, variations = {flat = 'pow(event.weight, 0)'}, file = "h.root"})");
  folder.write("a.csv", "word,w\n1,3\n2,1\n");
  folder.write("b.csv", "word,w\n1,-2\n5,6\n");
  folder.must(R"(
      convoy run job.toml --output-dir whole
      for i in 0 1; do convoy run job.toml --shard $i/2 --output-dir s$i; done
      convoy merge h.root s?/h.root; convoy plot flat.svg h.root:h.flat; convoy plot h.svg h.root; grep -q η h.svg)");
  EXPECT_EQ(folder.python(R"(
def shown(file):
    return str([file["h"].classname, file["h"].axis(1).member("fTitle"), *(file[name].values().round(9).tolist() for name in ("h", "h.flat"))])
print(*{shown(uproot.open(path)) for path in ("whole/h.root", "h.root")}))"),
            "['TH2D', '#eta', [[2.0, 0.0, 0.0], [0.0, 2.0, 12.0]], [[4.0, 0.0, 0.0], [0.0, 2.0, "
            "2.0]]]\n");
}

}  // namespace convoy::test
