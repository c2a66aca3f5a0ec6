/// Convoy as another project's dependency.
#include "support/jobs.hpp"

namespace convoy::test {

TEST(Package, ANewProducerBuildsAndRunsAgainstAMovedInstallation) {
  const Folder folder;
  folder.must("cpack --config '" + (detail::installationRoot() / "CPackConfig.cmake").string() +
              "'" +
              R"( -B .
      tar xf convoy-*.tar.gz && rm convoy-*.tar.gz && mv convoy-* moved
      PATH=$PWD/moved/bin:$PATH
      convoy new TrackFit
      cd TrackFit
      convoy run track_fit.toml --output-dir from_source
      c++ -fsyntax-only @compile_flags.txt track_fit.cu
      cmake -B build && cmake --build build && ctest --test-dir build --no-tests=error
      sed -i 's|"track_fit.cu"|"build/track_fit_plugin.so"|' track_fit.toml
      convoy run track_fit.toml)");

  EXPECT_EQ(folder.read("TrackFit/track_fit_output.csv"),
            "event,channel,energy\n1,7,3\n1,8,8\n2,3,0.5\n");
  EXPECT_EQ(folder.read("TrackFit/from_source/track_fit_output.csv"),
            folder.read("TrackFit/track_fit_output.csv"));
  EXPECT_LE(std::ranges::count(folder.read("TrackFit/track_fit.cu"), '\n'), 25);
  EXPECT_THAT(folder.must("ldd moved/bin/convoy; moved/bin/convoy describe ClusterJets"),
              Not(HasSubstr(detail::installationRoot().string() + "/")));
  EXPECT_EQ(folder.run("convoy new TrackFit").status, 2);
}

TEST(Package, FetchContentBuildsAPluginAndTheProgramWithoutNvcc) {
  const Folder folder;
  folder.must("convoy new Mine");
  folder.write("Mine/CMakeLists.txt", R"(
      cmake_minimum_required(VERSION 3.25)
      project(Mine LANGUAGES CXX)
      include(FetchContent)
      FetchContent_Declare(Convoy GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/../upstream GIT_TAG main)
      FetchContent_MakeAvailable(Convoy)
      convoy_add_plugin(mine mine.cu)
      add_custom_target(job COMMAND Convoy::cli run ${CMAKE_SOURCE_DIR}/mine.toml --plugins $<TARGET_FILE:mine> DEPENDS mine))");
  folder.must(R"(
      mkdir upstream; cp -r $CONFIG/../{CMakeLists.txt,app,cmake,framework,plugins,producers} upstream
      cd upstream; git init -qb main; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm Test
      cd ../Mine; sed -i /^plugins/d mine.toml
      cmake -B build -G Ninja -DCONVOY_CUDA=OFF && cmake --build build --parallel 2 --target job)");
  EXPECT_EQ(folder.read("Mine/build/mine_output.csv"),
            "event,channel,energy\n1,7,3\n1,8,8\n2,3,0.5\n");
}

TEST(Package, ASourcePluginCompilesAndLoadsWithAnEmptyEnvironment) {
  const Folder folder;
  folder.must("convoy new Fit; cd Fit; env -i $(command -v convoy) run fit.toml --device cpu");
  if (!builtWithCuda()) return;
  EXPECT_EQ(
      folder.must("for library in Fit/.cache/convoy/*/*.so " +
                  (detail::installationRoot() / "lib/convoy/cuda.so").string() +
                  "; do for place in $(objdump -p $library | awk '/PATH/ {print $2}' | tr : ' '); "
                  "do [ ! -e $place/libcudart.so ] || { echo; break; }; done; done | wc -l"),
      "2\n");
}

}  // namespace convoy::test
