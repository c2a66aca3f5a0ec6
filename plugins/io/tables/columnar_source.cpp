#include "io/tables/columnar_source.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace convoy::io {

std::shared_ptr<const File> ColumnarSource::openNaming(const std::string& path) const {
  if (first_ != nullptr && first_->path == path) return first_;
  return withErrorsAfter("cannot read " + path, [&] { return open(path); });
}

void ColumnarSource::configure() {
  Metadata metadata;
  try {
    first_ = openNaming((*files_)[0].path);
    metadata =
        withErrorsAfter("cannot read " + first_->path, [&] { return Metadata::of(*first_); });
  } catch (const Error& error) {
    files_.reject(error.what());
  }
  if (!*table_ && !columns_->empty())
    columns_.reject("needs 'table', the type that has these columns");
  try {
    if (*table_) tables_.push_back(mapOntoType(first_->branches, tableType(**table_), *columns_));
  } catch (const Error& error) {
    table_.reject(error.what());
  }
  for (MappedTable& table : findTables(first_->branches, metadata.tables)) {
    if (!*table_ || table.name != tables_[0].name) tables_.push_back(std::move(table));
  }
  for (const MappedTable& table : tables_)
    outputs_.emplace_back(this, table.name, "A table of the file", table.schema);

  const BranchIndex index(first_->branches);
  numberAt_ = useForHeader(eventColumn_, eventBranch, index);
  runAt_ = useForHeader(runColumn_, runBranch, index);
  blockAt_ = useForHeader(blockColumn_, blockBranch, index);
  weightAt_ = useForHeader(weightColumn_, first_->metadata ? weightBranch : "", index);
  endFile_ = files_->size();
}

int ColumnarSource::use(const Branch& branch) {
  const auto [place, isNew] = places_.emplace(&branch, branchesInUse_.size());
  if (isNew) branchesInUse_.push_back(&branch);
  return place->second;
}

int ColumnarSource::useForHeader(const Parameter<std::optional<std::string>>& key,
                                 const char* byDefault, const BranchIndex& index) {
  if (!*key) {
    const Branch* branch = index.find(byDefault);
    return branch != nullptr && branch->shape == Branch::Shape::Scalar ? use(*branch) : absent;
  }
  try {
    return (*key)->empty() ? absent : use(index.readable(**key));
  } catch (const Error& error) {
    const bool hasWeights = &key == &weightColumn_ && first_->metadata;
    key.reject(
        error.what() +
        std::string(hasWeights
                        ? ". Convoy has written this file with its weights, so leave the key out"
                        : ""));
  }
}

void ColumnarSource::beginJob() {
  // These branches can take longer to unpack than all that a histogram needs.
  const bool named = *eventColumn_ || *runColumn_ || *blockColumn_;
  if (!named && weightAt_ == absent && detail::jobIgnoresIdentity(*this)) {
    numberAt_ = runAt_ = blockAt_ = absent;
    branchesInUse_.clear();
    places_.clear();
  }
  const BranchIndex index(first_->branches);
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    if (outputs_[table].columnsInUse() != nullptr) useTable(tables_[table], outputs_[table], index);
  }
  for (const char* likely : {"genWeight", "weight"}) {
    if (weightAt_ == absent && !*weightColumn_ && !tablesInUse_.empty() &&
        index.find(likely) != nullptr)
      warn(
          fmt::format("all events have the weight 1, although there is a branch '{0}'; set "
                      "weight_column to \"{0}\", or to \"\" if that is meant",
                      likely));
  }
  if (numberAt_ != absent && jobDrawsRandom()) keys_.emplace();
}

void ColumnarSource::useTable(const MappedTable& table, const Output<AnyTable>& output,
                              const BranchIndex& index) {
  const Schema& inUse = *output.columnsInUse();
  const auto& unreadable = table.schema.notes().unreadable;
  if (table.branches.empty())
    throw Error(unreadable.empty() ? "table " + table.name + " has no columns"
                                   : unreadable.begin()->second);
  if (&inUse == &table.schema && !unreadable.empty()) {
    warn(fmt::format("table {} lacks {} of its columns: {}{}", table.name, unreadable.size(),
                     unreadable.begin()->second, unreadable.size() > 1 ? ", and so on" : ""));
  }
  std::vector<int> branches;
  for (const Column& column : inUse.columns())
    branches.push_back(use(index.readable(table.branches[table.schema.column(column.name)])));
  if (branches.empty()) branches.push_back(use(index.readable(table.branches[0])));
  for (const int place : branches) inTables_.insert(branchesInUse_[place]);
  tablesInUse_.push_back({&output, std::move(branches)});
}

void ColumnarSource::openInput() {
  const std::shared_ptr<const File> file = openNaming((*files_)[file_].path);
  withErrorsAfter("cannot read " + file->path, [&] {
    const BranchIndex index(file->branches);
    std::vector<const Branch*> branches, identities;
    for (const Branch* wanted : branchesInUse_) {
      const Branch& own = *branches.emplace_back(&index.readable(wanted->name));
      if (own.describeType() == wanted->describeType() || !inTables_.contains(wanted)) continue;
      throw Error(fmt::format("branch '{}' is {} there, and {} in {}", own.name, own.describeType(),
                              wanted->describeType(), first_->path));
    }
    for (const int place : {numberAt_, runAt_}) {
      if (place != absent) identities.push_back(branches[place]);
    }
    // A skim's totals are sums of the weights that it was written with.
    std::optional<StoredSample> sample = Metadata::of(*file).storedSample();
    const bool ownWeights = weightAt_ != absent && branches[weightAt_]->name == weightBranch;
    if (sample && sample->whole.events > file->events && !ownWeights) sample.reset();
    input_.emplace(Input{file, sample, {file, branches, &workers()}, {file, identities, nullptr}});
  });
  if (keys_) keys_->beginFile(file_);
}

bool ColumnarSource::findEvents() {
  for (; file_ < endFile_; ++file_) {
    if (!input_) openInput();
    if (input_->position < input_->file->events) return true;
    countInSample();
    input_.reset();
  }
  return false;
}

Next ColumnarSource::claim(Range& range, Claim& claim) {
  range.keys.clear();
  if (!findEvents()) return Next::End;
  const std::int64_t count = std::min(input_->reader.fitBatch(input_->position, claim.room()),
                                      input_->file->events - input_->position);
  if (keys_) findKeys(count, range.keys);
  input_->reader.take(input_->position, input_->position + count, range.stretch);
  range.file = file_;
  input_->position += count;
  claim.add(static_cast<int>(count));
  return Next::Event;
}

// The events of the file that were skipped bear on the keys too.
void ColumnarSource::findKeys(std::int64_t count, std::vector<std::uint64_t>& keys) {
  constexpr std::int64_t mostAtOnce = 1 << 16;
  const std::int64_t first = input_->position;
  Stretch stretch;
  for (std::int64_t at = 0; (at = keys_->events()) < first + count;) {
    const std::int64_t events = std::min(first + count - at, mostAtOnce);
    std::vector<std::int64_t> numbers(events), runs(events);
    input_->identities.take(at, at + events, stretch);
    stretch.readScalars(0, at, std::span(numbers));
    if (runAt_ != absent) stretch.readScalars(1, at, std::span(runs));
    for (std::int64_t event = 0; event < events; ++event) {
      const std::uint64_t key = keys_->next(runs[event], numbers[event]);
      if (at + event >= first) keys.push_back(key);
    }
  }
}

void ColumnarSource::fill(const Range& range, SourceBatch& batch) const {
  Scratch& scratch = batch[0].state(scratch_);
  fillHeaders(range, batch, scratch);
  for (const TableInUse& table : tablesInUse_) fillTable(range.stretch, table, batch, scratch);
}

void ColumnarSource::fillHeaders(const Range& range, SourceBatch& batch, Scratch& scratch) const {
  const int events = batch.size();
  const std::int64_t first = range.stretch.first + batch.first();
  const auto read = [&](int branch, auto& values, auto set) {
    if (branch == absent) return;
    values.resize(events);
    range.stretch.readScalars(branch, first, std::span(values));
    for (int index = 0; index < events; ++index) set(batch[index], values[index]);
  };
  const std::uint64_t* keys = range.keys.empty() ? nullptr : &range.keys[batch.first()];
  const std::uint64_t keyOfFile = EventKeys::ofFile(range.file);
  for (int index = 0; index < events; ++index) {
    batch[index].setNumber(first + index);
    batch[index].distinguish(keys != nullptr ? keys[index] : keyOfFile);
  }
  read(numberAt_, scratch.numbers, [](SourceEvent event, auto value) { event.setNumber(value); });
  read(runAt_, scratch.numbers, [](SourceEvent event, auto value) { event.setRun(value); });
  read(blockAt_, scratch.numbers,
       [](SourceEvent event, auto value) { event.setLuminosityBlock(value); });
  read(weightAt_, scratch.weights, [](SourceEvent event, auto value) { event.setWeight(value); });
}

void ColumnarSource::fillTable(const Stretch& stretch, const TableInUse& table, SourceBatch& batch,
                               Scratch& scratch) const {
  const std::int64_t first = stretch.first + batch.first();
  const Branch& leader = *stretch.branches[table.branches[0]];
  stretch.readOffsets(table.branches[0], first, batch.size(), scratch.offsets);
  for (const int branch : std::span(table.branches).subspan(1)) {
    const Branch& other = *stretch.branches[branch];
    if (leader.shape == Branch::Shape::Scalar && other.shape == leader.shape) continue;
    // Lists of one counter differ only in a damaged file, which must not make the table overflow.
    if (leader.lengthsFrom != nullptr && other.lengthsFrom == leader.lengthsFrom
            ? stretch.countValues(branch, first, batch.size()) == scratch.offsets.back()
            : stretch.hasOffsets(branch, first, scratch.offsets))
      continue;
    std::vector<std::int64_t> otherOffsets;
    stretch.readOffsets(branch, first, batch.size(), otherOffsets);
    const auto [own, theirs] = std::ranges::mismatch(scratch.offsets, otherOffsets);
    throw Error(fmt::format(
        "table {} of {} has columns of different lengths: the event at position {} has {} values "
        "in "
        "branch '{}', and {} in '{}'",
        table.output->name, stretch.file->path, first + (own - scratch.offsets.begin()) - 1,
        *own - own[-1], leader.name, *theirs - theirs[-1], other.name));
  }
  const AnyTable::View view = batch.create(*table.output, scratch.offsets);
  for (int column = 0; column < std::ssize(view.schema().columns()); ++column)
    stretch.readValues(table.branches[column], first, batch.size(), view.data(column));
}

std::int64_t ColumnarSource::skip(std::int64_t events) {
  std::int64_t left = events;
  while (left > 0 && findEvents()) {
    const std::int64_t step = std::min(left, input_->file->events - input_->position);
    input_->counted = input_->position += step;
    left -= step;
  }
  sample_ = {};
  return events - left;
}

std::optional<double> ColumnarSource::progress() const {
  const double share =
      input_ && input_->position > 0
          ? static_cast<double>(input_->position) / static_cast<double>(input_->file->events)
          : 0;
  return (static_cast<double>(file_) + share) / static_cast<double>(files_->size());
}

std::vector<std::optional<std::int64_t>> ColumnarSource::parts() const {
  std::vector<std::optional<std::int64_t>> sizes;
  sizes.reserve(files_->size());
  for (const InputFile& file : *files_) sizes.emplace_back(openNaming(file.path)->events);
  return sizes;
}

void ColumnarSource::openPart(int part) {
  file_ = part;
  endFile_ = file_ + 1;
  input_.reset();
}

void ColumnarSource::countInSample() {
  sample_.add(input_->sample, std::exchange(input_->counted, input_->position), input_->position,
              input_->file->events);
}

std::optional<SampleTotals> ColumnarSource::describeSample(const SampleTotals& read) {
  if (input_) countInSample();
  return std::exchange(sample_, {}).totals(read);
}

}  // namespace convoy::io
