#include "root_format/events_file.hpp"

#include <TKey.h>
#include <TNamed.h>
#include <TTree.h>
#include <fmt/ranges.h>
#include <set>

#include "root_format/ntuple_reader.hpp"
#include "root_format/ntuple_writer.hpp"
#include "root_format/root_file.hpp"
#include "root_format/tree_reader.hpp"
#include "root_format/tree_writer.hpp"

namespace convoy::root_format {

namespace {

/// The paths of all trees and RNTuples, each with whether it is a tree.
void findCandidates(TDirectory& folder, const std::string& prefix,
                    std::map<std::string, bool>& found) {
  constexpr std::ptrdiff_t mostDepth = 16;
  for (const TObject* object : *folder.GetListOfKeys()) {
    const std::string name = object->GetName(),
                      type = static_cast<const TKey*>(object)->GetClassName();
    if (type == "TTree" || type == "TNtuple" || type == "TNtupleD" || type == "ROOT::RNTuple") {
      found.emplace(prefix + name, type != "ROOT::RNTuple");
    } else if (type.starts_with("TDirectory") && std::ranges::count(prefix, '/') < mostDepth) {
      if (TDirectory* inner = folder.GetDirectory(name.c_str()))
        findCandidates(*inner, prefix + name + "/", found);
    }
  }
}

std::pair<std::string, bool> choose(TFile& file, const std::optional<std::string>& wanted) {
  std::map<std::string, bool> candidates;
  findCandidates(file, "", candidates);
  if (const auto found = candidates.find(wanted.value_or(eventsName)); found != candidates.end())
    return *found;
  if (candidates.empty()) throw Error("it has no TTree and no RNTuple");
  if (!wanted && candidates.size() == 1) return *candidates.begin();
  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const auto& [name, isTree] : candidates) names.push_back(name);
  throw Error(fmt::format("it has no tree '{}'; set the key 'tree' to '{}'",
                          wanted.value_or(eventsName), fmt::join(names, "' or '")));
}

class EventsFile final : public io::File {
 public:
  EventsFile(const std::string& name, const std::optional<std::string>& wanted)
      : File(name, "root", "ROOT") {
    const Messages messages;
    // An RNTuple that is found by its name can be read without starting ROOT's interpreter.
    ntuple_ = NtupleReader::tryToOpen(descriptor(), wanted.value_or(eventsName));
    if (ntuple_ == nullptr || ntuple_->isConvoys()) openThroughKeys(wanted);
    events = ntuple_ != nullptr ? ntuple_->events() : tree_->events();
    branches = ntuple_ != nullptr ? ntuple_->branches() : tree_->branches();
  }

  io::ChunkFinder chunksOf(int branch) const override {
    return ntuple_ != nullptr ? ntuple_->chunksOf(branch) : tree_->chunksOf(branch);
  }

 private:
  void openThroughKeys(const std::optional<std::string>& wanted) {
    file_ = openRootFile(descriptor());
    const auto [name, isTree] = choose(*file_, wanted);
    if (const std::unique_ptr<TNamed> text(file_->Get<TNamed>(metadataName));
        text != nullptr && name == eventsName)
      metadata = text->GetTitle();
    if (!isTree) {
      if (ntuple_ == nullptr) ntuple_ = std::make_unique<NtupleReader>(descriptor(), name);
      return;
    }
    auto* tree = file_->Get<TTree>(name.c_str());
    if (tree == nullptr) throw Error("its tree is damaged");
    tree_.emplace(*tree,
                  [this](std::int64_t offset, std::span<std::byte> bytes) { read(offset, bytes); });
  }

  std::unique_ptr<TFile> file_;
  std::optional<TreeReader> tree_;
  std::unique_ptr<NtupleReader> ntuple_;
};

class EventsWriter final : public io::FileWriter {
 public:
  EventsWriter(const std::string& path, const std::vector<NewBranch>& branches,
               const io::Metadata& metadata) {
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

  void write(std::int64_t events, std::span<const io::Values> values) override {
    const Messages messages;
    try {
      ntuple_ ? ntuple_->write(events, values) : tree_->write(events, values);
    } catch (const std::exception&) {
      messages.require(!file_->TestBit(TFile::kWriteError));
      throw;
    }
    messages.require(!file_->TestBit(TFile::kWriteError));
  }

  void close(const std::string& metadata) override {
    const Messages messages;
    if (ntuple_) ntuple_->close();
    const TNamed text(metadataName, metadata.c_str());
    messages.require(file_->WriteTObject(&text) > 0);
    closeRootFile(*file_);
  }

 private:
  std::unique_ptr<TFile> file_;
  std::optional<TreeWriter> tree_;
  std::optional<NtupleWriter> ntuple_;
};

}  // namespace

std::shared_ptr<const io::File> openEvents(const std::string& path,
                                           const std::optional<std::string>& name) {
  return std::make_shared<EventsFile>(path, name);
}

std::unique_ptr<io::FileWriter> createEvents(const std::string& path,
                                             const std::vector<io::FileWriter::NewBranch>& branches,
                                             const io::Metadata& metadata, int /*threads*/) {
  return std::make_unique<EventsWriter>(path, branches, metadata);
}

}  // namespace convoy::root_format
