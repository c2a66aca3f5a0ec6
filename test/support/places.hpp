/// Where the tests find their files. All but the public data lie in the build tree, which can
/// therefore be copied to a machine with a GPU.
#pragma once

#include <cstdlib>
#include <filesystem>

#include "loading/installation.hpp"

namespace convoy::test {

namespace fs = std::filesystem;

inline fs::path configFolder() { return detail::installationRoot() / "share/convoy/config"; }
inline fs::path testFolder() { return detail::installationRoot() / "share/convoy/test"; }
inline fs::path testModules() { return detail::installationRoot() / "lib/test_modules.so"; }
inline fs::path ttbarSample() { return configFolder() / "data/ttbar_100.hepmc3.gz"; }
inline bool builtWithCuda() {
  return fs::exists(detail::installationRoot() / "lib/convoy/cuda.so");
}

/// Other people's files, which are not in this repository. Empty if they are not at hand.
inline fs::path publicData() {
  const char* folder = std::getenv("CONVOY_TEST_DATA");
  return folder != nullptr && *folder != '\0' ? fs::absolute(folder) : fs::path();
}

}  // namespace convoy::test

#define SKIP_WITHOUT_PUBLIC_DATA() \
  if (::convoy::test::publicData().empty()) GTEST_SKIP() << "CONVOY_TEST_DATA is not set"
