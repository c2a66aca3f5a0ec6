#include "io/tables/weight_choice.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

#include "io/tables/conversion.hpp"
#include "io/tables/stored_config.hpp"

namespace convoy::io {

namespace {

/// The 2 of "weights[2]".
std::optional<int> elementIn(const std::string& name) {
  const std::size_t open = name.rfind('[');
  if (open == std::string::npos || !name.ends_with(']')) return std::nullopt;
  int element = 0;
  const auto [end, error] = std::from_chars(&name[open + 1], &name.back(), element);
  return error == std::errc() && end == &name.back() && element >= 0 ? std::optional(element)
                                                                     : std::nullopt;
}

bool hasScalar(const File& file, const Catalog& catalog, const char* name) {
  const Branch* own = file.findBranch(name);
  return isReadableScalar(
      own == nullptr && catalog.missing().covers(name) ? catalog.index().find(name) : own);
}

/// Empty unless the file has numbers of that name.
std::string whyNotTaken(const File& file, const char* name) {
  const Branch* own = file.findBranch(name);
  if (own == nullptr || own->shape == Branch::Shape::Other) return "";
  return fmt::format(
      "branch '{}' of {} is {}, and so is not taken for the event's weight. Set weight_column to "
      "the branch that is{}, or to \"\" for none",
      name, file.name, own->describeType(),
      own->isReadable() ? fmt::format(", such as \"{}[0]\"", name) : "");
}

}  // namespace

WeightChoice::WeightChoice(const File& file, const FileRecord& record, const Catalog& catalog,
                           const std::optional<std::string>& key) {
  const bool storesOnes = file.metadata.storesOnes(file.events);
  // Releases before 0.4 passed over the generator's weight unless they were told of it.
  const bool lacksWeights = file.metadata.coverage.empty() && storesOnes &&
                            hasScalar(file, catalog, generatorWeight) &&
                            !StoredConfig(file.metadata.config).weightColumn();
  // A skim has the weights under another name, so the config of its original has to serve it too.
  isStored =
      file.metadata.isConvoys && hasScalar(file, catalog, weightBranch) &&
      (key ? *key == weightBranch || (!key->empty() && digestOf(*key) == record.coverage.weights)
           : !lacksWeights);
  if (isStored) {
    branch = weightBranch;
  } else if (key) {
    if (catalog.index().find(*key) == nullptr) element = elementIn(*key);
    branch = element ? key->substr(0, key->rfind('[')) : *key;
  } else {
    chooseByUsualName(file, catalog);
  }
  digest = isStored ? record.coverage.weights : digestOf(name());
  areAllOne = isStored ? storesOnes : branch.empty();
}

void WeightChoice::chooseByUsualName(const File& file, const Catalog& catalog) {
  for (const char* usual : {generatorWeight, weightBranch}) {
    if (hasScalar(file, catalog, usual)) {
      branch = usual;
      return;
    }
    if (refusal = whyNotTaken(file, usual); !refusal.empty()) return;
  }
}

std::string WeightChoice::name() const {
  return element ? fmt::format("{}[{}]", branch, *element) : branch;
}

SampleTotals addStoredWeights(const File& file) {
  constexpr std::int64_t mostAtOnce = 1 << 16;
  const BranchIndex index(file.branches);
  const Branch& branch = index.readable(weightBranch);
  const auto reader = file.read({&branch}, nullptr);
  WeightSums sums;
  std::vector<double> weights;
  for (std::int64_t first = 0; first < file.events; first += mostAtOnce) {
    const std::int64_t end = std::min(first + mostAtOnce, file.events);
    weights.resize(end - first);
    BranchInStretch{file, branch, *reader->take(first, end, end), 0}.readScalarsAs(
        ColumnType::Double, first, end - first, weights.data());
    for (const double weight : weights) sums.add(weight);
  }
  return sums.rounded();
}

}  // namespace convoy::io
