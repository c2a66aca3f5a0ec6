#include <HepMC3/GenEvent.h>
#include <HepMC3/GenParticle.h>
#include <HepMC3/GenVertex.h>
#include <HepMC3/ReaderAscii.h>
#include <HepMC3/ReaderAsciiHepMC2.h>
#include <HepMC3/WriterAscii.h>
#include <HepMC3/WriterAsciiHepMC2.h>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "support/samples.hpp"

namespace convoy::test {

struct Weigh : Producer {
  Output<double> weight{this, "weight", "The event's"};
  void produce(Event& event) const { event.put(weight, event.weight()); }
};
CONVOY_MODULE(Weigh, "Makes the event's weight a product");

namespace {

struct Generated {
  std::vector<std::int64_t> numbers;
  std::vector<double> weights;
  std::vector<std::vector<Particles::Row>> particles;
  std::vector<std::string> warnings;
};

Generated readHepMC(const std::string& file) {
  TestJob job("cpu", "modules.weigh.type = 'Weigh'\nsource = {type = 'HepMCSource', files = ['" +
                         file + "']}");
  const auto& particles = job.keep<Particles>("source");
  const auto& weights = job.keep<double>("weigh");
  job.run();
  return {particles.numbers, weights, particles, job.warnings()};
}

std::string hepmcError(const std::string& file) {
  try {
    readHepMC(file);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

constexpr std::string_view twoEvents = R"(HepMC::Version 3.02.05
HepMC::Asciiv3-START_EVENT_LISTING
E 7 1 3
U GEV MM
W 2.5
P 1 0 2212 0 0 10 10 0.9 4
P 2 1 211 1 2 3 4 0.1 1
P 3 1 23 1.5 2 3 91 90 2
E 8 1 2
U MEV MM
P 1 0 2212 0 0 10 10 0.9 4
P 2 1 -11 1000 2e3 -3.0e+03 4000 0.5 1
HepMC::Asciiv3-END_EVENT_LISTING
)";

std::string edited(const std::string& from, const std::string& to) {
  return boost::replace_first_copy(std::string(twoEvents), from, to);
}

void expectTwoEvents(const Generated& read) {
  EXPECT_THAT(read.numbers, ElementsAre(7, 8));
  EXPECT_THAT(read.weights, ElementsAre(2.5, 1));
  EXPECT_THAT(read.particles, ElementsAre(ElementsAre(Particles::Row{1, 2, 3, 4, 211}),
                                          ElementsAre(Particles::Row{1, 2, -3, 4, -11})));
}

/// A random tree of decays.
void fillEvent(HepMC3::GenEvent& event, Random& random) {
  const auto particle = [&](int status) {
    const auto value = [&] { return random.normal() * std::pow(10, 8 * random.uniform() - 4); };
    return std::make_shared<HepMC3::GenParticle>(
        HepMC3::FourVector{value(), value(), value(), std::abs(value())},
        static_cast<int>(random() % 9000) - 4500, status);
  };
  std::vector open{particle(4)};
  for (auto vertices = 1 + random() % 30; vertices > 0 && !open.empty(); --vertices) {
    const auto vertex = std::make_shared<HepMC3::GenVertex>(
        HepMC3::FourVector(static_cast<double>(random() % 2), 0, 0, 0));
    do {
      if (open.back()->status() == 1) open.back()->set_status(static_cast<int>(2 + random() % 90));
      vertex->add_particle_in(open.back());
      open.pop_back();
    } while (!open.empty() && random() % 4 == 0);
    for (auto out = 1 + random() % 5; out > 0; --out)
      vertex->add_particle_out(open.emplace_back(particle(1)));
    event.add_vertex(vertex);
  }
  event.set_event_number(static_cast<int>(random() % 1'000'000));
  event.weights() = {random.normal(), random.normal()};
}

template <class Writer, class Reader>
void expectAgreementWithTheLibrary(HepMC3::Units::MomentumUnit unit) {
  const Folder folder;
  Random random(unit);
  {
    const auto run = std::make_shared<HepMC3::GenRunInfo>();
    run->set_weight_names({"nominal", "varied"});
    Writer writer(folder / "events", run);
    for (int i = 0; i < 100; ++i) {
      HepMC3::GenEvent event(run, unit);
      fillEvent(event, random);
      writer.write_event(event);
    }
    writer.close();
  }
  const Generated ours = readHepMC(folder / "events");
  ASSERT_EQ(ours.numbers.size(), 100U);
  Reader reader(folder / "events");
  for (std::size_t i = 0; i < 100; ++i) {
    HepMC3::GenEvent event;
    reader.read_event(event);
    const double scale = event.momentum_unit() == HepMC3::Units::MEV ? 1000 : 1;
    std::vector<Particles::Row> theirs;
    for (const auto& particle : event.particles()) {
      const HepMC3::FourVector& p = particle->momentum();
      if (particle->status() == 1)
        theirs.push_back(
            {p.px() / scale, p.py() / scale, p.pz() / scale, p.e() / scale, particle->pid()});
    }
    EXPECT_EQ(ours.numbers[i], event.event_number());
    EXPECT_EQ(ours.weights[i], event.weights()[0]);
    EXPECT_TRUE(std::ranges::is_permutation(ours.particles[i], theirs)) << "event " << i;
  }
}

}  // namespace

TEST(HepMC, AgreesWithTheLibraryInBothFormatsAndUnits) {
  for (const auto unit : {HepMC3::Units::GEV, HepMC3::Units::MEV}) {
    expectAgreementWithTheLibrary<HepMC3::WriterAscii, HepMC3::ReaderAscii>(unit);
    expectAgreementWithTheLibrary<HepMC3::WriterAsciiHepMC2, HepMC3::ReaderAsciiHepMC2>(unit);
  }
}

TEST(HepMC, FilesAsPeopleHaveThemGiveTheSameEvents) {
  const Folder folder;
  folder.write("clean", std::string(twoEvents));
  for (const std::string filter :
       {"cat", "gzip", "zstd", "zstd --long", "xz", "bzip2", "sed 's/$/\\r/'", "sed 's/ /  /2g; G'",
        R"((printf '\xef\xbb\xbf'; cat))", "head -c -1", "(gzip | gzip)",
        "(gzip; head -c 999 /dev/zero; echo)"}) {
    SCOPED_TRACE(filter);
    folder.must(filter + " <clean >saved");
    const Generated read = readHepMC(folder / "saved");
    expectTwoEvents(read);
    EXPECT_THAT(read.warnings, ElementsAre());
  }
}

TEST(HepMC, FilesJoinedWithCatGiveAllTheirEvents) {
  const Folder folder;
  folder.write("one", std::string(twoEvents));
  for (const std::string pack :
       {"cat", "gzip", "zstd", "xz", "bzip2", R"((printf '\xef\xbb\xbf'; cat))"}) {
    folder.must(pack + " <one >packed; cat packed packed >joined");
    EXPECT_THAT(readHepMC(folder / "joined").numbers, ElementsAre(7, 8, 7, 8)) << pack;
  }
}

TEST(HepMC, AWholeLastEventWithoutAFooterIsKeptWithAWarning) {
  const Folder folder;
  for (const char* end : {"\n", "", "\r"}) {
    const Generated read =
        readHepMC(folder.write("open", edited("\nHepMC::Asciiv3-END_EVENT_LISTING\n", end)));
    expectTwoEvents(read);
    EXPECT_THAT(read.warnings, ElementsAre(HasSubstr("no footer after event 8")));
  }
}

TEST(HepMC, DamageIsAnErrorWithFileLineAndCause) {
  const Folder folder;
  const std::vector<std::pair<std::string, std::string>> cases{
      {edited("211 1 2", "211 abc 2"), "bad:7: px must be a finite number, not 'abc'"},
      {edited("211 1 2", "211 1 nan"), "bad:7: py must be a finite number, not 'nan'"},
      {edited("23 1.5", "23 abc"), "bad:8: px must be"},
      {edited("W 2.5", "W inf"), "bad:5: the weight must be"},
      {edited("GEV", "TEV"), "bad:4: the unit of momentum must be GEV or MEV"},
      {edited("E 7 1 3", "E 7 1 99999999999"),
       "bad:3: the number of particles is 99999999999; the limit"},
      {edited("E 7 1 3", "E 7 1 2"), "bad:8: event 7 has 1 more particles"},
      {std::string(twoEvents.substr(0, twoEvents.find("P 2 1 -11"))),
       "bad:11: event 8 has 1 fewer particles"},
      {std::string(twoEvents.substr(0, twoEvents.find(" 4000"))),
       "bad:12: the line ends before the energy"},
      {"", "bad:1: the file is empty"},
      {"event,px\n1,2\n", "bad:1: expected the header of HepMC3 or HepMC2"},
      {"<LesHouchesEvents version=\"3.0\">\n", "bad:1: this is a Les Houches event file"},
      {std::string("root\0\0\xf5", 7), "bad:1: this is a ROOT file"},
      {edited("W 2.5", "W " + std::string(17 << 20, '1')),
       "bad:5: the line is longer than 16 MiB"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(hepmcError(folder.write("bad", text)), HasSubstr(message));
}

CONVOY_TEST(HepMC, ADamagedEventFailsUnderItsOwnNumber) {
  const Folder folder;
  folder.write("bad", edited("211 1 2", "211 abc 2"));
  const std::string command = "convoy run $CONFIG/jets.toml bad --device " + device;
  const Outcome outcome = folder.run(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("failed on event 7 (position 0 of the input): bad:7: px"));
  EXPECT_THAT(folder.names(), ElementsAre("bad"));
}

TEST(HepMC, AStreamThatIsTruncatedCorruptOrFollowedByOtherDataIsAnError) {
  const Folder folder;
  folder.must("zcat $CONFIG/data/ttbar_100.hepmc3.gz | head -n 3000 | sed '/^E 4 /,$d' >plain");
  for (const std::string pack : {"gzip", "zstd", "xz -0", "bzip2"}) {
    for (const std::string damage :
         {"head -c 20000 packed", "head -c -4 packed", "(head -c -8 packed; printf 12345678)",
          "cat packed plain", "(cat packed; printf x; tail -c +2 packed)"}) {
      SCOPED_TRACE(fmt::format("{}: {}", pack, damage));
      folder.must(fmt::format("{} <plain >packed; {} >bad", pack, damage));
      const auto refusal = testing::ContainsRegex("(bad|stdin):[0-9]+: .*(gzip|unpacked)");
      EXPECT_THAT(hepmcError(folder / "bad"), refusal);
      EXPECT_THAT(folder.run("cat bad | convoy run $CONFIG/jets.toml - --device cpu").err, refusal);
    }
  }
}

TEST(HepMC, PackedEventsAfterAPlainListingAreNotTakenForABanner) {
  const Folder folder;
  folder.write("plain", toyHepMC(std::vector<ToyEvent>(50)));
  folder.must("gzip <plain | cat plain - >mixed");
  EXPECT_THAT(hepmcError(folder / "mixed"), HasSubstr("mixed:204: this is not text"));
}

TEST(HepMC, AGeneratorCanFeedItThroughAPipe) {
  const Folder folder;
  folder.must(R"(
      convoy run $CONFIG/jets.toml --output-dir file
      zcat $CONFIG/data/ttbar_100.hepmc3.gz | convoy run $CONFIG/jets.toml - --output-dir stdin
      mkfifo pipe
      (sleep 0.3; cat $CONFIG/data/ttbar_100.hepmc3.gz >pipe) &
      convoy run $CONFIG/jets.toml pipe --output-dir fifo)");
  EXPECT_EQ(folder.read("stdin/jets.csv"), folder.read("file/jets.csv"));
  EXPECT_EQ(folder.read("fifo/jets.csv"), folder.read("file/jets.csv"));
}

TEST(HepMC, PublicFilesGiveTheirCountsAndSums) {
  SKIP_WITHOUT_PUBLIC_DATA();
  const std::string expected = contentsOf(publicData() / "hepmc/expected.csv");
  std::istringstream lines(expected.substr(expected.find('\n') + 1));
  for (const auto& row : numbersIn(expected)) {
    std::string line;
    std::getline(lines, line);
    const Generated read = readHepMC(publicData() / "hepmc" / line.substr(0, line.find(',')));
    double particles = 0, energy = 0;
    for (const auto& event : read.particles) {
      particles += static_cast<double>(event.size());
      for (const Particles::Row& particle : event) energy += particle.energy;
    }
    EXPECT_EQ(read.particles.size(), row[1]) << line;
    EXPECT_EQ(particles, row[2]) << line;
    EXPECT_NEAR(energy, row[3], 1e-9 * row[3]) << line;
  }
}

TEST(HepMC, DamagedXzAndBzip2AndTooLongAWindowAreErrors) {
  const Folder folder;
  folder.must("zcat $CONFIG/data/ttbar_100.hepmc3.gz | head -n 3000 | sed '/^E 4 /,$d' >plain");
  for (const std::string pack : {"xz", "bzip2"}) {
    for (const std::string damage : {"head -c 20000 packed", "head -c -4 packed",
                                     "(head -c 9000 packed; printf 1234; tail -c +9005 packed)"}) {
      folder.must(fmt::format("{} <plain >packed; {} >bad", pack, damage));
      EXPECT_THAT(hepmcError(folder / "bad"), testing::ContainsRegex("bad:[0-9]+: "))
          << pack << damage;
    }
  }
  folder.must("cat plain | zstd --long=28 >bad");
  EXPECT_THAT(hepmcError(folder / "bad"), HasSubstr("pipe it in through 'zstd -dc --long=31'"));
}

TEST(HepMC, WhatTheLibraryPassesOverIsPassedOver) {
  const Folder folder;
  const std::string text(twoEvents);
  for (const std::string& file :
       {" *--- a banner ---*\nE = 13 TeV\n\n" + text, text + " cross section 1 pb\nP Y T H I A\n",
        edited("E 7", "HepMC::IO_GenEvent-COMMENT\nE and P were checked\nE 7"),
        edited("E 8", "HepMC::IO_GenEvent-COMMENT\nmade by hand\nE 8"),
        edited("E 8", "W 0\nT gen\\|1\\|second run\nA seed 2\nE 8"), edited("E 8", "W Weight\nE 8"),
        edited("0.1 1", "-nan 1"), edited("23 1.5 2 3 91", "23 nan 2 -inf 91"),
        edited("W 2.5", "W 2.5\nN 1 \"a\nb\n\""), text.substr(text.find("E 7")),
        boost::replace_all_copy(text, "Asciiv3", "IO_GenEvent")}) {
    SCOPED_TRACE(file);
    const Generated read = readHepMC(folder.write("in", file));
    expectTwoEvents(read);
    EXPECT_THAT(read.warnings, ElementsAre());
  }
}

TEST(HepMC, TooLowACountOfVerticesPassesButALostELineDoesNot) {
  const Folder folder;
  const std::string body =
      "V -1 0 0 0 0 0 0 1 0\nP 1 11 1 2 3 4 0 1 nan nan 0 0\n"
      "V -2 0 0 0 0 0 0 1 0\nP 2 13 1 2 3 4 0 1 0 0 0 0\n";
  const std::string head =
      "HepMC::IO_ExtendedAscii-START_EVENT_LISTING\nE 5 0 0 0 0 0 0 1 0 0 0 0\n";
  EXPECT_THAT(readHepMC(folder.write("in", head + body)).particles,
              ElementsAre(testing::SizeIs(2)));
  EXPECT_THAT(hepmcError(folder.write("in", head + body + body)),
              HasSubstr("in:7: event 5 has vertex -1 twice"));
}

TEST(HepMC, TextWithoutEndAndTheOldestFormatAreRefusedByName) {
  const Folder folder;
  std::string junk;
  for (int line = 0; line <= 10'000; ++line) junk += "1,2\n";
  EXPECT_THAT(hepmcError(folder.write("in", junk + std::string(twoEvents))),
              HasSubstr("in:1: expected the header"));
  EXPECT_THAT(hepmcError(folder.write("in", std::string(twoEvents) + junk)),
              HasSubstr("in:10014: more than 10000 lines belong to no event"));
  EXPECT_THAT(hepmcError(folder.write("in", edited("Asciiv3", "IO_Ascii"))),
              HasSubstr("in:2: this is the format of HepMC 1"));
}

TEST(HepMC, ASampleWithoutAnyFinalStateGetsAWarning) {
  const Folder folder;
  const std::string text = boost::replace_all_copy(std::string(twoEvents), " 1\n", " 11\n");
  EXPECT_THAT(readHepMC(folder.write("in", text)).warnings,
              ElementsAre(HasSubstr("no event has a particle of status 1")));
  EXPECT_THAT(readHepMC(folder.write("in", edited("0.1 1", "0.1 11"))).warnings, ElementsAre());
}

}  // namespace convoy::test
