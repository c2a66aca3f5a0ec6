#include "io/tables/weight_choice.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

#include "io/tables/conversion.hpp"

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

}  // namespace

WeightChoice::WeightChoice(const File& file, const FileRecord& record, const Catalog& catalog,
                           const std::optional<std::string>& key) {
  const auto hasScalar = [&](const char* name) {
    const auto own = std::ranges::find(file.branches, name, &Branch::name);
    const Branch* found = own != file.branches.end()       ? &*own
                          : catalog.missing().covers(name) ? catalog.index().find(name)
                                                           : nullptr;
    return found != nullptr && found->isScalar() && found->isReadable();
  };
  const auto size = static_cast<double>(file.events);
  const bool storesOnes = file.metadata.kept.sumW == size && file.metadata.kept.sumW2 == size;
  // Releases before 0.4 passed over the generator's weight unless they were told of it.
  const bool lacksWeights =
      record.coverage.weights == 0 && storesOnes && hasScalar(generatorWeight);
  // A skim has the weights under another name, so the config of its original has to serve it too.
  isStored =
      file.metadata.isConvoys && hasScalar(weightBranch) &&
      (key ? *key == weightBranch || (!key->empty() && digestOf(*key) == record.coverage.weights)
           : !lacksWeights);
  if (isStored) {
    branch = weightBranch;
  } else if (key) {
    if (catalog.index().find(*key) == nullptr) element = elementIn(*key);
    branch = element ? key->substr(0, key->rfind('[')) : *key;
  } else if (hasScalar(generatorWeight) || hasScalar(weightBranch)) {
    branch = hasScalar(generatorWeight) ? generatorWeight : weightBranch;
  }
  digest = isStored ? record.coverage.weights : digestOf(name());
  areAllOne = isStored ? storesOnes : branch.empty();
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
