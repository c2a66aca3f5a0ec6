#include "io/tables/event_writer.hpp"

#include <filesystem>

namespace convoy::io {

namespace {

/// Large enough to pack well, and small enough that readers have many to share.
constexpr std::size_t clusterBytes = 32 << 20;
constexpr std::size_t weightsAt = 2;

}  // namespace

EventWriter::EventWriter(const Format& format, const std::string& path, Metadata metadata,
                         int threads)
    : errorLead_("cannot write " + path),
      metadata_(std::move(metadata)),
      branches_(nameBranches(metadata_.tables)),
      cluster_(branches_.size()) {
  withErrorsAfter(errorLead_, [&] {
    // Only a pipe or a device has its own name here, since any other file is written under a new
    // one.
    if (path.starts_with("/dev/fd/") || path.starts_with("/dev/std") ||
        path.starts_with("/proc/") || std::filesystem::is_other(path))
      throw Error("this format cannot go into a pipe or a device; name a file of its own");
    file_ = format.create(path, branches_, metadata_, threads);
  });
}

void EventWriter::append(std::int64_t events, std::span<const BranchView> branches) {
  for (const double weight :
       std::span(static_cast<const double*>(branches[weightsAt].values), events))
    weights_.add(weight);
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
    all.bytes.insert(
        all.bytes.end(), first,
        first + (offsets.empty() ? events : offsets.back()) * widthOf(branches_[index].type));
    bytes += all.bytes.size() + all.offsets.size() * sizeof(std::int64_t);
  }
  clusterEvents_ += events;
  if (bytes >= clusterBytes) flush();
}

void EventWriter::flush() {
  if (clusterEvents_ == 0) return;
  withErrorsAfter(errorLead_, [&] { file_->write(std::exchange(clusterEvents_, 0), cluster_); });
  for (Values& values : cluster_) {
    values.offsets.clear();
    values.bytes.clear();
  }
}

void EventWriter::close(const std::optional<SampleTotals>& sample) {
  flush();
  metadata_.kept = totals();
  metadata_.sample = sample;
  withErrorsAfter(errorLead_, [&] { file_->close(metadata_.toJson()); });
}

}  // namespace convoy::io
