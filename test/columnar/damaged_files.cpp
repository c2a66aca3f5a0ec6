// Files that are cut short or corrupted.
#include <fmt/format.h>

#include "columnar/workspace.hpp"

namespace convoy::test::columnar_damaged_files {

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

// ROOT does not compress a basket that would not shrink, which leaves it without gzip's checksum.
TEST(DamagedFiles, AreNoticedInEveryFormatThatConvoyWritesEvenIfTheyAreTiny) {
  const Plotting folder;
  folder.python(R"(pq.write_table(pa.table({"MET_pt": [1.2345678]}), "in.parquet"))");
  for (const Container& container : containers()) {
    const std::string file = "out" + container.ending;
    ASSERT_EQ(folder
                  .plot("in.parquet", "MET", "pt",
                        fmt::format(R"(--set "modules.w={{{}, tables=['source.MET'], file='{}'}}")",
                                    container.writer, file))
                  .status,
              0);
    EXPECT_THAT(folder.read(file), Not(HasSubstr(".tmp"))) << container;
    ASSERT_EQ(folder.plot(file, "MET", "pt").status, 0);
    folder.python(fmt::format(R"(
data = bytearray(open("{0}", "rb").read())
data[max(data.find(np.array(1.2345678, order).tobytes()) for order in (">f8", "<f8")) + 3] ^= 1
open("{0}", "wb").write(data))",
                              file));
    EXPECT_THAT(folder.plot(file, "MET", "pt").err, HasSubstr("cannot read branch 'MET_pt'"))
        << container;
  }
}

}  // namespace convoy::test::columnar_damaged_files
