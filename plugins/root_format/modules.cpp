#include "io/tables/columnar_source.hpp"
#include "io/tables/columnar_writer.hpp"
#include "io/tables/joining.hpp"
#include "root_format/events_file.hpp"

namespace convoy::root_format {

constexpr io::Format format{[](const std::string& path) { return openEvents(path, std::nullopt); },
                            createEvents};

class RootSource : public io::ColumnarSource {
  std::shared_ptr<const io::File> open(const std::string& path) const override {
    return openEvents(path, *tree_);
  }

  Parameter<std::optional<std::string>> tree_{
      this, "tree", std::nullopt,
      "The TTree or RNTuple; if not set, 'Events' or else the only one"};
};
CONVOY_MODULE(RootSource, "Reads the branches of a TTree, or the fields of an RNTuple, as tables");

class RootWriter : public io::ColumnarWriter {
 public:
  RootWriter() : ColumnarWriter(format, "ROOT") {}

  static bool wrote(const std::string& path) { return isOwnFile(format, path); }
  static void merge(const MergeRequest& request) { joinFiles(format, request); }

 private:
  std::string container() const override { return *container_; }

  Choice<std::string> container_{
      this, "container", {{"ttree", "ttree"}, {"rntuple", "rntuple"}}, "What holds the events"};
};
CONVOY_MODULE(RootWriter,
              "Writes tables, with each event's number, run and weight, to a ROOT file");

}  // namespace convoy::root_format
