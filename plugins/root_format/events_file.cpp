#include "root_format/events_file.hpp"

#include <TNamed.h>
#include <TTree.h>
#include <fmt/ranges.h>

#include "io/tables/cluster_writer.hpp"
#include "root_format/ntuple_reader.hpp"
#include "root_format/ntuple_writer.hpp"
#include "root_format/root_file.hpp"
#include "root_format/runs_tree.hpp"
#include "root_format/tree_reader.hpp"
#include "root_format/tree_writer.hpp"

namespace convoy::root_format {

namespace {

constexpr std::string_view ntupleType = "ROOT::RNTuple";

bool holdsEvents(const Key* key) {
  return key != nullptr && (key->type == "TTree" || key->type == "TNtuple" ||
                            key->type == "TNtupleD" || key->type == ntupleType);
}

const Key& choose(const Keys& keys, const std::optional<std::string>& wanted) {
  if (const Key* named = keys.find(wanted.value_or(eventsName)); holdsEvents(named)) return *named;
  std::vector<std::string> names;
  for (const auto& [path, key] : keys.newest) {
    if (holdsEvents(&key)) names.push_back(path);
  }
  if (names.empty()) throw Error("it has no TTree and no RNTuple");
  if (!wanted && names.size() == 1) return *keys.find(names[0]);
  throw Error(fmt::format("it has no tree '{}'; set the key 'tree' to '{}'",
                          wanted.value_or(eventsName), fmt::join(names, "' or '")));
}

class EventsFile final : public io::ChunkedFile {
 public:
  EventsFile(const io::Address& address, const std::optional<std::string>& wanted)
      : ChunkedFile(address) {
    requireFormat("ROOT");
    Keys keys(*bytes, false);
    if (!holdsEvents(keys.find(wanted.value_or(eventsName)))) keys = Keys(*bytes, true);
    const Key& chosen = choose(keys, wanted);
    const Messages messages;
    reader_ = readerOf(keys, chosen);
    events = reader_->events();
    branches = reader_->branches();
    if (const Key* text = keys.find(metadataName);
        text != nullptr && text->type == "TNamed" && chosen.path == eventsName) {
      metadata = io::Metadata::fromJson(std::unique_ptr<TNamed>(&get<TNamed>(*text))->GetTitle(),
                                        branches, events);
      // hadd keeps the text of each file that it joins.
      if (text->cycle > 1) metadata.sample.reset();
    } else if (const Key* runs = keys.find("Runs");
               holdsEvents(runs) && chosen.path == eventsName) {
      metadata.generatorTotals = addRuns(*readerOf(keys, *runs));
    }
    metadata.tree = chosen.path;
  }

  io::ChunkFinder chunksOf(int branch) const override { return reader_->chunksOf(branch); }
  void addExtents(int branch, std::int64_t first, std::int64_t end,
                  std::vector<io::Extent>& extents) const override {
    reader_->addExtents(branch, first, end, extents);
  }

 private:
  std::unique_ptr<EventsReader> readerOf(const Keys& keys, const Key& key) {
    return key.type == ntupleType ? readNtuple(bytes, keys, key.path)
                                  : readTree(get<TTree>(key), *bytes);
  }

  /// Only this starts ROOT's interpreter.
  template <class T>
  T& get(const Key& key) {
    if (file_ == nullptr) file_ = std::make_unique<InputRootFile>(bytes);
    T* object = file_->Get<T>(key.pathWithCycle().c_str());
    file_->rethrowFailure();
    if (object == nullptr) throw Error(fmt::format("its {} '{}' is damaged", key.type, key.path));
    return *object;
  }

  std::unique_ptr<InputRootFile> file_;
  std::unique_ptr<EventsReader> reader_;
};

class EventsWriter final : public io::ClusterWriter {
 public:
  EventsWriter(const std::string& path, const std::vector<io::Branch>& branches,
               const io::Metadata& metadata)
      : ClusterWriter(path, branches), path_(path) {
    // ROOT's number for an algorithm, times 100, and the level. A TTree has no checksums of its
    // own, and ROOT's zstd adds none.
    const std::map<std::string, int> settings{{"auto", metadata.container == "ttree" ? 101 : 501},
                                              {"zstd", 501},
                                              {"lz4", 401},
                                              {"gzip", 101},
                                              {"none", 0}};
    file_ = createRootFile(path, settings.at(metadata.compression));
    if (metadata.container == "rntuple") {
      ntuple_.emplace(*file_, branches);
    } else {
      tree_.emplace(*file_, branches);
    }
  }
  EventsWriter(const EventsWriter&) = delete;
  EventsWriter& operator=(const EventsWriter&) = delete;
  /// A file that was not closed is thrown away, so what goes wrong with it is of no interest.
  ~EventsWriter() override {
    const Messages ignored;
    ntuple_.reset();
    file_.reset();
  }

 private:
  void writeCluster(std::int64_t events, std::span<const io::Values> values) override {
    const Messages messages;
    try {
      ntuple_ ? ntuple_->write(events, values) : tree_->write(events, values);
    } catch (const std::exception&) {
      messages.require(!file_->TestBit(TFile::kWriteError));
      throw;
    }
    messages.require(!file_->TestBit(TFile::kWriteError));
  }

  void closeFile(const std::string& metadata) override {
    const Messages messages;
    if (ntuple_) ntuple_->close();
    if (tree_ && file_->GetCompressionLevel() > 0) tree_->addChecksums(path_);
    const TNamed text(metadataName, metadata.c_str());
    messages.require(file_->WriteTObject(&text) > 0);
    closeRootFile(*file_);
  }

  std::string path_;
  std::unique_ptr<TFile> file_;
  std::optional<TreeWriter> tree_;
  std::optional<NtupleWriter> ntuple_;
};

}  // namespace

std::shared_ptr<const io::File> openEvents(const io::Address& address,
                                           const std::optional<std::string>& name) {
  return std::make_shared<EventsFile>(address, name);
}

std::unique_ptr<io::FileWriter> createEvents(const std::string& path,
                                             const std::vector<io::Branch>& branches,
                                             const io::Metadata& metadata,
                                             WorkerPool* /*workers*/) {
  return std::make_unique<EventsWriter>(path, branches, metadata);
}

}  // namespace convoy::root_format
