#include "io/tables/joining.hpp"
#include "io/tables/table_source.hpp"
#include "io/tables/table_writer.hpp"
#include "root_format/events_file.hpp"

namespace convoy::root_format {

constexpr io::Format format{
    "ROOT", [](const io::Address& address) { return openEvents(address, std::nullopt); },
    createEvents};

class RootSource : public io::TableSource {
 public:
  RootSource() : TableSource(Writers::AnyProgram) {}

 private:
  Opener opener() const override {
    return [tree = *tree_](const io::Address& address) { return openEvents(address, tree); };
  }

  Parameter<std::optional<std::string>> tree_{
      this, "tree", std::nullopt,
      "The TTree or RNTuple; if not set, 'Events' or else the only one"};
};
CONVOY_MODULE(RootSource, "Reads the branches of a TTree, or the fields of an RNTuple, as tables");

class RootWriter : public io::TableWriter {
 public:
  RootWriter() : TableWriter(format) {}

  static bool wrote(const std::string& path) { return isOwnFile(format, path); }
  static void merge(const MergeRequest& request) { joinFiles(format, request); }

 private:
  void describeStorage(io::Metadata& metadata) const override {
    metadata.compression = *compression_;
    metadata.container = *container_;
  }

  io::CompressionKey compression_{this};
  Choice<std::string> container_{
      this, "container", {{"ttree", "ttree"}, {"rntuple", "rntuple"}}, "What holds the events"};
};
CONVOY_MODULE(RootWriter,
              "Writes tables, with each event's number, run and weight, to a ROOT file");

}  // namespace convoy::root_format
