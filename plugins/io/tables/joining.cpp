#include "io/tables/joining.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "io/tables/conversion.hpp"
#include "io/tables/file_order.hpp"
#include "io/tables/file_record.hpp"
#include "io/tables/grouping.hpp"
#include "io/tables/naming.hpp"

namespace convoy::io {

namespace {

std::shared_ptr<const File> openOwnFile(const Format& format, const std::string& path) {
  return withErrorsAfter("cannot read " + path, [&] { return format.open({path}); });
}

/// Each table and column as a message would name it.
std::set<std::string> contentsOf(const File& file) {
  std::set<std::string> all;
  for (const MappedTable& table : file.metadata.tables) {
    if (!table.lostNumbers.empty())
      throw Error(fmt::format("cannot read {}: {}", file.name, table.lostNumbers));
    all.insert(fmt::format("the table {} of type '{}'", table.name, table.schema.name()));
    for (const auto& [name, type, notes] : table.schema.columns()) {
      all.insert(fmt::format("the column {}.{} of type {}{}", table.name, name, typeName(type),
                             notes.unit.empty() ? "" : " in " + notes.unit));
    }
  }
  return all;
}

void checkAlike(const File& first, const File& other) {
  if (findTables(other.branches, other.metadata.tables).size() != other.metadata.tables.size())
    throw Error(other.name + " has branches that Convoy did not write, and which would be lost");
  const std::set<std::string> expected = contentsOf(first), found = contentsOf(other);
  std::vector<std::string> differences;
  std::ranges::set_symmetric_difference(expected, found, std::back_inserter(differences));
  if (differences.empty()) return;
  throw Error(fmt::format("{} has other tables, columns or units than {}: it {} {}", other.name,
                          first.name, found.contains(differences[0]) ? "also has" : "lacks",
                          differences[0]));
}

/// The file's own branches for the header and for the columns of `tables`, in that order.
std::vector<const Branch*> findBranches(const File& file, const std::vector<MappedTable>& tables) {
  const BranchIndex index(file.branches);
  std::vector<const Branch*> branches;
  for (const char* name : {runBranch, eventBranch, weightBranch, blockBranch})
    branches.push_back(&index.readable(name));
  for (const MappedTable& table : tables) {
    const MappedTable& own = *file.metadata.findTable(table.name);
    for (const Column& column : table.schema.columns())
      branches.push_back(&index.readable(own.branches[own.schema.column(column.name)]));
  }
  return branches;
}

/// Copies the events of a file in stretches of a few megabytes, whatever their size.
class EventCopier {
 public:
  EventCopier(std::vector<MappedTable> tables, EventWriter& writer)
      : tables_(std::move(tables)),
        wanted_(nameBranches(tables_)),
        writer_(writer),
        buffers_(wanted_.size()) {}

  void copy(const File& file) {
    constexpr std::int64_t stretchBytes = 4 << 20;
    const std::string lead = "cannot read " + file.name;
    const auto branches = withErrorsAfter(lead, [&] { return findBranches(file, tables_); });
    const auto reader = withErrorsAfter(lead, [&] { return file.read(branches, nullptr); });
    std::vector<BranchView> views(branches.size());
    // Each stretch is sized by the one before.
    for (std::int64_t first = 0, count = 1; first < file.events;) {
      count = std::min(count, file.events - first);
      const auto stretch = reader->take(first, first + count, first + count);
      std::int64_t bytes = 0;
      for (std::size_t place = 0; place < branches.size(); ++place) {
        views[place] = read({file, *branches[place], *stretch, place}, first, count);
        bytes += std::ssize(buffers_[place].values) + std::ssize(views[place].offsets) * 8;
      }
      writer_.append(count, views);
      first += count;
      count = std::clamp(count * stretchBytes / bytes, std::int64_t{1}, 2 * count);
    }
    file.checkUnchanged();
  }

 private:
  struct Buffer {
    std::vector<std::int64_t> offsets;
    std::vector<std::byte> values;
  };

  BranchView read(const BranchInStretch& source, std::int64_t first, std::int64_t count) {
    const Branch& wanted = wanted_[source.place];
    auto& [offsets, values] = buffers_[source.place];
    if (wanted.isScalar()) {
      values.resize(count * widthOf(wanted.type));
      source.readScalarsAs(wanted.type, first, count, values.data());
      return {{}, values.data()};
    }
    offsets.resize(count + 1);
    source.stretch.readOffsets(source.place, first, offsets);
    if (const std::size_t before = source.place - 1;
        wanted.hasLengthsOf(wanted_[before]) && offsets != buffers_[before].offsets)
      throw Error(fmt::format("branch '{}' of {} has other lengths than '{}'", wanted.name,
                              source.file.name, wanted_[before].name));
    values.resize(offsets.back() * widthOf(wanted.type));
    source.readAs(wanted.type, first, count, offsets.back(), values.data());
    return {offsets, values.data()};
  }

  std::vector<MappedTable> tables_;
  std::vector<Branch> wanted_;
  EventWriter& writer_;
  std::vector<Buffer> buffers_;
};

/// That of the files together, before their totals are compared with their events.
Coverage joinCoverages(const Format& format, const File& first, const MergeRequest& request) {
  std::vector<NamedCoverage> all;
  std::vector<Coverage::Cuts> cuts;
  for (const std::string& path : request.inputs) {
    const auto input = openOwnFile(format, path);
    checkAlike(first, *input);
    const auto record = withErrorsAfter("cannot read " + path, [&] { return FileRecord(*input); });
    if (!request.force) requireSameKeys(first, *input);
    // A file of an earlier release is known only by its own contents.
    Coverage coverage =
        record.coverage.job != 0 ? record.coverage : record.coverReading(0, record.events);
    if (!record.sample) coverage.sample.reset();
    cuts.push_back(coverage.cuts);
    all.push_back({path, std::move(coverage)});
  }
  if (!request.force)
    requireGroupsWhole(
        cuts, [&](std::size_t place) { return openOwnFile(format, request.inputs[place]); });
  return join(all, CoveredMerge::of(request).joining());
}

}  // namespace

bool isOwnFile(const Format& format, const std::string& path) try {
  return format.open({path})->metadata.isConvoys;
} catch (const std::exception&) {
  return false;
}

void joinFiles(const Format& format, const MergeRequest& request) {
  const std::shared_ptr<const File> first = openOwnFile(format, request.inputs[0]);
  const Metadata& metadata = first->metadata;
  Coverage coverage = CoveredMerge::of(request).whole != nullptr
                          ? *CoveredMerge::of(request).whole
                          : joinCoverages(format, *first, request);
  EventWriter writer(format, request.output, metadata, nullptr);
  EventCopier copier(metadata.tables, writer);
  SampleOfFiles sample;
  bool knowsOrigins = true;
  for (const std::string& path : request.inputs) {
    const auto input = openOwnFile(format, path);
    checkAlike(*first, *input);
    copier.copy(*input);
    sample.add(input->metadata.storedSample(), 0, input->events, input->events);
    const Origins origins = originsOf(*input);
    knowsOrigins &= !origins.empty() || input->events == 0;
    for (const auto& origin : origins) append(coverage.origins, origin);
  }
  if (!knowsOrigins) coverage.origins.clear();
  CoveredMerge::of(request).storesCoverage = true;
  std::optional<SampleTotals> totals = sample.totals(writer.totals());
  if (totals && coverage.sample) totals->crossSection = coverage.sample->crossSection;
  if (coverage.sample) coverage.sample = totals;
  writer.close(coverage);
}

}  // namespace convoy::io
