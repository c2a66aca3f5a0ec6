#include <fmt/format.h>

#include "report/json.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

// Each job reads the file of the one before, so that every source and writer meets both sizes.
TEST(PeakMemory, OfEachSourceAndWriterIsFlatAtTenTimesTheInput) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer keeps freed memory";
#endif
  const Folder folder;
  // With one thread, the number of buffers in use at once does not depend on timing.
  const std::string job = "job = {threads = 1, batch = 16}\n";
  folder.write("hepmc.toml", job + R"(
      source = {type = "HepMCSource", files = ["in.hepmc"]}
      modules.out = {type = "CsvWriter", table = "source", file = "p.csv"})");
  folder.write("csv.toml", job + R"(
      source = {type = "CsvSource", files = ["p.csv"], table = "Particles", event_column = "event"}
      modules.out = {type = "Hdf5Writer", tables = ["source"], file = "p.h5"})");
  folder.write("hdf5.toml", job + R"(
      source = {type = "Hdf5Source", files = ["p.h5"]}
      modules.out = {type = "Histogram", table = "source", column = "px", min = 0, max = 1, file = "h.csv"})");

  std::map<std::string, std::vector<double>> peaks;
  for (const int events : {2000, 20'000}) {
    folder.must(fmt::format(R"(awk 'BEGIN {{
        for (p = 1; p <= 300; ++p) body = body "P " p " 0 211 1.25 -2.5 30.125 31 0.14 1\n"
        print "HepMC::Asciiv3-START_EVENT_LISTING"
        for (e = 0; e < {}; ++e) printf "E %d 0 300\n%s", e, body }}' >in.hepmc)",
                            events));
    for (const std::string name : {"hepmc", "csv", "hdf5"}) {
      folder.must("convoy run " + name + ".toml --report r.json");
      peaks[name].push_back(
          static_cast<double>(detail::readReport(folder / "r.json").peakResidentBytes));
    }
  }
  for (const auto& [name, peak] : peaks) EXPECT_LT(peak[1], 1.1 * peak[0]) << name;
}

}  // namespace convoy::test
