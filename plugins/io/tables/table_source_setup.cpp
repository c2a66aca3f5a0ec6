// What a `TableSource` does before the first event.
#include <fmt/format.h>
#include <ranges>

#include "io/tables/table_source.hpp"

namespace convoy::io {

namespace {

/// Calls `action`, and reports an `Error` of it as a mistake in `key`.
template <class Action>
void blaming(const detail::ParameterSpec& key, const Action& action) {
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
  selectHeader(weightAt, first_->metadata.isConvoys ? weightBranch : nullptr);
  endFile_ = files_->size();
}

void TableSource::makeCatalog() {
  blaming(missing_, [this] { catalog_.emplace(*first_, MissingValues(*missing_)); });
  if (!missing_->empty())
    blaming(files_,
            [this] { forEachFile([this](const File& file) { catalog_->addBranchesOf(file); }); });
  catalog_->makeTables();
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
    const Branch* branch = byDefault != nullptr ? catalog_->index().find(byDefault) : nullptr;
    if (branch != nullptr && branch->isScalar() && branch->isReadable()) chosen = branch;
    return;
  }
  const BranchKeys::Name& key = branchKeys_->of(header);
  try {
    if (!(*key)->empty()) chosen = &catalog_->index().readable(**key);
  } catch (const Error& error) {
    const bool hasWeights = header == weightAt && first_->metadata.isConvoys;
    key.reject(fmt::format(
        "{}{}", error.what(),
        hasWeights ? ". Convoy has written this file with its weights, so leave the key out" : ""));
  }
}

void TableSource::beginJob() {
  // These branches can take longer to unpack than all that a histogram needs.
  const bool named = namesHeader(numberAt) || namesHeader(runAt) || namesHeader(blockAt);
  const bool weighted = selection_.headers[weightAt] != nullptr;
  if (!named && !weighted && detail::jobIgnoresIdentity(*this)) selection_.headers = {};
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
  for (const char* likely : {"genWeight", "weight"}) {
    if (!weighted && !namesHeader(weightAt) && !selection_.tables.empty() &&
        catalog_->index().find(likely) != nullptr)
      warn(
          fmt::format("all events have the weight 1, although there is a branch '{0}'; set "
                      "weight_column to \"{0}\", or to \"\" if that is meant",
                      likely));
  }
  job_.emplace(*catalog_, selection_, workers(), jobDrawsRandom());
}

}  // namespace convoy::io
