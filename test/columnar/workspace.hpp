#pragma once

#include <fmt/format.h>

#include "support/jobs.hpp"

namespace convoy::test {

/// A folder whose commands have `python`, with uproot, pyarrow and ROOT, and this suite's scripts
/// in `$SCRIPTS`.
struct Workspace : Folder {
  std::string inPython(const std::string& command) const {
    const std::string wheels = fs::canonical(testFolder()).parent_path() / "build-wheels";
    return must("SCRIPTS='" + (testFolder() / "columnar").string() + "' WHEELS='" + wheels + R"('
        python() { PYTHONPATH=$WHEELS/uproot:$WHEELS/parquet:$WHEELS/root $PYTHON -B "$@"; }
        )" + command);
  }
  /// Runs Python code, for which awkward, numpy, pyarrow and uproot are imported.
  std::string python(const std::string& code) const {
    write(
        "script.py",
        "import awkward as ak, numpy as np, pyarrow as pa, pyarrow.parquet as pq, uproot\n" + code);
    return inPython("python script.py");
  }
};

/// A job that plots one column.
struct Plotting : Workspace {
  Outcome plot(const std::string& files, const std::string& table, const std::string& column,
               const std::string& flags = "") const {
    write("plot.toml",
          fmt::format(R"(
        source.type = "{}"
        modules.h = {{type = "Histogram", table = "source.{}", column = "{}", min = 0, max = 9, bins = 1, file = "h.csv"}})",
                      files.find(".root") != std::string::npos ? "RootSource" : "ParquetSource",
                      table, column));
    return run("convoy run plot.toml " + files + " " + flags);
  }
  double entries() const { return numbersIn(readBins("h.csv"))[1].back(); }
};

/// The three ways to store events.
struct Container {
  std::string name, source, writer, ending;
};

inline std::vector<Container> containers() {
  return {{"ttree", "RootSource", "type = 'RootWriter'", ".root"},
          {"rntuple", "RootSource", "type = 'RootWriter', container = 'rntuple'", ".root"},
          {"parquet", "ParquetSource", "type = 'ParquetWriter'", ".parquet"}};
}

inline std::ostream& operator<<(std::ostream& out, const Container& container) {
  return out << container.name;
}

}  // namespace convoy::test
