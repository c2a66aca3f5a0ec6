#pragma once

#include <functional>
#include <set>
#include <string>
#include <sys/types.h>
#include <vector>

#include "support/places.hpp"

namespace convoy::test {

struct Outcome {
  int status;  ///< 128 + N for a process that signal N killed.
  std::string out, err;
};

/// A temporary folder in which to do what a user would. Commands are those of a shell, which has
/// `convoy` on its path, `$CONFIG` for the shipped configs, `$MODULES` for the test modules and
/// `$PYTHON` for a Python that has h5py.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;
  /// Throws if there is no such file.
  std::string read(const std::string& name) const;
  /// A histogram's CSV text or SVG file without its record of what it covers.
  std::string readBins(const std::string& name) const;
  /// Hidden ones included.
  std::set<std::string> names(const std::string& inside = "") const;

  Outcome run(const std::string& command) const { return wait(start(command)); }
  /// Throws unless the command succeeds. Returns its standard output.
  std::string must(const std::string& command) const;
  /// Returns a process that leads its own group. One runs at a time.
  pid_t start(const std::string& command) const;
  Outcome wait(pid_t process) const;

 private:
  fs::path root_, path_;
};

/// The start of a command, which the number of ranks follows. Open MPI leaks, from libraries that
/// it has unloaded by the time LeakSanitizer looks.
inline constexpr const char* mpirun =
    "LSAN_OPTIONS=detect_leaks=0 timeout 120 mpirun --allow-run-as-root --oversubscribe --bind-to "
    "none -n ";

std::string contentsOf(const fs::path& path);
/// The cells of each line below the header, for CSV files without quotes.
std::vector<std::vector<double>> numbersIn(const std::string& csv);
/// Polls for up to a minute.
bool eventually(const std::function<bool()>& holds);

}  // namespace convoy::test
