#include "root_format/tree_writer.hpp"

#include <TTree.h>
#include <algorithm>
#include <fmt/format.h>

#include "root_format/root_file.hpp"

namespace convoy::root_format {

TreeWriter::TreeWriter(TFile& file, const std::vector<io::Branch>& branches)
    : tree_(new TTree(eventsName, eventsName, 0, &file)), slots_(branches.size()) {
  TTree::SetMaxTreeSize(INT64_MAX);  // Or else a tree goes on in another file at 100 GB.
  tree_->SetAutoSave(0);
  constexpr std::string_view codes = "OBbSsIiLlFD";  // By column type.
  std::string counter;
  for (std::size_t index = 0; index < branches.size(); ++index) {
    const io::Branch& branch = branches[index];
    Slot& slot = slots_[index];
    if (std::exchange(counter, branch.counter) != branch.counter && !counter.empty())
      tree_->Branch(counter.c_str(), &slot.length, (counter + "/I").c_str());
    const std::string leaf =
        fmt::format("{}{}/{}", branch.name, counter.empty() ? "" : "[" + counter + "]",
                    codes[static_cast<std::size_t>(branch.type)]);
    slot.width = widthOf(branch.type);
    slot.branch =
        tree_->Branch(branch.name.c_str(), static_cast<void*>(slot.bytes.data()), leaf.c_str());
  }
}

void TreeWriter::write(std::int64_t events, std::span<const io::Values> values) {
  for (std::int64_t event = 0; event < events; ++event) {
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      Slot& slot = slots_[index];
      const std::int64_t first = values[index].offsetOf(event);
      slot.length = static_cast<std::int32_t>(values[index].offsetOf(event + 1) - first);
      const std::size_t bytes = static_cast<std::size_t>(slot.length) * slot.width;
      if (bytes > slot.bytes.size()) {
        slot.bytes.resize(2 * bytes);
        slot.branch->SetAddress(slot.bytes.data());
      }
      std::copy_n(values[index].bytes.begin() + first * slot.width, bytes, slot.bytes.begin());
    }
    if (tree_->Fill() < 0) throw Error("ROOT cannot fill the tree");
  }
}

}  // namespace convoy::root_format
