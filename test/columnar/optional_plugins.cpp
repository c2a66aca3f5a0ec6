// The ROOT and Parquet plugins may be absent, and are loaded only on demand.
#include <fmt/format.h>

#include "columnar/workspace.hpp"

namespace convoy::test::columnar_optional_plugins {

TEST(OptionalPlugins, ThatAreMissingAreNamedWithTheirCure) {
  const Folder folder;
  folder.must(
      fmt::format("mkdir bin lib; cp '{0}/bin/convoy' bin; cp -r '{0}'/lib/{{convoy,libconvoy.so}} "
                  "lib; rm -r lib/convoy/optional; printf root1234 >a.root",
                  detail::installationRoot().string()));
  for (const std::string command :
       {"run $CONFIG/jets.toml --set source.type=RootSource", "inspect a.root",
        "merge b.root a.root", "run $CONFIG/jets.toml --set modules.spectrum.file=h.root"}) {
    const Outcome outcome =
        folder.run("LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH bin/convoy " + command);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("has no ROOT plugin; 'scripts/add-plugin root'")) << command;
  }
}

TEST(OptionalPlugins, AreLoadedOnlyIfUsedAndLeaveSignalsAlone) {
  const Workspace folder;
  folder.inPython("python $SCRIPTS/make_files.py ttree none; mkfifo pipe");
  // The job waits at its output, and so can be looked at once it has opened its input.
  const auto look = [&](const std::string& source, const std::string& file) {
    folder.write("job.toml",
                 "source.type = '" + source +
                     "'\nmodules.w = {type = 'CsvWriter', table = 'source', file = 'pipe'}");
    return folder.must("convoy run job.toml --device cpu " + file + R"( & job=$!
        until grep -qs wait_for_partner /proc/$job/wchan || ((++tries > 300)); do sleep 0.1; done
        grep -c 'libCore\|libarrow' /proc/$job/maps || true; grep SigCgt /proc/$job/status; cat pipe >/dev/null; wait $job)");
  };
  const std::string without = look("Hdf5Source", "$CONFIG/data/ttbar_3.h5"),
                    with = look("RootSource", "none.root");
  EXPECT_THAT(without, testing::StartsWith("0\n"));
  EXPECT_THAT(with, Not(testing::StartsWith("0\n")));
  EXPECT_EQ(with.substr(with.find("SigCgt")), without.substr(without.find("SigCgt")));
}

}  // namespace convoy::test::columnar_optional_plugins
