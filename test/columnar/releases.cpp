/// The ROOT and Parquet files that earlier releases stored. The files of a release never change.
#include <fmt/format.h>

#include "columnar/workspace.hpp"
#include "support/earlier_csv.hpp"

namespace convoy::test::columnar_releases {

/// The files of release 0.3, and in the folder "new" those that the same config gives now.
struct StoredAndNew : Workspace {
  StoredAndNew() {
    fs::copy(testFolder() / "data/release_0.3", *this / "", fs::copy_options::recursive);
    must("convoy run columnar.toml --device cpu --seed 1 --output-dir new");
  }
};

class ColumnarReleases : public testing::TestWithParam<Container> {};
INSTANTIATE_TEST_SUITE_P(, ColumnarReleases, testing::ValuesIn(containers()),
                         testing::PrintToStringParamName());

TEST_P(ColumnarReleases, TheFileOf03IsReadWholeAndJoinedWithANewOne) {
  const StoredAndNew folder;
  folder.must(fmt::format(R"(
      dump() {{ convoy run dump.toml $1 --set source.type={0} --device cpu --output-dir $2 --report report.json; }}
      dump stored/{1} old
      convoy merge {1} stored/{1} new/{1}
      dump {1} both)",
                          GetParam().source, GetParam().name + GetParam().ending));
  for (const std::string name : {"hard.csv", "sums.csv", "events.csv"}) {
    const std::string stored = folder.read("stored/" + name);
    EXPECT_EQ(asWrittenThen(folder, "old/" + name), stored);
    EXPECT_EQ(asWrittenThen(folder, "both/" + name), stored + stored.substr(stored.find('\n') + 1));
  }
  EXPECT_EQ(folder.python(R"(
import json
for name in ("old", "both"):
    sample = json.load(open(name + "/report.json"))["sample"]
    print(sample["events"], sample["sum_w"], sample["sum_w2"]))"),
            "12 9.75 15.9375\n24 19.5 31.875\n");
}

TEST(Releases, TheRootHistogramsOf03AreAddedToNewOnesAndPlotted) {
  const StoredAndNew folder;
  folder.must(R"(
      convoy merge both.root stored/histograms.root new/histograms.root
      convoy plot overlay.svg stored/histograms.root:root_energy stored/energy.csv --label ROOT --label CSV)");
  EXPECT_THAT(folder.read("overlay.svg"), AllOf(HasSubstr(">ROOT<"), HasSubstr(">CSV<")));

  // The same job of 0.3 wrote the same bins as CSV.
  EXPECT_EQ(folder.python(R"(
import csv
for name, table, ending in [("root_energy", "energy", ""), ("root_energy.flat", "energy", ":flat"), ("root_map", "map", "")]:
    rows = list(csv.DictReader(open(f"stored/{table}.csv")))
    histogram = uproot.open("both.root")[name]
    for column, sums in [("sum_w", histogram.values(flow=True)), ("sum_w2", histogram.variances(flow=True))]:
        np.testing.assert_array_equal(sums.ravel(), [2 * float(row[column + ending]) for row in rows])
    print(name, histogram.axis(0).edges().tolist()))"),
            "root_energy [8.0, 12.0, 16.0, 20.0, 24.0]\n"
            "root_energy.flat [8.0, 12.0, 16.0, 20.0, 24.0]\n"
            "root_map [0.0, 3.0, 8.0]\n");
}

}  // namespace convoy::test::columnar_releases
