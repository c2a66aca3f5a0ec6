#include <fmt/format.h>

#include <convoy/particles.hpp>

#include "modules/tables.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

TestJob csvJob(const std::string& file, const std::string& keys = "event_column = 'event'") {
  return makeJob("cpu", "[source]\ntype = 'CsvSource'\ntable = 'Particles'\nfiles = ['" + file +
                            "']\n" + keys);
}

std::vector<std::vector<Mixed::Row>> awkwardRows() {
  Random random(3);
  std::vector<std::vector<Mixed::Row>> events(20);
  events[0] = {{true, -128, 65535, INT32_MIN, UINT64_MAX, 1e-45F, 5e-324},
               {false, 127, 0, 0, 0, 3.4028235e38F, -1.7976931348623157e308}};
  for (std::size_t i = 0; i < 400; ++i) {
    const double value = random.normal() * std::pow(10, 60 * random.uniform() - 30);
    events[i % events.size()].push_back(
        {i % 2 == 0, 1, 2, 3, random(), static_cast<float>(value), value});
  }
  return events;
}

}  // namespace

TEST(CsvSource, FilesAsPeopleSaveThemGiveTheSameEvents) {
  const Folder folder;
  for (const std::string text :
       {"event,px,py,pz,energy\n4,1.5,2,3,4\n4,5,6,7,8\n9,-1,0,1e3,2\n",
        "\xEF\xBB\xBF"
        "event,px,py,pz,energy\r\n4,1.5,2,3,4\r\n4,5,6,7,8\r\n9,-1,0,1e3,2",
        "event,px,py,pz,energy\r4,1.5,2,3,4\r4,5,6,7,8\r9,-1,0,1e3,2\r",
        "event\tpx\tpy\tpz\tenergy\n4\t1.5\t2\t3\t4\n4\t5\t6\t7\t8\n9\t-1\t0\t1e3\t2\n",
        "\tevent\tpx\tpy\tpz\tenergy\tnote\n0\t4\t1.5\t2\t3\t4\t\n1\t4\t5\t6\t7\t8\t\n2\t9\t-"
        "1\t0\t1e3\t2\t\n",
        "n;event;px;py;pz;energy\n#NV;4;1,5;2;3;4\n#WERT!;4;5;6;7;8\n#NOTE! a "
        "comment\n\"#3\";9;-1;0;1000;2\n",
        "# event,px,py,pz,energy\nevent,px,py,pz,energy\n4,1.5,2,3,4\n# "
        "event,py,px,pz,energy\n4,5,6,7,8\n9,-1,0,1e3,2\n",
        "sep=;\nEvent;PX;PY;PZ;Energy\n4;1,5;2;3;4\n4;5;6;7;8\n9;−1,0;0;1000,0;2\n;;;;\n",
        "\"event\", \"px\" ,py,pz,energy,note\n4, \"1.5\" ,2,3,4,\"a, "
        "\"\"b\"\"\nc\"\n4,5,6,7,8,\n9,-1,0,+1E3,2,#\n",
        "Run 12, particles\n\n# exported\nenergy,pz,py,px,event,\n\n4,3,2,1.5,4.0,\n# "
        "more\n8,7,6,5,4,\n2,1000,0,-1,9,\n\n",
        "# event px py pz energy\n4 1.5 2 3 4\n# note\n4 5 6 7 8\n# event energy px py pz\n9 2 -1 "
        "0 1e3\n",
        "# event px py pz energy\n 4  1.5 2 3 4\n 4  5 6 7 8\n 9 -1 0 1e3 2\n",
        "event,px,py,pz,energy\n4,1.5,2,3,4\n4,5,6,7,8\nevent,px,py,pz,energy\n9,-1,0,1e3,2\n"}) {
    folder.write("plain", text);
    for (const std::string pack : {"cat", "gzip", "zstd"}) {
      SCOPED_TRACE(fmt::format("{} of {}", pack, text));
      folder.must(pack + " <plain >in.csv");
      TestJob job = csvJob(folder / "in.csv");
      const auto& events = job.keep<Particles>("source.particles");
      ASSERT_EQ(errorOf(job), "no error");
      EXPECT_THAT(events.numbers, ElementsAre(4, 9));
      EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("has no column 'pdg_id'")));
      EXPECT_THAT(events, ElementsAre(ElementsAre(Particles::Row{1.5, 2, 3, 4, 0},
                                                  Particles::Row{5, 6, 7, 8, 0}),
                                      ElementsAre(Particles::Row{-1, 0, 1000, 2, 0})));
    }
  }
}

TEST(CsvSource, WhatIsWrongOrAmbiguousGetsFileLineColumnAndCause) {
  const Folder folder;
  const std::string header = "event,px,py,pz,energy,pdg_id\n1,1.5,2,3,4,5\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {header + "1,1,,3,4,5\n", "in.csv:3: column 3 (py): the cell is empty"},
      {header + "1,1,2,abc,4,5\n", "in.csv:3: column 4 (pz): 'abc' is not a number"},
      {header + "1,1,2,nan,4,5\n", "in.csv:3: column 4 (pz): 'nan' is not a finite number"},
      {header + "1,1,2,3,4,3000000000\n",
       "in.csv:3: column 6 (pdg_id): '3000000000' is out of the range of int32"},
      {header + "1,1,2,3,4,5.5\n", "in.csv:3: column 6 (pdg_id): '5.5' is not a whole number"},
      {header + "1,1,5,2,3,4,5\n",
       "in.csv:3: column 7: the row has 7 cells and the header 6; decimal commas"},
      {header + "#N/A,1,2,3,4,5\n", "in.csv:3: column 1 (event): '#N/A' is not a number"},
      {header + "#WERT!,1,2,3,4,5\n", "in.csv:3: column 1 (event): '#WERT!' is not a number"},
      {header + "1,1,2\n", "in.csv:3: column 4: the row has 3 cells"},
      {header + "1,\"1,5\",2,3,4,5\n",
       "in.csv:3: column 2 (px): '1,5' has a comma, but earlier cells have a decimal point"},
      {header + "1,\"1,2,3,4,5\n", "in.csv:3: a quote is opened and never closed"},
      {header + "2,1,2,3,4,5\n1,1,2,3,4,5\n",
       "in.csv:4: column 'event': event 1 has rows earlier in the file"},
      {"event\tpx\tpy\tpz\tenergy\n1\t1,234\t2\t3\t4\n",
       "in.csv:2: column 2 (px): '1,234' may have a decimal comma or a thousands separator"},
      {"event,px,py,pz,E\n1,1,2,3,4\n",
       "in.csv:1: the header 'event,px,py,pz,E' has no column 'energy'"},
      {"event,px,py,pz,energy,px\n", "in.csv:1: columns 2 and 6 are both named 'px'"},
      {std::string("\xFF\xFE"
                   "e\0v\0",
                   6),
       "in.csv:1: this is not UTF-8 text"},
      {"", "in.csv:1: the file is empty"},
      {header + std::string(17 << 20, '1'), "in.csv:3: the line is longer than 16 MiB"}};
  for (const auto& [text, message] : cases) {
    TestJob job = csvJob(folder.write("in.csv", text));
    EXPECT_THAT(errorOf(job), HasSubstr(message));
  }
}

TEST(CsvSource, AnOptionalColumnIsFoundInAnotherSpelling) {
  const Folder folder;
  for (const std::string name : {"Pdg Id", "PDG-ID"}) {
    TestJob job =
        csvJob(folder.write("in.csv", "event,px,py,pz,energy," + name + "\n1,1,2,3,4,22\n"));
    const auto& events = job.keep<Particles>("source");
    job.run();
    EXPECT_EQ(events.at(0).at(0).pdg_id, 22) << name;
  }
}

TEST(CsvSource, ACommentThatCouldBeARowIsRefused) {
  const Folder folder;
  TestJob job = csvJob(folder.write(
      "in.csv",
      "label,event,px,py,pz,energy,pdg_id\na,1,1,2,3,4,5\n#2,2,1,2,3,4,5\n#3,3,1,2,3,4,5\n"));
  EXPECT_THAT(errorOf(job), HasSubstr("in.csv:3: the line has the cells of a row"));
}

TEST(CsvSource, AnOptionalColumnThatALaterHeaderLacksGetsItsWarning) {
  const Folder folder;
  TestJob job = csvJob(folder.write(
      "in.csv", "event,px,py,pz,energy,pdg_id\n1,1,2,3,4,5\nevent,px,py,pz,energy\n2,1,2,3,4\n"));
  job.run();
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("has no column 'pdg_id'")));
}

TEST(CsvSource, AnEventCanBeARowOrAFile) {
  const Folder folder;
  folder.write("event10.csv", "px,py,pz,E\n1,1,1,7\n2,2,2,8\n");
  folder.write("event9.csv", "px,py,pz,E\n");
  TestJob job = csvJob(folder / "event*.csv", "event_per = 'file'\ncolumns = {energy = 'E'}");
  const auto& events = job.keep<Particles>("source");
  job.run();
  EXPECT_THAT(events.numbers, ElementsAre(9, 10));
  EXPECT_THAT(events, ElementsAre(ElementsAre(), ElementsAre(Particles::Row{1, 1, 1, 7, 0},
                                                             Particles::Row{2, 2, 2, 8, 0})));

  job.set("source.event_per=row");
  job.run();
  EXPECT_THAT(events.numbers, ElementsAre(0, 1));
  EXPECT_THAT(events[1], ElementsAre(Particles::Row{2, 2, 2, 8, 0}));
}

TEST(CsvWriter, NumbersOfEveryTypeReadBackExactly) {
  const Folder folder;
  TestJob writer = makeJob("cpu", "modules.csv = {type = 'CsvWriter', table = 'source', file = '" +
                                      folder / "out.csv" + "'}");
  writer.feed<Mixed>("rows", awkwardRows());
  writer.run();
  EXPECT_THAT(folder.read("out.csv"),
              testing::StartsWith("event,flag,tiny,small,count,id,narrow,wide\n0,1,-128,65535,"));

  TestJob reader = csvJob(folder / "out.csv");
  reader.set("source.table=Mixed");
  const auto& events = reader.keep<Mixed>("source");
  reader.run();
  EXPECT_TRUE(events == awkwardRows());
}

TEST(CsvWriter, StandardOutputIsAppendedToAndNeverReplaced) {
  const Folder folder;
  folder.must(R"(
      echo earlier >all
      for file in - /dev/stdout; do convoy run $CONFIG/dimuon.toml --max-events 0 --set modules.csv.file=$file; done >>all)");
  EXPECT_EQ(folder.read("all"), "earlier\nevent,mass\nevent,mass\n");
}

TEST(CsvConditions, AnAbsentOptionalColumnGetsAWarning) {
  const Folder folder;
  TestJob job = makeJob(
      "cpu",
      "source.type = 'PacedSource'\nmodules.c = {type = 'CsvConditions', table = 'Particles'}");
  job.set("modules.c.file=" +
          folder.write("c.csv", "first_run,last_run,px,py,pz,energy\n0,5,1,2,3,4\n"));
  job.keep<Particles>("c");
  job.run();
  EXPECT_THAT(job.warnings(), ElementsAre(HasSubstr("has no column 'pdg_id'")));
}

TEST(CsvConditions, RangesThatOverlapAreRefused) {
  const Folder folder;
  TestJob job = makeJob(
      "cpu", "source.type = 'PacedSource'\nmodules.c = {type = 'CsvConditions', table = 'Words'}");
  job.set("modules.c.file=" + folder.write("c.csv", "first_run,last_run,word\n0,5,1\n5,9,2\n"));
  job.keep<Words>("c");
  EXPECT_THAT(errorOf(job), HasSubstr("c.csv:3: runs 5 to 9 overlap runs 0 to 5"));
}

TEST(CsvSource, AKeyNamesTheColumnsOfAFileWithoutAHeader) {
  const Folder folder;
  const std::string keys =
      "event_column = 'event'\nheader = ['event', 'note', 'px', 'py', 'pz', 'Energy']";
  for (const std::string text :
       {"4,a,1.5,2,3,4\n9,,5,6,7,8\n", "# made today\n4;a;1,5;2;3;4\n9;b;5;6;7;8",
        "4 a 1.5 2 3 4\n9 b 5 6 7 8\n", "event,px,py,pz,energy\n4,1.5,2,3,4\n9,5,6,7,8\n"}) {
    TestJob job = csvJob(folder.write("in.csv", text), keys);
    const auto& events = job.keep<Particles>("source");
    ASSERT_EQ(errorOf(job), "no error") << text;
    EXPECT_THAT(events.numbers, ElementsAre(4, 9));
    EXPECT_THAT(events, ElementsAre(ElementsAre(Particles::Row{1.5, 2, 3, 4, 0}),
                                    ElementsAre(Particles::Row{5, 6, 7, 8, 0})));
  }
  TestJob tooFew = csvJob(folder.write("in.csv", "4,1.5,2,3,4\n"), keys),
          unnamed = csvJob(folder / "in.csv");
  EXPECT_THAT(errorOf(tooFew), HasSubstr("in.csv:1: the row '4,1.5,2,3,4' has not the 6 cells"));
  EXPECT_THAT(errorOf(unnamed), HasSubstr("in.csv:1: the file seems to have no header"));
}

}  // namespace convoy::test
