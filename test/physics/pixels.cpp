#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unordered_map>

#include <convoy/pixels.hpp>

#include "support/jobs.hpp"

namespace convoy::test {
namespace {

using CellRows = std::vector<Cells::Row>;

/// For positive values, and geometry_ids below 2^20. `longest` gets the length of the longest
/// cluster.
std::vector<Clusters::Row> floodFill(const CellRows& cells, std::int64_t* longest = nullptr) {
  constexpr std::int64_t side = 1 << 20;
  const auto keyOf = [](const Cells::Row& cell) {
    return (static_cast<std::int64_t>(cell.geometry_id) * side + cell.channel0) * side +
           cell.channel1;
  };
  std::unordered_map<std::int64_t, double> left(cells.size());
  for (const Cells::Row& cell : cells) left[keyOf(cell)] += cell.value;

  std::vector<Clusters::Row> clusters;
  for (const Cells::Row& seed : cells) {
    Clusters::Row sum{seed.geometry_id, 0, 0, 0, 0};
    std::set<std::int64_t> channels0, channels1;
    for (std::vector open{keyOf(seed)}; !open.empty();) {
      const auto cell = left.extract(open.back());
      open.pop_back();
      if (cell.empty()) continue;
      ++sum.cells;
      if (longest != nullptr) {
        channels0.insert(cell.key() / side % side);
        channels1.insert(cell.key() % side);
        *longest = std::max({*longest, std::ssize(channels0), std::ssize(channels1)});
      }
      sum.charge += cell.mapped();
      sum.centroid0 += cell.mapped() * static_cast<double>(cell.key() / side % side);
      sum.centroid1 += cell.mapped() * static_cast<double>(cell.key() % side);
      for (const std::int64_t step : {std::int64_t{1}, side - 1, side, side + 1})
        open.insert(open.end(), {cell.key() - step, cell.key() + step});
    }
    if (sum.cells > 0)
      clusters.push_back({sum.geometry_id, sum.cells, sum.charge, sum.centroid0 / sum.charge,
                          sum.centroid1 / sum.charge});
  }
  return clusters;
}

class CellMaker {
 public:
  explicit CellMaker(std::uint64_t seed) : random_(seed) {}

  CellMaker& noise(int count, int modules, int side) {
    for (int i = 0; i < count; ++i)
      add(1 + random_() % modules, random_() % side, random_() % side);
    return *this;
  }
  CellMaker& fullModule(std::uint64_t id, int side) {
    for (int i = 0; i < side * side; ++i) add(id, i / side, i % side);
    return *this;
  }
  CellMaker& spiral(std::uint64_t id, int turns) {
    int x = 3 * turns, y = 3 * turns, dx = 1, dy = 0;
    for (int leg = 0; leg < 4 * turns; ++leg, dx = -std::exchange(dy, dx)) {
      for (int step = 0; step < 2 * (leg / 2 + 1); ++step) add(id, x += dx, y += dy);
    }
    return *this;
  }
  CellRows shuffled() {
    std::shuffle(cells_.begin(), cells_.end(), random_);
    return cells_;
  }

 private:
  void add(std::uint64_t id, std::uint64_t x, std::uint64_t y) {
    cells_.push_back({id, static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y),
                      static_cast<float>(1 + random_() % 255) / 16});
  }

  Random random_;
  CellRows cells_;
};

bool isSameCluster(const Clusters::Row& a, const Clusters::Row& b) {
  return a.geometry_id == b.geometry_id && a.cells == b.cells && a.charge == b.charge &&
         std::abs(a.centroid0 - b.centroid0) < 1e-9 && std::abs(a.centroid1 - b.centroid1) < 1e-9;
}

/// What config/pixels.toml does, in plain loops, with a gain of 1/16 and a pedestal that depends on
/// the run.
struct SerialChain {
  static constexpr const char* gains =
      "first_run,last_run,geometry_id,gain,pedestal\n1,1,0,0.0625,0.03125\n2,3,0,0.0625,0.046875\n";

  void add(std::int64_t run, CellRows cells) {
    const float pedestal = run == 1 ? 0.03125F : 0.046875F;
    for (Cells::Row& cell : cells) cell.value = (cell.value - pedestal) / 16;
    std::int64_t longest = 0;
    const std::vector<Clusters::Row> clusters = floodFill(cells, &longest);
    const auto loud = std::ranges::count_if(
        clusters, [&](const Clusters::Row& each) { return each.charge > 100.0 * pedestal / 16; });
    activities.push_back({static_cast<int>(loud), static_cast<int>(longest)});

    const bool busy = loud >= 59, grazing = longest >= 5;
    std::vector<Clusters::Row> picked;
    for (const Clusters::Row& each : clusters) {
      if (busy && each.cells < 8 && each.charge > 0.4) picked.push_back(each);
    }
    const auto compact = std::ssize(picked);
    for (const Clusters::Row& each : clusters) {
      if (grazing && each.cells >= 8) picked.push_back(each);
    }
    if (busy || grazing) triggered.push_back(picked);
    paths.insert({busy, grazing});
    const std::vector<std::int64_t> counts{1,
                                           1,
                                           std::ssize(clusters),
                                           busy ? 1 : 0,
                                           compact,
                                           grazing ? 1 : 0,
                                           std::ssize(picked) - compact,
                                           busy || grazing ? 1 : 0,
                                           std::ssize(picked)};
    runs[run].resize(counts.size());
    std::ranges::transform(runs[run], counts, runs[run].begin(), std::plus());
  }

  std::string summary() const {
    std::string text =
        "run,events,clusters_events,clusters_rows,compact_events,compact_rows,extended_events,"
        "extended_rows,triggered_events,triggered_rows\n";
    for (const auto& [run, counts] : runs)
      text += fmt::format("{},{}\n", run, fmt::join(counts, ","));
    return text;
  }

  std::vector<PixelActivity> activities;
  std::vector<std::vector<Clusters::Row>> triggered;
  std::map<std::int64_t, std::vector<std::int64_t>> runs;
  std::set<std::pair<bool, bool>> paths;
};

}  // namespace

CONVOY_TEST(Pixels, TheShippedChainEqualsASerialImplementation) {
  std::vector<CellRows> events;
  std::vector<TestJob::Header> headers;
  SerialChain serial;
  for (int event = 0; event < 36; ++event) {
    CellMaker maker(event);
    maker.noise(event % 7 * 25, 4, 40).fullModule(9, event % 3 + 1);
    if (event % 4 == 1) maker.spiral(8, 2);
    events.push_back(event == 20 ? CellRows() : maker.shuffled());
    headers.push_back({event, 1 + event / 13});
    serial.add(headers.back().run, events.back());
  }
  ASSERT_EQ(serial.paths.size(), 4U);

  const Folder folder;
  for (const char* batch : {"job.batch=1", "job.batch=10", "job.debug=true"}) {
    SCOPED_TRACE(batch);
    TestJob job = TestJob::fromFile(device, configFolder() / "pixels.toml");
    job.set(batch);
    job.set("job.output_dir=" + folder / "");
    job.set("modules.gains.file=" + folder.write("gains.csv", SerialChain::gains));
    job.feedHeaders(headers);
    job.feed<Cells>("cells", events);
    const auto& activities = job.keep<PixelActivity>("activity");
    const auto& triggered = job.keep<Clusters>("triggered");
    job.run();

    EXPECT_EQ(activities, serial.activities);
    ASSERT_EQ(triggered.size(), serial.triggered.size());
    for (std::size_t event = 0; event < triggered.size(); ++event)
      EXPECT_TRUE(std::ranges::equal(triggered[event], serial.triggered[event], isSameCluster))
          << event;
    EXPECT_EQ(folder.read("runs.csv"), serial.summary());
  }
}

CONVOY_TEST(Pixels, ClustersEqualAFloodFill) {
  const std::vector<CellRows> events{
      {},
      {{1, 0, 0, 1},
       {1, 65535, 65535, 1},
       {1, 0, 65535, 1},
       {1, 1, 0, 1},
       {2, 0, 1, 1},
       {1, 0, 0, 2}},
      CellMaker(1).noise(3000, 3, 50).shuffled(),
      CellMaker(2).spiral(7, 40).shuffled(),
      CellMaker(3).noise(330'000, 40, 150).fullModule(100, 300).spiral(101, 100).shuffled()};
  ASSERT_GE(events.back().size(), 500'000U);
  TestJob job(device, "modules.clusters = {type = 'ClusterCells', cells = 'source'}");
  job.feed<Cells>("cells", events);
  const auto& clusters = job.keep<Clusters>("clusters");
  job.run();

  for (std::size_t event = 0; event < events.size(); ++event)
    EXPECT_TRUE(std::ranges::equal(clusters[event], floodFill(events[event]), isSameCluster))
        << event;
}

CONVOY_TEST(Pixels, CalibrationFollowsRunAndModule) {
  const Folder folder;
  TestJob job(device, R"(
      modules.gains = {type = "CsvConditions", table = "CellGains"}
      modules.m = {type = "CalibrateCells", cells = "source", gains = "gains"})");
  job.set("modules.gains.file=" +
          folder.write(
              "gains.csv",
              "first_run,last_run,geometry_id,gain,pedestal\n1,4,0,2,0\n1,4,8,10,1\n5,5,8,3,0\n"));
  job.feedHeaders({{0, 4}, {1, 5}, {2, 5}, {3, 6}});
  job.feed<Cells>("cells", {{{7, 0, 0, 3}, {8, 0, 0, 3}}, {{8, 0, 0, 3}}, {{7, 0, 0, 3}}, {}});
  job.set("job.on_error=skip");
  const auto& cells = job.keep<Cells>("m");
  job.run();

  EXPECT_THAT(cells, ElementsAre(CellRows{{7, 0, 0, 6}, {8, 0, 0, 20}}, CellRows{{8, 0, 0, 9}}));
  EXPECT_THAT(job.warnings(),
              ElementsAre(HasSubstr("has no gain"), HasSubstr("has no rows for run 6")));
}

CONVOY_TEST(Pixels, TheShippedConfigHasAnEventAFile) {
  const Folder folder;
  folder.must("convoy run $CONFIG/pixels.toml --device " + device);
  std::set<double> events;
  for (const auto& row : numbersIn(folder.read("clusters.csv"))) events.insert(row[0]);
  EXPECT_THAT(events, ElementsAre(0, 1, 2));
}

CONVOY_TEST(Pixels, ThePublicEventHas609Clusters) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const Folder folder;
  folder.must("convoy run $CONFIG/pixels.toml '" + publicData().string() +
              "/cells/event000000000-cells.csv' --device " + device);
  const auto clusters = numbersIn(folder.read("clusters.csv"));
  double cells = 0;
  for (const auto& row : clusters) cells += row[2];
  EXPECT_EQ(clusters.size(), 609U);
  EXPECT_EQ(cells, 1654 - 34);
}

}  // namespace convoy::test
