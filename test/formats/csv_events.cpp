// The columns with which a CSV file keeps the weights of events, and tells them apart.
#include "support/samples.hpp"

namespace convoy::test::csv_events {

struct Writing : BinningFolder {
  Writing()
      : BinningFolder("", R"(
            px = {type = "Define", columns = {px = 'sum(source.px)'}}
            out = {type = "CsvWriter", table = "px", file = "out.csv"})") {}
};

TEST(CsvEvents, AColumnIsAddedToAllRowsOnceAnEventNeedsIt) {
  constexpr int many = 40'000;  // The rows before fill more than one block.
  const Writing folder;
  std::vector<ToyEvent> events;
  std::string expected = "event,px,event_series,weight\n";
  for (int number = 0; number < many; ++number) {
    events.push_back({number});
    expected += fmt::format("{},10,0,1\n", number);
  }
  folder.write("a", toyHepMC(events));
  folder.write("b", toyHepMC({{0, "1", {7}}, {0, "-2.5", {8}}, {1, "1", {9}}}));
  expected += "0,7,1,1\n0,8,2,-2.5\n1,9,2,1\n";
  for (const std::string flags : {"", "--batch 2", "--resume --piece-events 9000"}) {
    folder.must("convoy run h.toml a b " + flags);
    EXPECT_TRUE(folder.read("out.csv") == expected) << flags;
  }
  folder.must("convoy run h.toml a");
  EXPECT_EQ(folder.must("head -n 2 out.csv"), "event,px\n0,10\n");
}

TEST(CsvEvents, APipeHasItsColumnsFromTheStartOrFails) {
  const Writing folder;
  folder.write("a", toyHepMC({{0, "1"}, {1, "3"}}));
  folder.write("b", toyHepMC({{0, "2"}}));
  const std::string command = "convoy run h.toml --set modules.out.file=- ";
  EXPECT_EQ(folder.must(command + "b a"),
            "event,px,weight,event_series\n0,10,2,0\n0,10,1,1\n1,10,3,1\n");
  EXPECT_THAT(folder.refusal(command + "a"), HasSubstr("add = [\"weight\"]"));
  EXPECT_EQ(folder.must(command + "a --set modules.out.add=weight"),
            "event,px,weight\n0,10,1\n1,10,3\n");
}

TEST(CsvEvents, MergeTellsEventsApartAndRefusesRowsThatComeTwice) {
  const Writing folder;
  folder.write("a.csv", "event,x,weight\n0,1,2\n1,1,2\n1,2,2\n");
  folder.write("b.csv", "event,x,weight,event_series\n1,5,3,0\n1,6,3,1\n");
  folder.write("tail.csv", "event,x,weight\n1,1,2\n1,2,2\n");
  folder.write("plain.csv", "event,x\n9,9\n");
  EXPECT_EQ(folder.must("convoy merge all.csv a.csv b.csv; cat all.csv"),
            "event,x,weight,event_series\n0,1,2,0\n1,1,2,0\n1,2,2,0\n1,5,3,1\n1,6,3,2\n");
  EXPECT_THAT(folder.refusal("convoy merge no.csv a.csv tail.csv"), HasSubstr("counted twice"));
  EXPECT_THAT(folder.refusal("convoy merge no.csv plain.csv a.csv"),
              HasSubstr("plain.csv has none"));
  EXPECT_THAT(folder.must("convoy merge yes.csv plain.csv a.csv --force; cat yes.csv"),
              testing::StartsWith("event,x,weight\n9,9,1\n0,1,2\n"));
}

TEST(CsvEvents, TheWritersFilesGiveTheirEventsAndNeverLoseTheirWeights) {
  const BinningFolder folder("",
                             R"(out = {type = "CsvWriter", table = "source", file = "out.csv"})");
  folder.write("a", toyHepMC({{1, "2"}, {2, "5", {10, 20}}, {2, "-4"}, {3, "3"}, {1, "7"}}));
  folder.must("convoy run h.toml a; mv out.csv first.csv");
  const double sumW = folder.sumW(), sumW2 = folder.sumW2();
  const std::string again =
      R"(convoy run h.toml first.csv --set source.type=CsvSource --set source.table=Particles --set source.event_column=event)";
  EXPECT_THAT(folder.refusal(again), HasSubstr("name the column under weight_column"));
  folder.must(again + " --set source.weight_column=weight");
  EXPECT_EQ(folder.read("out.csv"), folder.read("first.csv"));
  EXPECT_EQ(folder.sumW(), sumW);
  EXPECT_EQ(folder.sumW2(), sumW2);
  folder.must(again + R"( --set 'source.weight_column=""')");
  EXPECT_EQ(folder.sumW(), 6);
}

TEST(CsvEvents, EventsOfAllSeriesDrawTheirOwnNumbers) {
  const Folder folder;
  folder.write("in.csv", "event,mass,event_series\n0,1,0\n0,2,1\n0,3,0\n0,4,1\n");
  folder.write("job.toml", R"toml(
      source = {type = "CsvSource", files = "in.csv", table = "Masses", event_column = "event"}
      modules.draw = {type = "Define", columns = {u = "uniform()"}}
      modules.out = {type = "CsvWriter", table = "draw", file = "out.csv"})toml");
  EXPECT_EQ(folder.must("convoy run job.toml; tail -n +2 out.csv | cut -d, -f2 | sort -u | wc -l"),
            "4\n");
}

TEST(CsvEvents, ConditionsForBlocksAreRefusedIfTheInputHasNone) {
  const Folder folder;
  folder.write("in.csv", "run,mass\n2,1\n");
  folder.write("cut.csv", "first_run,first_block,last_run,last_block,mass\n1,1,2,2,7\n2,3,9,1,8\n");
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = "in.csv", table = "Masses", event_per = "row", run_column = "run"}
      modules.cut = {type = "CsvConditions", file = "cut.csv", table = "Masses"}
      modules.out = {type = "CsvWriter", table = "cut", file = "out.csv"})");
  EXPECT_THAT(folder.run("convoy run job.toml").err, HasSubstr("has no luminosity block"));
}

TEST(RandomNumbers, AJobForEachFileOrOnItsSkimDrawsWhatOneJobDoes) {
  const BinningFolder folder("", R"(
      draw.type = "DrawUniform"
      skim = {type = "Hdf5Writer", tables = ["source"], file = "skim.h5"}
      out = {type = "CsvWriter", table = "draw", file = "out.csv"})");
  folder.write("a", toyHepMC({{0}, {1}, {1}}, "100 1"));
  folder.write("b", toyHepMC({{0}, {1}}, "101 1"));
  const auto draws = [&](const std::string& arguments) {
    return folder.must("convoy run h.toml --plugins $MODULES " + arguments +
                       " && tail -n +2 out.csv | cut -d, -f2");
  };
  const std::string ofB = draws("b"), ofA = draws("a");
  folder.must("mv skim.h5 a.h5; gzip <a >packed");
  EXPECT_EQ(draws("a.h5 --set source.type=Hdf5Source"), ofA);
  EXPECT_EQ(draws("packed"), ofA);
  EXPECT_EQ(draws("b a"), ofB + ofA);
  EXPECT_EQ(folder.must("tail -n +2 out.csv | cut -d, -f2 | sort -u | wc -l"), "5\n");
  folder.must("mv skim.h5 both.h5");
  EXPECT_EQ(draws("both.h5 --set source.type=Hdf5Source --batch 2"), ofB + ofA);
  draws("b");
  folder.must("convoy merge joined.h5 skim.h5 a.h5");
  EXPECT_EQ(draws("joined.h5 --set source.type=Hdf5Source"), ofB + ofA);
}

TEST(RandomNumbers, ALibraryThatOnlyHelpsAPluginGetsItsOwnForEachEvent) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the helper is built without the sanitizer's flags";
#endif
  const BinningFolder folder("", R"(
      draw.type = "Draw"
      out = {type = "CsvWriter", table = "draw", file = "out.csv"})");
  folder.write("h.toml", "plugins = [{sources = ['draw.cpp'], libraries = ['./libhelper.so']}]\n" +
                             folder.read("h.toml"));
  folder.write("helper.cpp", R"(#include <convoy/event.hpp>
      double drawFor(convoy::Event& event) { return event.random().uniform(); })");
  folder.write("draw.cpp", R"(#include <convoy/producer.hpp>
      double drawFor(convoy::Event& event);
      CONVOY_TABLE(Draws, (double, r));
      struct Draw : convoy::Producer {
        Output<Draws> out{this, "draws", ""};
        void produce(convoy::Event& event) const { event.create(out, 1).r[0] = drawFor(event); }
      };
      CONVOY_MODULE(Draw, "");)");
  folder.write("in", toyHepMC({{0}, {1}, {0}, {1}}));
  EXPECT_EQ(folder.must(R"(
      c++ -std=c++20 -shared -fPIC -I${PATH%%:*}/../include helper.cpp -o libhelper.so
      convoy run h.toml in && tail -n +2 out.csv | cut -d, -f2 | sort -u | wc -l)"),
            "4\n");
}

}  // namespace convoy::test::csv_events
