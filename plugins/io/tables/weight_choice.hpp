#pragma once

#include <convoy/services/coverage.hpp>

#include "io/tables/catalog.hpp"
#include "io/tables/file_record.hpp"

namespace convoy::io {

/// NanoAOD's name for the weight, whose totals its tree `Runs` has.
inline constexpr const char* generatorWeight = "genWeight";

/// Where the events of one file have their weights.
struct WeightChoice {
  /// `key` is `weight_column`.
  WeightChoice(const File& file, const FileRecord& record, const Catalog& catalog,
               const std::optional<std::string>& key);

  /// As a user would type it.
  std::string name() const;

  std::string branch;          ///< Empty if all weights are 1.
  std::optional<int> element;  ///< Of a list.
  std::uint64_t digest = 0;    ///< As `Coverage::weights`.
  bool isStored = false;       ///< They are those that Convoy has written the file with.
  bool areAllOne = false;      ///< As far as the file says.
  /// Why no job may read the file, if it has weights that cannot be taken. It may still be
  /// inspected.
  std::string refusal;

 private:
  void chooseByUsualName(const File& file, const Catalog& catalog);
};

/// Reads all weights of a file that Convoy has written.
SampleTotals addStoredWeights(const File& file);

}  // namespace convoy::io
