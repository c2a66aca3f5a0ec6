#pragma once

#include "batch/batch.hpp"

namespace convoy::detail {

/// Gives a batch module its tables as columns with offsets. The tables of a batch source or a batch
/// producer lie so already. Others, and those from which a filter has taken events, are copied.
class ColumnPacker final : public BatchScope {
 public:
  /// `events` are those that the node runs for.
  ColumnPacker(Batch& batch, int node, const std::vector<int>& events,
               const std::unique_ptr<PaddingCheck>& padding)
      : batch_(batch),
        node_(node),
        planned_(batch.job.plan.nodes[node]),
        events_(events),
        padding_(padding) {}

  /// Forgets the last batch.
  void reset();
  /// The offsets have to be known on the host. This records a fetch of the sizes of those inputs
  /// that kernels have filled, and returns whether there are any to wait for.
  bool fetchSizes();

  PackedTable pack(const Link& link, Place place) override;
  TableRef makePacked(const OutputSpec& output, Offsets offsets) override;
  std::span<const double> weights() override;
  void fail(int event, const std::string& message) override {
    batch_.failEvent(node_, event, message);
  }
  std::shared_ptr<void> keep(const void* address) override {
    return batch_.device().memory().keep(address);
  }

 private:
  TableRef allocate(Arena& arena, std::int64_t rows, const Schema& schema);
  void copyRows(int product, const Schema& from, const PackedTable& packed);

  Batch& batch_;
  const int node_;
  const Node& planned_;
  const std::vector<int>& events_;
  const std::unique_ptr<PaddingCheck>& padding_;
  std::map<int, const int*> fetchedSizes_;  ///< By product, and then by event.
  std::deque<std::vector<std::int64_t>> offsets_;
  std::vector<double> weights_;
  std::map<const Link*, Schema> packedSchemas_;
};

}  // namespace convoy::detail
