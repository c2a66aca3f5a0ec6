#include <fmt/format.h>
#include <numeric>
#include <zlib.h>

#include <convoy/services/plugin_notes.hpp>

#include "bench/cases.hpp"
#include "bench/hand_columns.hpp"

namespace convoy::bench {
namespace {

namespace fs = std::filesystem;

/// An HDF5 file of the source of a config, which is removed with this object.
class StoredEvents {
 public:
  StoredEvents(Workloads& loads, const std::string& name, Settings source, int compression = 0)
      : path(loads.folder / name) {
    source.push_back(fmt::format(
        "modules={{h5={{type='Hdf5Writer', tables=['source'], file='{}', compression={}}}}}", name,
        compression));
    TestJob job = loads.job("bench/jets", "cpu", source);
    seconds = timed([&] { job.run(); });
  }
  StoredEvents(const StoredEvents&) = delete;
  StoredEvents& operator=(const StoredEvents&) = delete;
  ~StoredEvents() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  std::string asSource() const { return "source={type='Hdf5Source', files=['" + path + "']}"; }

  const std::string path;
  double seconds = 0;  ///< That it took to write.
};

int allCores() { return threadCounts({INT32_MAX})[0]; }

std::string eventsKey(std::int64_t events) { return fmt::format("source.events={}", events); }
std::string threadsKey(int threads) { return fmt::format("job.threads={}", threads); }

/// The least median time of `run`, over the numbers of threads.
double bestSeconds(const std::vector<int>& threads, const std::function<void(int)>& run) {
  double best = HUGE_VAL;
  for (const int count : threadCounts(threads))
    best = std::min(best, median([&] { return timed([&] { run(count); }); }));
  return best;
}

std::vector<std::int64_t> entriesIn(const Workloads& loads, const std::string& histogram) {
  std::vector<std::int64_t> entries;
  for (const auto& bin : test::numbersIn(loads.folder.readBins(histogram)))
    entries.push_back(std::llround(bin.back()));
  return entries;
}

/// Reads all columns of the first `events` events, and requires that they are all sound.
void readParticles(Workloads& loads, const StoredEvents& file, std::int64_t events, int threads) {
  TestJob job =
      loads.job("bench/hdf5_file", "cpu",
                {file.asSource(), threadsKey(threads), fmt::format("job.max_events={}", events)});
  job.run();
  require(job.report().rows.back().stats.passed == events, "the number of events with particles");
}

Figures fromHepMC(Workloads& loads) {
  constexpr std::int64_t events = 500;
  const std::string file = loads.hepmcFile(events);
  const FewCores oneCore(1);
  const double ours = median([&] { return loads.hepmcToJets(events, 1); });
  hepmcToJets(loads.folder / "20.hepmc", loads.folder / "usual.csv");  // A shorter warm-up.
  const double theirs =
      median([&] { return timed([&] { hepmcToJets(file, loads.folder / "usual.csv"); }); }, 3, 0);
  const auto sameJet = [](const auto& a, const auto& b) {
    return a[0] == b[0] && std::abs(a[1] - b[1]) <= 1e-9 * a[1] && a[5] == b[5];
  };
  require(std::ranges::equal(test::numbersIn(loads.folder.read("jets.csv")),
                             test::numbersIn(loads.folder.read("usual.csv")), sameJet),
          "the two files of jets differ");
  return {{"convoy", events / ours}, {"hepmc3_fastjet", events / theirs}};
}

/// `rateOn` is to give each thread the same amount of work.
Figures againstOneThread(const std::function<double(int threads)>& rateOn) {
  const double one = median([&] { return rateOn(1); });
  return {{"convoy", median([&] { return rateOn(allCores()); })}, {"one_thread", one}};
}

/// Without the last column, which counts how often the events' numbers have begun again.
std::string readJets(const Workloads& loads) {
  return loads.folder.must("sed 's/,[^,]*$//' jets.csv");
}

Figures hepmcThreads(Workloads& loads) {
  std::string once;
  return againstOneThread([&](int threads) {
    const double seconds = loads.hepmcToJets(500L * threads, threads);
    const std::string jets = readJets(loads), rows = jets.substr(jets.find('\n') + 1);
    if (once.empty()) once = rows;
    std::string expected;
    for (int copy = 0; copy < threads; ++copy) expected += once;
    require(!rows.empty() && rows == expected, "the jets differ from those of one thread");
    return 500.0 * threads / seconds;
  });
}

constexpr std::int64_t eventsInGzip = 500;

/// Makes the events of `hepmcFile` into 0.gz, 1.gz and so on, and returns the first file.
std::string packHepMC(Workloads& loads, int files) {
  loads.folder.must(fmt::format(
      "[[ -f 0.gz ]] || gzip <'{}' >0.gz; for file in $(seq {}); do cp 0.gz $file.gz; done",
      loads.hepmcFile(eventsInGzip), files - 1));
  return loads.folder / "0.gz";
}

std::size_t unpackWithZlib(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  std::vector<char> buffer(256 << 10);
  std::size_t bytes = 0;
  gzbuffer(file.get(), buffer.size() / 4);
  for (int got = 0; (got = gzread(file.get(), buffer.data(), buffer.size())) > 0;) bytes += got;
  return bytes;
}

Figures hepmcGzip(Workloads& loads) {
  const std::string packed = packHepMC(loads, 1);
  const FewCores twoCores(2);
  const double ours = bestSeconds({1, 2}, [&](int threads) {
    TestJob job =
        loads.job("bench/hepmc_gzip", "cpu", {"source.files=" + packed, threadsKey(threads)});
    job.run();
    require(job.report().rows.back().stats.passed == eventsInGzip,
            "the number of events with particles");
  });
  const double theirs = median([&] {
    return timed([&] {
      require(unpackWithZlib(packed) == fs::file_size(loads.hepmcFile(eventsInGzip)), "the size");
    });
  });
  return {{"convoy", eventsInGzip / ours}, {"zlib", eventsInGzip / theirs}};
}

Figures hepmcGzipFiles(Workloads& loads) {
  constexpr int allFiles = 64;
  packHepMC(loads, allFiles);
  loads.hepmcToJets(eventsInGzip, allCores());
  const std::string once = readJets(loads);
  return againstOneThread([&](int threads) {
    const int files = std::min(4 * threads, allFiles);
    std::string list, expected = once;
    for (int file = 0; file < files; ++file)
      list += fmt::format("'{}.gz',", loads.folder / std::to_string(file));
    for (int file = 1; file < files; ++file) expected += once.substr(once.find('\n') + 1);
    TestJob job = loads.job("bench/hepmc_file", "cpu",
                            {"source.files=[" + list + "]", "job.force=true", threadsKey(threads)});
    const double seconds = timed([&] { job.run(); });
    require(readJets(loads) == expected, "the jets differ from those of the plain file");
    return static_cast<double>(files * eventsInGzip) / seconds;
  });
}

Figures fromHdf5(Workloads& loads) {
  constexpr std::int64_t events = 30'000;
  const StoredEvents file(loads, "particles.h5", {eventsKey(events)});
  std::int64_t rows = 0;
  for (const auto& event : loads.particles("bench/jets")) rows += std::ssize(event) * events / 100;

  const double ours =
      bestSeconds({1, 4, 16}, [&](int threads) { readParticles(loads, file, events, threads); });
  const double raw = median([&] {
    return timed([&] { require(readWithHdf5(file.path) == rows, "the number of particles"); });
  });
  return {{"convoy", events / ours}, {"hdf5_raw", events / raw}};
}

/// Arrow is timed inside Python, at the better of its own threads and a thread for each row group.
Figures fromParquet(Workloads& loads) {
  constexpr std::int64_t events = 100'000;
  const std::string path = loads.folder / "particles.parquet";
  loads
      .job("bench/jets", "cpu",
           {eventsKey(events),
            "modules={w={type='ParquetWriter', tables=['source'], file='particles.parquet'}}"})
      .run();
  const double ours = bestSeconds({15, 16}, [&](int threads) {
    TestJob job =
        loads.job("bench/hdf5_file", "cpu",
                  {"source={type='ParquetSource', files=['" + path + "']}", threadsKey(threads)});
    job.run();
    require(job.report().rows.back().stats.passed == events, "the number of events with particles");
  });
  const fs::path source = fs::canonical(test::testFolder()).parent_path();
  const double theirs = std::stod(loads.folder.must(fmt::format(
      "PYTHONPATH='{0}/build-wheels/parquet' python3 '{0}/test/bench/parquet_raw.py' {1} {2}",
      source.string(), path, events)));
  fs::remove(path);
  return {{"convoy", events / ours}, {"parquet_raw", events / theirs}};
}

Figures gzipRead(Workloads& loads) {
  const StoredEvents file(loads, "gzip.h5", {eventsKey(5000L * allCores())}, 1);
  return againstOneThread([&](int threads) {
    return 5000.0 * threads / timed([&] { readParticles(loads, file, 5000L * threads, threads); });
  });
}

Figures gzipWrite(Workloads& loads) {
  return againstOneThread([&](int threads) {
    const std::int64_t events = 1500L * threads;
    const StoredEvents file(loads, "gzip.h5", {eventsKey(events), threadsKey(threads)}, 1);
    readParticles(loads, file, events, allCores());
    return static_cast<double>(events) / file.seconds;
  });
}

Figures fileJets(Workloads& loads) {
  constexpr std::int64_t stored = 500'000;
  std::int64_t jetsInHundred = 0;
  for (const auto& event : loads.particles("bench/jets"))
    jetsInHundred += std::ssize(fastJetPts(event));
  const StoredEvents file(loads, "particles.h5", {eventsKey(stored)});
  Settings settings = loads.checks("bench/jets");
  settings.push_back(file.asSource());
  int runs = 0;
  const auto rateOn = [&](const std::string& device, std::int64_t events,
                          const std::vector<int>& threadsToTry) {
    return static_cast<double>(events) / bestSeconds(threadsToTry, [&](int threads) {
             TestJob job = loads.job("bench/file_jets", device, settings);
             // Replacing the last run's output would add the time to delete it.
             job.set(fmt::format("modules.store.file=jets_{}.h5", ++runs));
             job.set(threadsKey(threads));
             job.set(fmt::format("job.max_events={}", events));
             job.run();
             const std::vector<std::int64_t> entries = entriesIn(loads, "spectrum.csv");
             require(std::reduce(entries.begin(), entries.end()) == jetsInHundred * events / 100,
                     "the entries of the spectrum");
           });
  };
  return {{"convoy", rateOn("cuda", stored, {15, 16})},
          {"memory", loads.onGpu("bench/jets").perSecond},
          {"cpu", rateOn("cpu", stored / 20, {16})}};
}

Figures smallEvents(Workloads& loads) {
  constexpr std::int64_t events = 50'000'000;
  const StoredEvents file(loads, "pairs.h5", {"source={type='RandomPairs'}", eventsKey(events)});
  const MassHistogram byHand = columnsByHand(file.path);
  const std::vector<std::int64_t> expected = byHand(1);
  const double theirs = bestSeconds({8, 12, 16}, [&](int threads) {
    require(byHand(threads) == expected, "the histogram by hand");
  });
  const auto rateOn = [&](const std::string& device, const std::vector<int>& threadsToTry) {
    return events / bestSeconds(threadsToTry, [&](int threads) {
             loads.job("bench/small_events", device, {file.asSource(), threadsKey(threads)}).run();
             require(entriesIn(loads, "peak.csv") == expected, "the two histograms differ");
           });
  };
  return {{"convoy", rateOn("cuda", {12, 15, 16})},
          {"columns", events / theirs},
          {"cpu", rateOn("cpu", {16})}};
}

/// Each run is a process, as it is for a user, so that opening the file counts in full.
Figures wideFile(Workloads& loads) {
  constexpr std::int64_t events = 500'000;
  loads.folder.write("plot.toml", R"(
      source.type = "Hdf5Source"
      modules.h = {type = "Histogram", table = "source", column = "c0", min = 0, max = 1, file = "c0.csv", plot = "c0.svg"})");
  std::vector<std::vector<std::int64_t>> histograms;
  const auto rateWith = [&](int columns) {
    const StoredEvents file(
        loads, "columns.h5",
        {fmt::format("source={{type='RandomColumns', columns={}}}", columns), eventsKey(events)});
    const double seconds = median(
        [&] {
          return timed([&] { loads.folder.must("convoy run plot.toml columns.h5 --device cpu"); });
        },
        9);
    histograms.push_back(entriesIn(loads, "c0.csv"));
    return events / seconds;
  };
  const Figures figures{{"convoy", rateWith(900)}, {"one_column", rateWith(1)}};
  require(histograms[0] == histograms[1], "the two histograms differ");
  return figures;
}

}  // namespace

std::vector<Case> fileCases() {
  std::vector<Case> cases{
      {"file_jets", true, fileJets},         {"small_events", true, smallEvents},
      {"hdf5_file", false, fromHdf5},        {"hdf5_gzip_read", false, gzipRead},
      {"hdf5_gzip_write", false, gzipWrite}, {"wide_file", false, wideFile},
      {"hepmc_file", false, fromHepMC},      {"hepmc_threads", false, hepmcThreads},
      {"hepmc_gzip", false, hepmcGzip},      {"hepmc_gzip_files", false, hepmcGzipFiles}};
  if (pluginForContents("PAR1")->isBuilt()) cases.push_back({"parquet_file", false, fromParquet});
  return cases;
}

}  // namespace convoy::bench
