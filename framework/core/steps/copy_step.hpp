/// The steps of the nodes that the plan adds between a product and its readers.
#pragma once

#include "steps/step.hpp"

namespace convoy::detail {

/// Uploads, downloads or converts one product for a whole batch, in one operation. A download with
/// no product waits for the decisions of a filter.
class CopyStep final : public Step {
 public:
  using Step::Step;

 private:
  bool advance(int round) override;
  bool transferPacked();
  bool transferAsOneRange();
  void copyByKernel();
  void convertOnHost();
  void finishDownload();
  /// Makes room for the copy of a table.
  TableRef allocateLike(const TableRef& table);
  const Product& copy() const { return batch.job.plan.products[planned.outputs[0]]; }
  StoredProduct& from() const { return batch.products[planned.inputs[0]]; }
  StoredProduct& to() const { return batch.products[planned.outputs[0]]; }

  int* sizes_ = nullptr;  ///< By event, where a download by kernel leaves the numbers of rows.
};

}  // namespace convoy::detail
