// What a `TableSource` does before the first event.
#include <fmt/format.h>
#include <ranges>

#include "io/tables/file_order.hpp"
#include "io/tables/table_source.hpp"

namespace convoy::io {

namespace {

/// Calls `action`, and reports an `Error` of it as a mistake in `key`.
template <class Key, class Action>
void blaming(const Key& key, const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    key.reject(error.what());
  }
}

}  // namespace

void TableSource::configure() {
  opener_ = opener();
  blaming(files_, [this] { first_ = open(0); });
  makeCatalog();
  for (const MappedTable& table : catalog_->tables())
    outputs_.emplace_back(this, table.name, "A table of the file", table.schema);
  selectHeader(numberAt, eventBranch);
  selectHeader(runAt, runBranch);
  selectHeader(blockAt, blockBranch);
  Ledger ofFirst;
  blaming(files_, [&] { ofFirst.add(*first_, recordOf(*first_), *catalog_, weightColumn()); });
  noteIdentity(ofFirst.entries()[0].record.coverage);
  if (branchKeys_ == nullptr) {
    selectWeights(ofFirst.weights());
  } else {
    blaming(branchKeys_->weight, [&] { selectWeights(ofFirst.weights()); });
  }
  endFile_ = files_->size();
  inputFactsOf(*this).partsAreFiles = true;
}

void TableSource::makeCatalog() {
  blaming(missing_, [this] { catalog_.emplace(*first_, MissingValues(*missing_)); });
  if (!missing_->empty())
    blaming(files_, [this] {
      forEachFile([this](const File& file, const FileRecord& /*record*/) {
        catalog_->addBranchesOf(file);
      });
    });
  blaming(missing_, [this] { catalog_->makeTables(); });
  for (const auto& table : tables_.tables | std::views::reverse)
    blaming(tables_, [&] { catalog_->putTable(table.first, table.second); });
  if (branchKeys_ == nullptr) return;
  const BranchKeys& keys = *branchKeys_;
  if (*keys.table) {
    blaming(keys.table, [&] { catalog_->putTable(tableType(**keys.table), *keys.columns); });
  } else if (!keys.columns->empty()) {
    keys.columns.reject("needs 'table', the type that has these columns");
  }
}

void TableSource::selectHeader(Header header, const char* byDefault) {
  const Branch*& chosen = selection_.headers.at(header);
  if (!namesHeader(header)) {
    const Branch* branch = catalog_->index().find(byDefault);
    if (isReadableScalar(branch)) chosen = branch;
    return;
  }
  const BranchKeys::Name& key = branchKeys_->of(header);
  if (!(*key)->empty()) blaming(key, [&] { chosen = &catalog_->index().readable(**key); });
}

void TableSource::noteIdentity(const Coverage& coverage) {
  InputFacts& facts = inputFactsOf(*this);
  facts.storesZeros = first_->metadata.isConvoys;
  facts.lacksNumber =
      selection_.headers[numberAt] == nullptr || (coverage.lacksNumber && !namesHeader(numberAt));
  facts.lacksRun =
      selection_.headers[runAt] == nullptr || (coverage.lacksRun && !namesHeader(runAt));
  facts.lacksBlock =
      selection_.headers[blockAt] == nullptr || (coverage.lacksBlock && !namesHeader(blockAt));
}

void TableSource::selectWeights(const WeightChoice& weights) {
  const Branch*& chosen = selection_.headers[weightAt] = nullptr;
  if (!weights.branch.empty()) chosen = &catalog_->index().readable(weights.branch);
  if (weights.element && chosen->isScalar())
    throw Error(fmt::format("branch '{}' is no list", weights.branch));
  selection_.weightElement = weights.element;

  using enum InputFacts::Weights;
  InputFacts& facts = inputFactsOf(*this);
  facts.weights = chosen == nullptr ? None : weights.areAllOne ? Unknown : Some;
  facts.weightName = weights.isStored ? "" : weights.name();
  for (const MappedTable& table : catalog_->tables()) {
    for (std::size_t column = 0; const std::string& branch : table.branches) {
      const std::string& name = table.schema.columns()[column++].name;
      if (branch == weights.branch || branch == generatorWeight)
        facts.weightColumns.insert(table.name + "." + name);
    }
  }
}

void TableSource::requireNoFurtherIdentity(const File& file, const Coverage& coverage) const {
  for (const auto& [header, name, isZeros] :
       {std::tuple(numberAt, eventBranch, coverage.lacksNumber),
        {runAt, runBranch, coverage.lacksRun},
        {blockAt, blockBranch, coverage.lacksBlock}}) {
    if (branchKeys_ == nullptr || selection_.headers.at(header) != nullptr || namesHeader(header) ||
        isZeros || !isReadableScalar(file.findBranch(name)))
      continue;
    throw Error(fmt::format(
        "{} has the branch '{}', which {} lacks. Read them in separate jobs, or set {} to \"\" to "
        "pass it over",
        file.name, name, first_->name, branchKeys_->of(header).name));
  }
}

void TableSource::surveyFiles() {
  InputFacts& facts = inputFactsOf(*this);
  facts.keysTellFiles = true;
  std::vector<Coverage::Cuts> cuts;
  forEachFile([&](const File& file, const FileRecord& record) {
    // The shards of a skim may part a group of counter-events, and only their origins join it.
    facts.keysTellFiles &=
        !file.metadata.isConvoys || !record.coverage.origins.empty() || file.events == 0;
    ledger_.add(file, record, *catalog_, weightColumn());
    if (!facts.force) requireSameKeys(*first_, file);
    if (file.events > 0) requireNoFurtherIdentity(file, record.coverage);
    cuts.push_back(record.coverage.cuts);
  });
  if (!facts.force) requireGroupsWhole(cuts, [this](std::size_t place) { return open(place); });
  facts.keysAreDigests = facts.keysTellFiles;
  ledger_.settle(*sumW_, facts);
  selectWeights(ledger_.weights());
}

void TableSource::beginJob() {
  surveyFiles();
  // These branches can take longer to unpack than all that a histogram needs.
  for (const Header header : {numberAt, runAt, blockAt})
    std::swap(identity_.headers.at(header), selection_.headers.at(header));
  usesIdentity_ = jobDrawsRandom();
  for (std::size_t index = 0; index < outputs_.size(); ++index) {
    const Schema* inUse = outputs_[index].columnsInUse();
    if (inUse == nullptr) continue;
    const MappedTable& table = catalog_->tables()[index];
    const auto& unreadable = table.schema.notes().unreadable;
    if (selection_.tables.emplace_back(*catalog_, table, *inUse).isWhole && !unreadable.empty()) {
      warn(fmt::format("table {} lacks {} of its columns: {}{}", table.name, unreadable.size(),
                       unreadable.begin()->second, unreadable.size() > 1 ? ", and so on" : ""));
    }
    outputsInUse_.push_back(&outputs_[index]);
  }
  job_.emplace(*catalog_, selection_, identity_, workers(), usesIdentity_, jobDrawsRandom());
}

}  // namespace convoy::io
