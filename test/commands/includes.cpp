/// Configs that include others.
#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {

namespace {

struct IncludedFiles : Folder {
  IncludedFiles() {
    must("mkdir parts");
    write("parts/in.csv", "word\n1\n2\n3\n");
    write("parts/common.toml", R"(
        job.device = "cpu"
        source = {type = "CsvSource", files = ["in.csv"], table = "Words", event_per = "row"}
        [modules]
        sums = {type = "Define", table = "source", columns = {twice = "2 * word", more = "twice + 1"}}
        out = {type = "CsvWriter", table = "sums", file = "out.csv"})");
    write("parts/path.toml", R"(
        include = "common.toml"
        [modules]
        "${name}" = {type = "Cut", where = "sum(sums.word) > ${least}"}
        "${name}_out" = {type = "Hdf5Writer", when = "${name}", tables = "${tables}", file = "${name}.h5"}
        "${name}_csv" = {type = "CsvWriter", when = "${name}", table = "source", file = "${name}.csv"}
        shared = {type = "Cut", where = "count(source) > 0"})");
  }

  std::string refusalOf(const std::string& config) const {
    write("job.toml", config);
    const Outcome outcome = run("convoy check job.toml");
    EXPECT_EQ(outcome.status, 2) << config;
    return outcome.err;
  }
};

}  // namespace

TEST(Includes, AreOverriddenKeyByKeyAndFindTheirOwnFiles) {
  const IncludedFiles folder;
  folder.write("job.toml", R"(include = ["parts/common.toml"]
                              modules.sums.columns = {a_last = "more * more", twice = "20 * word"})");
  folder.must("convoy run job.toml");
  EXPECT_EQ(folder.read("out.csv"),
            "event,word,twice,more,a_last\n0,1,20,21,441\n1,2,40,41,1681\n2,3,60,61,3721\n");

  folder.write("job.toml", R"(include = ["parts/common.toml"]
                              modules.sums = {type = "Select", table = "source", where = "word == 2"})");
  folder.must("convoy run job.toml --set modules.out.file=other.csv");
  EXPECT_EQ(folder.read("other.csv"), "event,word\n1,2\n");
}

TEST(Includes, AGroupOfModulesIsUsedTwice) {
  const IncludedFiles folder;
  folder.write("job.toml", R"(
      include = [{file = "parts/path.toml", with = {name = "loose", least = 1, tables = ["sums"]}},
                 {file = "parts/path.toml", with = {name = "tight", least = 2.5, tables = "source"}}])");
  folder.must("convoy run job.toml --resume");
  EXPECT_EQ(folder.read("loose.csv"), "event,word\n1,2\n2,3\n");
  EXPECT_EQ(folder.read("tight.csv"), "event,word\n2,3\n");
}

TEST(Includes, ListsOfPluginsAreJoined) {
  const IncludedFiles folder;
  folder.write("parts/plugins.toml", "plugins = 'modules.so'");
  folder.must("ln -s $MODULES parts/modules.so");
  folder.write("job.toml", R"(include = ["parts/common.toml", "parts/plugins.toml"]
                              plugins = []
                              modules.odd = {type = "SizeNotMultiple", words = "source"})");
  EXPECT_EQ(folder.run("convoy check job.toml").status, 0);
}

TEST(Includes, MistakesNameTheFileThatHasThem) {
  const IncludedFiles folder;
  folder.write("parts/bad.toml",
               "include = 'common.toml'\n[modules.cut]\ntype = 'Cut'\nwere = '1'");
  EXPECT_THAT(folder.refusalOf("include = ['parts/bad.toml']\nmodules.out.table = 'sum'"),
              AllOf(HasSubstr("job.toml:2: out.table: no module is labelled 'sum'"),
                    HasSubstr("parts/bad.toml:4: cut: unknown key 'were'")));
  folder.write("parts/bad.toml", "\n[[");
  EXPECT_THAT(folder.refusalOf("include = ['parts/bad.toml']"),
              HasSubstr("parts/bad.toml:2:3: not valid TOML"));
  EXPECT_THAT(folder.refusalOf("\ninclude = ['none.toml']"),
              HasSubstr("job.toml:2: include: none.toml does not exist"));
  EXPECT_THAT(folder.refusalOf("include = [3]"), HasSubstr("each entry is the name of a file"));
  EXPECT_THAT(folder.refusalOf("[job]\ninclude = ['parts/common.toml']"),
              HasSubstr("above the first table"));
  EXPECT_THAT(
      folder.refusalOf("include = 'parts/common.toml'\nmodules.out.file = 'parts/common.toml'"),
      HasSubstr("is an input of this job"));
  EXPECT_THAT(
      folder.refusalOf(
          "include = [{file = 'parts/path.toml', with = {name = 'a', lest = 1, tables = 'sums'}}]"),
      AllOf(HasSubstr("parts/path.toml:4: ${least} has no value"),
            HasSubstr("job.toml:1: include: parts/path.toml has no placeholder ${lest}")));
  folder.write("parts/fixed.toml", "modules.cut = {type = 'Cut', where = '${a}'}");
  EXPECT_THAT(
      folder.refusalOf("include = [{file = 'parts/fixed.toml', with.a = '1'}, {file = "
                       "'parts/fixed.toml', with.a = '0'}]"),
      HasSubstr("parts/fixed.toml:1: two uses of this file make different modules labelled 'cut'"));
}

TEST(Includes, CyclesAndExplosionsAreRefused) {
  const IncludedFiles folder;
  folder.write("parts/back.toml", "include = '../job.toml'");
  EXPECT_THAT(folder.refusalOf("include = 'parts/back.toml'"),
              HasSubstr("parts/back.toml:1: include: the files form a cycle: job.toml includes "
                        "parts/back.toml includes parts/../job.toml"));
  for (int level = 0; level < 30; ++level) {
    const std::string next = "{file = '" + std::to_string(level + 1) + ".toml', with.a = ";
    folder.write(std::to_string(level) + ".toml",
                 fmt::format("include = [{0}'${{a}}'}}, {0}'${{a}}'}}]", next));
    folder.write("parts/" + std::to_string(level) + ".toml",
                 "include = [" + next + "'${a}${a}${a}'}]");
  }
  folder.write("30.toml", "job.seed = '${a}'");
  EXPECT_THAT(folder.refusalOf("include = {file = '0.toml', with.a = 1}"),
              HasSubstr("may have 1000 includes"));
  EXPECT_THAT(folder.refusalOf("include = {file = 'parts/0.toml', with.a = 'a'}"),
              HasSubstr("more than 4 MiB"));
}

}  // namespace convoy::test
