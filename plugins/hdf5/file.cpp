#include "hdf5/file.hpp"

#include <fmt/format.h>

#include "hdf5/branch_reader.hpp"
#include "hdf5/sample.hpp"
#include "io/tables/naming.hpp"

namespace convoy::hdf5 {

namespace {

bool hasSignature(const io::Bytes& bytes) {
  // It follows a block of the user's own, whose size is 0 or a power of two.
  std::string found(8, '\0');
  for (std::int64_t at = 0; at + std::ssize(found) <= bytes.size();
       at = std::max<std::int64_t>(2 * at, 512)) {
    bytes.read(at, std::as_writable_bytes(std::span(found)));
    if (found == "\x89HDF\r\n\x1a\n") return true;
  }
  return false;
}

class Hdf5File final : public io::File {
 public:
  explicit Hdf5File(const io::Address& address) : File(address), isRemote_(address.isRemote()) {
    if (!hasSignature(*bytes)) throw Error("it is not an HDF5 file");
    const Lock lock;
    file_ = RawFile::open(address, bytes);
    limitMetadataCache(file_, 0);
    checkLayout();
    listHeaders();
    const Handle tables = openGroup(file_, "tables");
    for (const std::string& link : membersOf(tables)) listTable("tables/" + link, link);
    nameColumns();
    metadata.isConvoys = true;
    metadata.config = textAttribute(file_, "config");
    metadata.shards = textAttribute(file_, "shards");
    metadata.coverage = textAttribute(file_, "coverage");
    metadata.compression = std::to_string(gzipLevel_);
    const std::optional<StoredSample> sample = readSample(file_);
    metadata.kept = sample.value_or(StoredSample()).kept;
    metadata.sample = sample ? std::optional(sample->whole) : std::nullopt;
    if (!metadata.kept && metadata.sample && metadata.sample->events == 0)
      metadata.sample->events = events;  // A file of a user's own need not give their number.
    // Another program has added or removed events.
    if (const std::int64_t written = numberAttribute(file_, "events");
        written != 0 && written != events)
      metadata.sample.reset();
  }

  std::unique_ptr<io::BranchReader> read(std::vector<const io::Branch*> chosen,
                                         WorkerPool* workers) const override {
    std::vector<StoredBranch> stored;
    stored.reserve(chosen.size());
    for (const io::Branch* branch : chosen)
      stored.push_back({branch, paths_[branch - branches.data()]});
    const int threads = workers != nullptr ? workers->threads() : 1;
    // A worker that went ahead in a remote file would wait for the network.
    return readBranches(
        shared_from_this(), file_, stored,
        {.threads = threads, .workers = threads > 1 && !isRemote_ ? workers : nullptr});
  }

 private:
  void checkLayout() const {
    if (textAttribute(file_, "format") != "convoy")
      throw Error("it is HDF5, but has not the layout that Hdf5Writer writes");
    if (const std::int64_t version = numberAttribute(file_, "format_version");
        version < 1 || version > formatVersion) {
      throw Error(fmt::format("it has format version {}, and this Convoy reads up to {}", version,
                              formatVersion));
    }
  }

  void listHeaders() {
    events = Dataset(file_, headerPaths[io::numberAt], std::nullopt).size;
    std::vector<io::MappedTable> none;
    branches = nameBranches(none);
    for (std::size_t header = 0; header < headerPaths.size(); ++header) {
      const std::string path = headerPaths.at(header);
      const bool exists =
          header != io::blockAt || check(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) > 0;
      paths_.push_back(exists ? path : "");
      if (!exists) continue;
      const Dataset dataset(file_, path, events);
      branches[header].type = dataset.type;
      gzipLevel_ = std::max(gzipLevel_, Storage(dataset).gzipLevel);
    }
  }

  /// A column that is no flat list of numbers harms only a job that uses it.
  void listTable(const std::string& path, const std::string& link) {
    const Handle group = openGroup(file_, path);
    std::vector<Column> columns;
    TableNotes notes{.oneRow = numberAttribute(group, "one_row") != 0};
    std::string lost;
    for (const std::string& member : membersOf(openGroup(group, "columns"))) {
      try {
        const Dataset dataset(file_, fmt::format("{}/columns/{}", path, member), std::nullopt);
        columns.push_back(
            {nameOf(dataset.handle, member),
             dataset.type,
             {textAttribute(dataset.handle, "unit"), textAttribute(dataset.handle, "title")}});
        paths_.push_back(dataset.path);
        branches.push_back({"", io::Branch::Shape::Jagged, dataset.type, path + "/offsets"});
        if (columns.size() == 1) gzipLevel_ = std::max(gzipLevel_, Storage(dataset).gzipLevel);
      } catch (const Dataset::OfAnotherKind& error) {
        lost = notes.unreadable[member] = error.what();
      }
    }
    if (columns.empty())
      throw Error(lost.empty() ? fmt::format("table {} has no columns", link) : lost);
    metadata.tables.push_back(
        {.name = nameOf(group, link),
         .schema = {textAttribute(group, "type"), std::move(columns), std::move(notes)},
         .branches = {},
         .lostNumbers = lost});
  }

  void nameColumns() {
    for (std::size_t index = 0; const io::Branch& named : nameBranches(metadata.tables))
      branches[index++].name = named.name;
  }

  bool isRemote_;
  Handle file_;
  std::vector<std::string> paths_;  ///< Of each branch's dataset. Empty if all its values are 0.
  int gzipLevel_ = 0;
};

}  // namespace

bool isHdf5(const std::string& path) try {
  return hasSignature(*io::openBytes({path}));
} catch (const Error&) {
  return false;
}

std::shared_ptr<const io::File> openFile(const io::Address& address) {
  return std::make_shared<Hdf5File>(address);
}

}  // namespace convoy::hdf5
