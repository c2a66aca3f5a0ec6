#pragma once

#include <convoy/batch.hpp>

#include "view.hpp"

namespace convoy::python {

/// Shows the tables of one batch to Python where they lie, on the host or on the device. Memory
/// that Python still has views of when this is destroyed serves no later batch.
class Exporter {
 public:
  explicit Exporter(detail::EventLoop& loop);
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  ~Exporter();

  EventBatch& batch() { return batch_; }
  /// Null on the host.
  BatchContext* gpu() { return gpu_ ? &*gpu_ : nullptr; }

  /// The table with a view for each column, and its offsets on the host.
  std::pair<TableView, Offsets> table(const detail::InputSpec& input, int index = 0);
  /// The events' numbers, runs, luminosity blocks and weights.
  TableView events();

  /// Enqueues the work that fills the views, and returns the stream, if the device has one.
  CUstream_st* takeStream() { return gpu_ ? gpu_->stream() : nullptr; }
  /// Has the libraries that take the views wait for all that is in the stream by now. Returns the
  /// stream's GPU.
  std::optional<int> markReady(CUstream_st* stream);
  /// Whether the address is in one of the tables.
  bool shows(const void* address) const;

 private:
  template <class T>
  View copyOf(std::span<const T> values);

  detail::EventLoop& loop_;
  EventBatch batch_;
  std::optional<BatchContext> gpu_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::vector<std::span<const std::byte>> shown_;  ///< The batch's own memory.
};

}  // namespace convoy::python
