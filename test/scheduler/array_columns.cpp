/// Columns of enums and of arrays.
#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

namespace {

using enum Quality;
using FitEvents = std::vector<std::vector<Fits::Row>>;

CONVOY_TABLE(OneElement, (double, cov_1), (int, quality), (Quality, layers_3));

Fits::Row fitOf(float value, bool refitted) {
  return {refitted ? Tight : Loose,
          {value, refitted ? 2.5F : 2, 0.5F},
          9,
          {{{Loose, Loose}, {Loose, Tight}}},
          -value};
}

FitEvents fitEvents(bool refitted) {
  return {{fitOf(1, refitted), fitOf(2, refitted), fitOf(3, refitted)}, {}, {fitOf(4, refitted)}};
}

}  // namespace

CONVOY_TEST(ArrayColumns, CrossToTheDeviceAndBackAndMatchByElement) {
  TestJob job = makeJob(device, "modules.m = {type = 'Refit', fits = 'source'}");
  job.feed<Fits>("fits", fitEvents(false));
  const auto& whole = job.keep<Fits>("m");
  const auto& part = job.keep<OneElement>("m");
  job.run();

  EXPECT_EQ(whole, fitEvents(true));
  EXPECT_THAT(part[0], testing::Each(OneElement::Row{2.5, 200, Tight}));
}

CONVOY_TEST(ArrayColumns, HaveACellForEachElementInFilesAndAreReadBack) {
  const Folder folder;
  TestJob writing = makeJob(device, R"(
      modules.m = {type = "Refit", fits = "source"}
      modules.last = {type = "Select", table = "m", where = "cov_0 > 2 && quality == 200"}
      modules.csv = {type = "CsvWriter", table = "last", file = "fits.csv"}
      modules.h5 = {type = "Hdf5Writer", tables = ["m"], file = "fits.h5"})");
  writing.set("job.output_dir=" + folder / "");
  writing.feed<Fits>("fits", fitEvents(false));
  writing.run();
  EXPECT_EQ(folder.read("fits.csv"),
            "event,quality,cov_0,cov_1,cov_2,chi2,layers_0,layers_1,layers_2,layers_3,pt\n"
            "0,200,3,2.5,0.5,9,1,1,1,200,-3\n2,200,4,2.5,0.5,9,1,1,1,200,-4\n");

  const auto read = [&](const std::string& source) {
    TestJob job = makeJob(device, "source = {" + source + "}");
    const auto& fits = job.keep<Fits>("source");
    job.run();
    return FitEvents(fits);
  };
  EXPECT_EQ(read("type = 'Hdf5Source', files = ['" + folder / "fits.h5" + "']"), fitEvents(true));
  EXPECT_EQ(read("type = 'CsvSource', table = 'Fits', event_column = 'event', files = ['" +
                 folder / "fits.csv" + "']"),
            (FitEvents{{fitOf(3, true)}, {fitOf(4, true)}}));
  folder.write("job.toml", R"(source = {type = "Hdf5Source", files = ["fits.h5"]}
                              modules.m = {type = "Refit", fits = "source"})");
  EXPECT_THAT(
      folder.must("convoy compare job.toml --plugins $MODULES --against cpu --device " + device),
      HasSubstr("cov_2"));
}

TEST(ArrayColumns, AFailedTestPrintsARowByColumn) {
  EXPECT_EQ(testing::PrintToString(std::vector{fitOf(0.1F, false)}),
            "{ {quality: 1, cov: [0.1, 2, 0.5], chi2: 9, layers: [1, 1, 1, 200], pt: -0.1} }");
}

}  // namespace convoy::test
