#pragma once

#include <fmt/format.h>
#include <sstream>

#include "report/wording.hpp"
#include "support/folder.hpp"

namespace convoy::test {

/// Runs a shell command while the folder is served over HTTP, at `$URL`. `options` are those of
/// serve.py.
inline Outcome serving(const Folder& folder, const std::string& options,
                       const std::string& command) {
  return folder.run(fmt::format("$PYTHON {} {} bash -ec {}",
                                detail::shellWord((testFolder() / "support/serve.py").string()),
                                options, detail::shellWord(command)));
}

struct Served {
  explicit Served(const Folder& folder) {
    std::istringstream(folder.read("served.txt")) >> requests >> bytes;
  }

  std::int64_t requests = 0, bytes = 0;
};

}  // namespace convoy::test
