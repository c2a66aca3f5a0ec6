#pragma once

#include "batch/batch.hpp"

namespace convoy::detail {

/// Under `--debug`, finds a write just past the end of a table. Each column then has a few rows
/// more, which are painted when the table is made and looked at when its module has ended.
class OverrunCheck final : public PaddingCheck {
 public:
  OverrunCheck(Batch& batch, int node) : batch_(batch), node_(node) {}

  void paint(const OutputSpec& output, int event, const TableRef& table) override;
  void check() override;

 private:
  struct Guarded {
    int product, event;
    TableRef margin;
    TableRef copy;  ///< On the host. It has the paint, and later what has become of that.
  };

  void copy(const Guarded& table, const TableRef& from, const TableRef& to);

  Batch& batch_;
  const int node_;
  std::vector<Guarded> tables_;
  std::deque<std::vector<std::byte>> hostCopies_;
};

}  // namespace convoy::detail
