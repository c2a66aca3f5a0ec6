// Configs in which a filtered table, or a number that the input lacks, would take events away.
#include "support/samples.hpp"

namespace convoy::test::lost_events {

/// Event i of 10 has one particle, whose px is i. `high` passes the last four.
struct Filtered : BinningFolder {
  explicit Filtered(const std::string& modules, const std::string& keys = "")
      : BinningFolder(keys, R"(
            high = {type = "Cut", where = "sum(source.px) > 5"}
            odd = {type = "Cut", where = "event.number % 2 == 1"}
            veto = {type = "Cut", when = "high", where = "sum(source.px) > 8"}
            extra = {type = "Define", when = "high", columns = {x = "1.5"}}
            soft = {type = "Select", when = "high", table = "source", where = "px < 8"}
            either = {type = "Define", when = "high || odd", columns = {x = "2.5"}}
            )" + modules) {
    std::vector<ToyEvent> events(10);
    for (int number = 0; number < 10; ++number) events[number] = {number, "1", {1.0 * number}};
    write("in", toyHepMC(events));
  }

  std::string check() const { return refusal("convoy check h.toml in"); }
};

TEST(LostEvents, WhatTheConfigLeavesOpenIsRefusedWithTheWhenThatMendsIt) {
  for (const auto& [keys, when] : std::vector<std::pair<std::string, std::string>>{
           {"type = 'Hdf5Writer', tables = ['source', 'extra'], file = 'o.h5'", "high"},
           {"type = 'Hdf5Writer', tables = ['source', 'either'], file = 'o.h5'", "high || odd"},
           {"type = 'Cut', where = 'extra.x > 1 || sum(source.px) < 2'", "high"},
           {"type = 'Cut', where = '!(extra.x > 1 && sum(source.px) < 2)'", "high"},
           {"type = 'Cut', where = 'event.number > 7 ? extra.x > 1 : true'", "high"},
           {"type = 'Select', table = 'source', where = 'px < 2 || extra.x > 1'", "high"},
           {"type = 'Select', table = 'source', where = 'all(soft.px != px)'", "high"},
           {"type = 'Select', table = 'source', where = 'min(abs(soft.px - px)) > 1'", "high"},
           {"type = 'Select', table = 'source', where = 'count(soft.px == px) == 0'", "high"},
           {"type = 'Select', table = 'source', where = '1 > count(soft)'", "high"},
           {"type = 'Select', table = 'source', where = 'sum(soft.px) / px < 1'", "high"},
           {"type = 'Select', table = 'source', where = '!(max(soft.px) > px)'", "high"},
           {"type = 'Select', table = 'source', where = 'any(soft.px == px) == false'", "high"},
           {"type = 'Select', table = 'source', where = 'count(soft) > 0 ? soft.px[0] != px : "
            "true'",
            "high"},
           {"type = 'Select', table = 'source', where = 'max(soft.px) >= max(soft.px - px)'",
            "high"},
           {"type = 'Select', table = 'source', sort_by = 'min(abs(soft.px - px))'", "high"},
           {"type = 'Cut', where = 'count(source) + count(soft) > 0'", "high"},
           {"type = 'Define', table = 'source', columns = {y = 'extra.x'}", "high"},
           {"type = 'Define', columns = {a = 'sum(source.px)', b = 'extra.x'}", "high"},
           {"type = 'Histogram', table = 'source', column = 'px', edges = [0, 1], file = 'o.csv', "
            "variations = {up = 'event.weight * extra.x'}",
            "high"}}) {
    EXPECT_THAT(Filtered("m = {" + keys + "}").check(), HasSubstr("set when = \"" + when + '"'))
        << keys;
    EXPECT_EQ(Filtered(fmt::format("m = {{when = '{}', {}}}", when, keys)).check(), "not refused")
        << keys;
  }
}

TEST(LostEvents, AWhenThatImpliesTheFilterWillDo) {
  const auto checkWith = [](const std::string& when, const std::string& table) {
    return Filtered("", fmt::format("when = '{}', weight = '{}.x'", when, table)).check();
  };
  for (const std::string when : {"veto", "odd && high", "veto || high && odd"})
    EXPECT_EQ(checkWith(when, "extra"), "not refused") << when;
  for (const std::string when : {"odd", "veto", "(high || odd) && !odd"})
    EXPECT_EQ(checkWith(when, "either"), "not refused") << when;
  EXPECT_THAT(checkWith("odd || veto", "extra"), HasSubstr("set when = \"high && (odd || veto)\""));
}

TEST(LostEvents, WhatCanLoseNothingIsLeftAlone) {
  for (const std::string keys :
       {"type = 'Hdf5Writer', tables = ['extra'], file = 'o.h5'",
        "type = 'Cut', where = 'extra.x > 1 && (sum(source.px) < 2 || true)'",
        "type = 'Cut', where = 'count(soft) + sum(soft.px) > 0 && all(soft.px > 1)'",
        "type = 'Select', table = 'source', where = 'any(soft.px == px)'",
        "type = 'Select', table = 'source', where = 'min(abs(soft.px - px)) < 1'",
        "type = 'Select', table = 'source', where = '2 <= count(soft) && sum(soft.px) < px'",
        "type = 'Select', table = 'source', where = '!(count(soft.px == px) == 0)'",
        "type = 'Select', table = 'source', where = 'px == max(px)'",
        "type = 'Select', table = 'soft', where = 'min(abs(source.px - px)) > 1 && count(soft) < "
        "2'",
        "type = 'Cut', where = 'extra.x > 1 || extra.x < 0'",
        "type = 'Define', columns = {a = 'extra.x / sum(source.px)', n = 'event.number'}"})
    EXPECT_EQ(Filtered("m = {" + keys + "}").check(), "not refused") << keys;
}

CONVOY_TEST(LostEvents, AWriterGetsEveryEventOfItsOwnWhenWithNoRowsForWhatWasNotMade) {
  const Filtered folder(
      "m = {type = 'Hdf5Writer', when = 'odd', tables = ['source', 'extra'], file = 'o.h5'}");
  folder.write("dump.toml", R"(
      source = {type = "Hdf5Source", files = ["o.h5"]}
      modules.n = {type = "Define", columns = {px = 'sum(source.particles.px)', x = 'sum(source.extra.x)'}}
      modules.csv = {type = "CsvWriter", table = "n", file = "-"})");
  for (const std::string flags : {"", " --batch 1", " --resume --piece-events 3"}) {
    folder.must(fmt::format("convoy run h.toml in --device {}{}", device, flags));
    EXPECT_EQ(folder.must("convoy run dump.toml --device cpu"),
              "event,px,x\n1,1,0\n3,3,0\n5,5,0\n7,7,1.5\n9,9,1.5\n");
  }
}

TEST(LostEvents, ANegatedFilterHasToSayWhatHoldsWhereItDidNotRun) {
  for (const std::string when : {"!veto", "!(veto || odd)", "odd && !veto"})
    EXPECT_THAT(Filtered("", "when = '" + when + "'").check(),
                HasSubstr("Set when = \"high && " + when))
        << when;
  for (const auto& [when, events] :
       {std::pair("high && !veto", 3), {"!(high && veto)", 9}, {"!!veto", 1}}) {
    const Filtered folder("", fmt::format("when = '{}'", when));
    folder.must("convoy run h.toml in");
    EXPECT_EQ(folder.sumW(), events) << when;
  }
}

TEST(LostEvents, ARunOrBlockThatTheInputLacksIsNotTakenAsZeroEvenInASkim) {
  const Filtered folder("m = {type = 'Hdf5Writer', tables = ['source'], file = 'o.h5'}");
  folder.must("convoy run h.toml in; mv o.h5 skim.h5");
  for (const std::string input : {"in", "skim.h5 --set source.type=Hdf5Source"}) {
    const std::string command = "convoy check h.toml " + input + " --set 'modules.odd.where=";
    EXPECT_THAT(folder.refusal(command + "event.run > 5'"), HasSubstr("the input has no run"));
    EXPECT_THAT(folder.refusal(command + "event.luminosityBlock > 5'"),
                HasSubstr("no luminosity block"));
  }
}

TEST(LostEvents, NeutrinosAreNotKeptForLackOfTheirCodes) {
  const Folder folder;
  folder.write("in.csv", "px,py,pz,energy\n1,2,3,4\n");
  folder.write("job.toml", R"(
      source = {type = "CsvSource", files = ["in.csv"], table = "Particles", event_per = "row"}
      modules.visible = {type = "SelectParticles", particles = "source"}
      modules.csv = {type = "CsvWriter", table = "visible", file = "-"})");
  EXPECT_THAT(folder.run("convoy run job.toml").err, HasSubstr("set drop_neutrinos = false"));
  EXPECT_THAT(folder.must("convoy run job.toml --set modules.visible.drop_neutrinos=false"),
              HasSubstr("\n0,1,2,3,4,0\n"));
}

}  // namespace convoy::test::lost_events
