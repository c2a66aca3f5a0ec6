#pragma once

#include <vector>

#include "config/inputs.hpp"

namespace convoy::detail {

class Pipeline;

/// The versions that a job's inputs had when its pieces were planned. Pieces of two versions must
/// never be joined, since they could lack events or have them twice.
class PlannedInputs {
 public:
  /// It leaves out the config's own files, whose keys the manifest has.
  explicit PlannedInputs(Pipeline& pipeline);

  /// Looks at every input.
  void noteVersions() { versions_ = presentVersions(); }
  /// A line for each input, as the manifest has it.
  std::string format() const;
  /// For the ranks that have not planned the pieces.
  std::string shareVersions() const;
  void takeVersions(const std::string& shared);
  /// The same for a process that will check only that part.
  std::string versionOfPart(int part) const;
  void takeVersionOfPart(int part, const std::string& version);
  /// "part 3 of the input", with its file if the parts are files.
  std::string describePart(int part) const;

  // These throw an `Error` that names an input which has been replaced or deleted since.

  /// Looks at the one file from which Convoy's sources make that part.
  void checkPart(int part) const;
  void checkAll() const;

 private:
  std::vector<std::string> presentVersions() const;
  void check(std::size_t input, const std::string& present) const;

  std::vector<InputPlace> inputs_;
  std::vector<std::size_t> ofSource_;  ///< Places among those.
  std::vector<std::string> versions_;
  bool partsAreFiles_ = false;
};

}  // namespace convoy::detail
