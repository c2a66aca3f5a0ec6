#include "io/tables/joining.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>

#include "io/tables/branch_reader.hpp"
#include "io/tables/provenance.hpp"

namespace convoy::io {

namespace {

struct OwnFile {
  OwnFile(const Format& format, const std::string& path) {
    withErrorsAfter("cannot read " + path, [&] {
      file = format.open(path);
      metadata = Metadata::of(*file);
    });
  }

  /// Each column as a message would name it. A branch that no table has is there too.
  std::set<std::string> contents() const {
    std::set<std::string> all;
    for (const MappedTable& table : findTables(file->branches, metadata.tables)) {
      for (const auto& [name, type, notes] : table.schema.columns()) {
        all.insert(fmt::format("the column {}.{} of type {}{}", table.name, name, typeName(type),
                               notes.unit.empty() ? "" : " in " + notes.unit));
      }
    }
    return all;
  }

  std::shared_ptr<const File> file;
  Metadata metadata;
};

void checkAlike(const OwnFile& first, const OwnFile& other) {
  if (findTables(other.file->branches, other.metadata.tables).size() !=
      other.metadata.tables.size())
    throw Error(other.file->path +
                " has branches that Convoy did not write, and which would be lost");
  const std::set<std::string> expected = first.contents(), found = other.contents();
  std::vector<std::string> differences;
  std::ranges::set_symmetric_difference(expected, found, std::back_inserter(differences));
  if (differences.empty()) return;
  throw Error(fmt::format("{} has other tables, columns or units than {}: it {} {}",
                          other.file->path, first.file->path,
                          found.contains(differences[0]) ? "also has" : "lacks", differences[0]));
}

void copyEvents(const std::shared_ptr<const File>& file,
                const std::vector<FileWriter::NewBranch>& wanted, EventWriter& writer) {
  constexpr std::int64_t stretchBytes = 4 << 20;
  const BranchIndex index(file->branches);
  std::vector<const Branch*> branches;
  for (const Branch& branch : wanted) {
    branches.push_back(&index.readable(branch.name));
    if (branches.back()->describeType() != branch.describeType())
      throw Error(fmt::format("branch '{}' of {} is not {}", branch.name, file->path,
                              branch.describeType()));
  }
  BranchReader reader(file, branches, nullptr);
  Stretch stretch;
  std::vector<Values> values(branches.size());
  std::vector<BranchView> views(branches.size());
  // Each stretch is sized by the one before, since events may be of any size.
  for (std::int64_t first = 0, count = 1; first < file->events;) {
    count = std::min(count, file->events - first);
    reader.take(first, first + count, stretch);
    std::int64_t bytes = 0;
    for (std::size_t branch = 0; branch < branches.size(); ++branch) {
      auto& [offsets, data] = values[branch];
      stretch.readOffsets(branch, first, count, offsets);
      data.resize(offsets.back() * widthOf(branches[branch]->type));
      stretch.readValues(branch, first, count, data.data());
      views[branch] = {branches[branch]->shape == Branch::Shape::Scalar ? Offsets() : offsets,
                       data.data()};
      bytes += std::ssize(data) + count * std::int64_t{sizeof offsets[0]};
      // A TTree has one counter for all columns of a table.
      if (!wanted[branch].counter.empty() && wanted[branch].counter == wanted[branch - 1].counter &&
          offsets != values[branch - 1].offsets)
        throw Error(fmt::format("branch '{}' of {} has other lengths than '{}'",
                                wanted[branch].name, file->path, wanted[branch - 1].name));
    }
    writer.append(count, views);
    first += count;
    count = std::clamp(count * stretchBytes / bytes, std::int64_t{1}, 2 * count);
  }
}

}  // namespace

bool isOwnFile(const Format& format, const std::string& path) try {
  return format.open(path)->metadata.has_value();
} catch (const std::exception&) {
  return false;
}

void joinFiles(const Format& format, const MergeRequest& request) {
  const OwnFile first(format, request.inputs[0]);
  Metadata metadata = first.metadata;
  if (!request.ofOneJob) {
    Provenance jobs(request.warn);
    for (const std::string& path : request.inputs) {
      const OwnFile input(format, path);
      checkAlike(first, input);
      jobs.add(path, input.metadata.config, input.metadata.shards);
    }
    jobs.checkShards();
    metadata.shards = jobs.shards();
  }
  const std::vector<FileWriter::NewBranch> branches = nameBranches(metadata.tables);
  EventWriter writer(format, request.output, metadata, 1);
  SampleOfFiles sample;
  for (const std::string& path : request.inputs) {
    const OwnFile input(format, path);
    copyEvents(input.file, branches, writer);
    sample.add(input.metadata.storedSample(), 0, input.file->events, input.file->events);
  }
  writer.close(sample.totals(writer.totals()));
}

}  // namespace convoy::io
