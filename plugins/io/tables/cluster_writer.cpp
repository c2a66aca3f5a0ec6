#include "io/tables/cluster_writer.hpp"

#include <filesystem>

namespace convoy::io {

namespace {

/// Large enough to pack well, and small enough that readers have many to share.
constexpr std::size_t clusterBytes = 32 << 20;

}  // namespace

ClusterWriter::ClusterWriter(const std::string& path, const std::vector<Branch>& branches)
    : cluster_(branches.size()) {
  // Only a pipe or a device has its own name here, since any other file is written under a new one.
  if (path.starts_with("/dev/fd/") || path.starts_with("/dev/std") || path.starts_with("/proc/") ||
      std::filesystem::is_other(path))
    throw Error("this format cannot go into a pipe or a device; name a file of its own");
  for (const Branch& branch : branches) widths_.push_back(widthOf(branch.type));
}

void ClusterWriter::append(std::int64_t events, std::span<const BranchView> branches) {
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < branches.size(); ++index) {
    const auto& [offsets, values] = branches[index];
    Values& all = cluster_[index];
    if (!offsets.empty()) {
      if (all.offsets.empty()) all.offsets.push_back(0);
      const std::int64_t before = all.offsets.back();
      for (const std::int64_t end : offsets.subspan(1)) all.offsets.push_back(before + end);
    }
    const auto* first = static_cast<const std::byte*>(values);
    all.bytes.insert(all.bytes.end(), first,
                     first + (offsets.empty() ? events : offsets.back()) * widths_[index]);
    bytes += all.bytes.size() + all.offsets.size() * sizeof(std::int64_t);
  }
  events_ += events;
  if (bytes >= clusterBytes) flush();
}

void ClusterWriter::flush() {
  if (events_ == 0) return;
  writeCluster(std::exchange(events_, 0), cluster_);
  for (Values& values : cluster_) {
    values.offsets.clear();
    values.bytes.clear();
  }
}

void ClusterWriter::close(const Metadata& metadata) {
  flush();
  closeFile(metadata.toJson());
}

}  // namespace convoy::io
