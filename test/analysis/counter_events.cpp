// An NLO event and its counter-events count as one trial, however a job is divided.
#include "support/samples.hpp"

namespace convoy::test::counter_events {

CONVOY_TEST(CounterEvents, AreAddedBeforeTheyAreSquaredInAnyBatchOrPiece) {
  Random random(5);
  std::vector<ToyEvent> events;
  double expected = 0;
  for (int number = 0; number < 40; ++number) {
    std::array<double, 2> sums{};
    const int size = static_cast<int>(random() % 4) + 1;
    for (int member = 0; member < size; ++member) {
      const double weight = member == 0 ? 1001 : member == 1 ? 1 : -500;
      const std::size_t bin = random() % 2;
      events.push_back({number, fmt::format("{}", weight), {bin == 0 ? 10.0 : 20.0}});
      sums.at(bin) += weight;
    }
    expected += sums[0] * sums[0] + sums[1] * sums[1];
  }
  const BinningFolder folder("", R"(
      copy = {type = "OnDevice", table = "source"}
      there = {type = "Histogram", table = "copy", column = "px", edges = [0, 15, 100], file = "there.csv"}
      twice = {type = "Histogram", table = "copy", column = "px", edges = [0, 15, 100], file = "twice.csv", weight = "2"})");
  folder.write("in", toyHepMC(events));
  const std::string command = "convoy run h.toml in --plugins $MODULES --device " + device;
  for (const std::string flags :
       {" --batch 1", " --batch 3", " --batch 500", " --resume --piece-events 7"}) {
    folder.must(command + flags);
    EXPECT_EQ(folder.sumW2(), expected) << flags;
    EXPECT_EQ(folder.sumW2("there.csv"), expected) << flags;
    EXPECT_EQ(folder.sumW2("twice.csv"), 4 * expected) << flags;
  }
}

TEST(CounterEvents, RangesThatPartAGroupAreMergedToTheWholeJobInAnyOrder) {
  const BinningFolder folder;
  folder.write("in", toyHepMC({{0, "1"}, {1, "100"}, {1, "-99"}, {2, "50"}, {2, "-48"}}));
  folder.must(R"(convoy run h.toml in --output-dir a --max-events 2
                 convoy run h.toml in --output-dir b --skip-events 2 --max-events 2
                 convoy run h.toml in --output-dir c --skip-events 4
                 convoy merge bc.csv {c,b}/h.csv; convoy merge all.csv bc.csv a/h.csv)");
  EXPECT_EQ(folder.sumW2("all.csv"), 6);
}

/// Groups of 3 events, each of which adds 1 to the sum of squares.
std::string toyGroups(int groups, double px) {
  std::vector<ToyEvent> events;
  for (int number = 0; number < groups; ++number) {
    for (const char* weight : {"100", "-50", "-49"}) events.push_back({number, weight, {px}});
  }
  return toyHepMC(events);
}

/// The file `in` has 4 of those.
struct Grouped : BinningFolder {
  Grouped()
      : BinningFolder("", R"(skim = {type = "Hdf5Writer", tables = ["source"], file = "s.h5"})") {
    write("in", toyGroups(4, 10));
  }

  /// Runs a job for each of the `arguments`, each into a folder named by `lead` and its place.
  void runEach(const std::string& lead, const std::vector<std::string>& arguments) const {
    for (int place = 0; const std::string& each : arguments)
      must(fmt::format("convoy run h.toml {} --output-dir {}{}", each, lead, place++));
  }
};

TEST(CounterEvents, PartsOfSeveralJobsFindTheirNeighboursHoweverTheyAreMerged) {
  const Grouped folder;
  folder.write("a", toyGroups(3, 10));
  folder.write("b", toyGroups(3, 11));
  for (const std::string share : {"--skip-events $((2 * i)) --max-events $((2 + i / 3))",
                                  "--shard $i/4 --piece-events 1", "--part 0 --slice $i/4"}) {
    folder.must(fmt::format(R"(rm -rf [ab][0-3] *.csv; for in in a b; do for i in 0 1 2 3; do
        convoy run h.toml $in {} --output-dir $in$i
        convoy run h.toml $in$i/s.h5 --set source.type=Hdf5Source --output-dir $in$i/again
      done; done
      convoy merge all.csv [ab]?/h.csv; convoy merge skims.csv {{b,a}}{{2,0,3,1}}/again/h.csv
      convoy merge even.csv [ab][02]/h.csv --force; convoy merge staged.csv [ab][13]/h.csv even.csv)",
                            share));
    for (const char* file : {"all.csv", "skims.csv", "staged.csv"})
      EXPECT_EQ(folder.sumW2(file), 6) << share << ": " << file;
  }
}

TEST(CounterEvents, ShardsWithoutEventsDoNotPartAGroup) {
  const Grouped folder;
  folder.must(R"(for i in {0..15}; do convoy run h.toml in --shard $i/16 --output-dir s$i; done
                 convoy merge all.csv s*/h.csv; convoy run h.toml in)");
  EXPECT_EQ(folder.sumW2("all.csv"), 4);
  EXPECT_EQ(folder.read("all.csv"), folder.read("h.csv"));

  folder.runEach("r", {"in --max-events 4", "in --skip-events 4"});
  const std::string ofSkim = "/s.h5 --set source.type=Hdf5Source ";
  folder.runEach("t", {"r0" + ofSkim + "--piece-events 9 --shard 0/2",
                       "r0" + ofSkim + "--piece-events 9 --shard 1/2", "r1" + ofSkim});
  folder.must("convoy merge again.csv t?/h.csv");
  EXPECT_EQ(folder.sumW2("again.csv"), 4);
}

TEST(CounterEvents, NeighboursMayNameTheirCutDifferently) {
  const Grouped folder;
  folder.runEach("a", {"in --part 0 --max-events 4", "in --skip-events 4"});
  const std::string limited = "/s.h5 --set source.type=Hdf5Source --max-events 100";
  folder.runEach("b", {"a0" + limited, "a1" + limited});
  folder.runEach("c", {"in --part 0 --slice 0/6", "in --part 0 --slice 1/6",
                       "in --part 0 --slice 1/3", "in --part 0 --slice 2/3"});
  for (const std::string lead : {"a", "b", "c"}) {
    folder.must(fmt::format("convoy merge {0}.csv $(ls -r {0}?/h.csv)", lead));
    EXPECT_EQ(folder.sumW2(lead + ".csv"), 4) << lead;
  }
}

TEST(CounterEvents, TheMiddleOfAGroupMayBeMergedLast) {
  const Grouped folder;
  folder.runEach("r",
                 {"in --max-events 4", "in --skip-events 4 --max-events 1", "in --skip-events 5"});
  folder.must(
      "convoy merge outer.csv r{0,2}/h.csv; convoy merge all.csv outer.csv r1/h.csv; convoy run "
      "h.toml in");
  EXPECT_EQ(folder.read("all.csv"), folder.read("h.csv"));
}

TEST(CounterEvents, SkimsThatPartAGroupHaveToBeListedInOrder) {
  const Grouped folder;
  folder.runEach("s",
                 {"in --max-events 3", "in --skip-events 3 --max-events 4", "in --skip-events 7"});
  const std::string run = "convoy run h.toml --set source.type=Hdf5Source ";
  for (const std::string& command : {run, std::string("convoy merge all.h5 ")})
    EXPECT_THAT(folder.refusal(command + "s{0,2,1}/s.h5"), HasSubstr("have to stay together"));
  folder.must("convoy merge all.h5 s{1,2,0}/s.h5");
  for (const char* files : {"s{1,2,0}/s.h5", "all.h5"}) {
    folder.must(run + files);
    EXPECT_EQ(folder.sumW2(), 4) << files;
  }
}

TEST(CounterEvents, SkimsMayLeaveAGapOnlyIfTheyHaveNoGroups) {
  const Grouped folder;
  folder.write("other", toyGroups(2, 11));
  folder.runEach("s", {"in --max-events 4", "in --skip-events 4 --max-events 4",
                       "in --skip-events 8", "other --max-events 1", "other --skip-events 1"});
  const std::string run = "convoy run h.toml --set source.type=Hdf5Source ";
  for (const std::string& command : {run, std::string("convoy merge all.h5 ")}) {
    for (const char* files : {"s{0,2}/s.h5", "s{3,0}/s.h5", "s{2,4}/s.h5", "s{1,0}/s.h5"})
      EXPECT_THAT(folder.refusal(command + files), HasSubstr("counter-events")) << files;
    folder.must(command + "s{0,2}/s.h5 --force");
  }
  // A range may be lacking at either end of the list.
  folder.must(fmt::format(R"({0} s{{1,2,3}}/s.h5 --output-dir middle
                             for i in 0 4; do {0} s$i/s.h5 --output-dir end$i; done
                             convoy merge all.csv {{middle,end?}}/h.csv)",
                          run));
  EXPECT_EQ(folder.sumW2("all.csv"), 6);

  folder.write("plain", toyHepMC({{0, "2"}, {1, "3"}, {2, "4"}}));
  folder.runEach("p", {"plain --max-events 1", "plain --skip-events 2"});
  folder.must(run + "p?/s.h5");
  EXPECT_EQ(folder.sumW2(), 20);
}

TEST(CounterEvents, RangesOfAllShardsOfASkimLackNoShard) {
  const Grouped folder;
  folder.runEach("s", {"in --shard 0/2 --piece-events 2", "in --shard 1/2 --piece-events 2"});
  const std::string skims = "s?/s.h5 --set source.type=Hdf5Source ";
  folder.runEach("r", {skims + "--max-events 4", skims + "--skip-events 4"});
  folder.must("convoy merge all.csv r?/h.csv");
  EXPECT_EQ(folder.sumW2("all.csv"), 4);
}

TEST(CounterEvents, EventsThatOnlyShareANumberAreNoGroup) {
  const BinningFolder folder;
  std::vector<ToyEvent> events(1500, {0, "2"});
  folder.write("alike", toyHepMC(events));
  folder.must("convoy run h.toml alike");
  EXPECT_EQ(folder.sumW2(), 6000);

  folder.write("a", toyHepMC({{0, "3"}}));
  folder.write("b", toyHepMC({{0, "-2"}}));
  for (const std::string flags : {"", " --resume"}) {
    folder.must("convoy run h.toml a b" + flags);
    EXPECT_EQ(folder.sumW2(), 13) << flags;
  }

  events[7].weights = "3";
  folder.write("unnumbered", toyHepMC(events));
  EXPECT_THAT(folder.refusal("convoy run h.toml unnumbered"),
              HasSubstr("set counter_events = false"));
  folder.must("convoy run h.toml unnumbered --set modules.h.counter_events=false");
  EXPECT_EQ(folder.sumW2(), 6005);
}

}  // namespace convoy::test::counter_events
