/// The table `record` of `HepMCSource`.
#include <HepMC3/GenEvent.h>
#include <HepMC3/GenParticle.h>
#include <HepMC3/ReaderAscii.h>
#include <HepMC3/WriterAsciiHepMC2.h>

#include "support/jobs.hpp"

namespace convoy::test::hepmc_record {

// clang-format off
CONVOY_TABLE(Entries, (double, px), (double, energy), (int, pdg_id), (int, status), (int, parent));
// clang-format on

TestJob reading(const std::string& file) {
  return {"cpu", "source = {type = 'HepMCSource', files = ['" + file + "']}"};
}

std::vector<std::vector<Entries::Row>> recordsOf(const std::string& file) {
  TestJob job = reading(file);
  const auto& records = job.keep<Entries>("source.record");
  job.run();
  return records;
}

TEST(HepMCRecord, HasTheParticlesAndParentsThatTheLibraryFinds) {
  const Folder folder;
  folder.must("zcat '" + (testFolder() / "data/ttbar_full_20.hepmc3.gz").string() + "' >3.hepmc");
  std::deque<HepMC3::GenEvent> events;
  HepMC3::ReaderAscii reader(folder / "3.hepmc");
  HepMC3::WriterAsciiHepMC2 writer(folder / "2.hepmc");
  while (reader.read_event(events.emplace_back()) && !reader.failed())
    writer.write_event(events.back());
  writer.close();
  events.pop_back();

  const auto records3 = recordsOf(folder / "3.hepmc"), records2 = recordsOf(folder / "2.hepmc");
  ASSERT_EQ(records3.size(), 20);
  for (std::size_t event = 0; event < events.size(); ++event) {
    // HepMC2 has the particles in another order, so each is known by its values and its parent's.
    using Values = std::tuple<float, float, int, int>;
    std::set<std::pair<Values, Values>> links;
    const auto valuesOf = [](const Entries::Row& row) {
      return Values(row.px, row.energy, row.pdg_id, row.status);
    };
    const std::vector<Entries::Row>&rows = records3[event], &rows2 = records2.at(event);
    ASSERT_EQ(rows.size(), events[event].particles().size());
    for (const auto& particle : events[event].particles()) {
      const auto parents = particle->parents();
      const bool isBeam = parents.empty() || parents[0]->id() == 0;
      const Entries::Row expected{particle->momentum().px(), particle->momentum().e(),
                                  particle->pid(), particle->status(),
                                  isBeam ? -1 : parents[0]->id() - 1};
      ASSERT_EQ(rows[particle->id() - 1], expected);
      if (isBeam) links.emplace(valuesOf(expected), Values());
      for (const auto& parent : parents)
        links.emplace(valuesOf(expected), valuesOf(rows.at(parent->id() - 1)));
    }
    ASSERT_EQ(rows2.size(), rows.size());
    for (const Entries::Row& row : rows2)
      ASSERT_TRUE(links.contains(
          {valuesOf(row), row.parent < 0 ? Values() : valuesOf(rows2.at(row.parent))}));
  }
}

TEST(HepMCRecord, IsInGeVAndIsCheckedOnlyIfItIsRead) {
  const Folder folder;
  const auto write = [&](const std::string& origin) {
    folder.write("in", "HepMC::Asciiv3-START_EVENT_LISTING\nE 1 1 2\nU MEV MM\nP 1 " + origin +
                           " 11 1000 0 0 2000 0 1\nV -1 0 [2]\nP 2 0 24 3000 0 0 4000 0 2\n"
                           "HepMC::Asciiv3-END_EVENT_LISTING\n");
  };
  write("-1");
  EXPECT_THAT(recordsOf(folder / "in").at(0),
              ElementsAre(Entries::Row{1, 2, 11, 1, 1}, Entries::Row{3, 4, 24, 2, -1}));
  write("-9");
  TestJob job = reading(folder / "in");
  EXPECT_EQ(errorOf(job), "no error");
  job.keep<Entries>("source.record");
  EXPECT_THAT(errorOf(job), HasSubstr("the event names vertex -9, and lacks it"));
}

}  // namespace convoy::test::hepmc_record
