#pragma once

#include "steps/module_step.hpp"

namespace convoy::detail {

/// Calls a module that has kernels, and is the `DeviceScope` behind its contexts.
class DeviceStep final : public ModuleStep, private BatchStream {
 public:
  DeviceStep(Batch& batch, int node);
  ~DeviceStep() override;

 private:
  enum class Phase : std::uint8_t { AwaitingEarlierKernels, Calling, AwaitingOwnKernels };
  /// What is kept for an output that kernels may append to.
  struct Appended {
    AlarmCause overflow;
    Counter* counters = nullptr;  ///< By event, on the device. They are staged on first use.
  };

  bool advance(int round) override;
  bool mustAwaitEarlierKernels();
  bool mustAwaitOwnKernels() const;
  bool runRound();
  void finish();
  void drained() override;
  std::size_t endBatch() override;
  int stateSet() override { return streams_ != nullptr ? streams_->stateSet() : 0; }

  void beforeEvent(int event) override;
  void afterEvent() override;
  bool atAwait(bool forReply) override;
  void afterThrow() noexcept override;
  void* record(const KernelInfo& kernel, const Grid& grid, const Counter* counter) override;
  void afterCall() override;
  CUstream_st* stream() override;
  CUstream_st* mergedStream() override;
  const void* selectDevice() override;
  void* scratch(std::int64_t count, std::size_t bytesEach) override;
  void zero(void* memory, int bytes) override;
  void* stage(const void* data, std::size_t bytes) override;
  Alarm alarm(const char* message) override;
  MaskWord* maskWord() override;
  Counter* counterOf(const OutputSpec& output) override;
  const TableRef* fetch(const TableRef& table, const Schema& schema) override;

  void flush() override;
  void endMerging() override { recorder_.endMerging(); }
  Stream& realStream() override { return recorder_.useStream(); }
  void noteUnmerged(std::string_view call, const char* reason) override;
  bool suspend() override;
  [[noreturn]] void abandon() override { frames.abandon(); }
  bool hasAlarm(int event) const override { return batch.events.hasAlarm(event); }
  void fail(int event) override {
    batch.failures.recordException(node, event, event != wholeBatch);
  }
  BlockSource& memory() override { return batch.device().memory(); }
  bool hasAllMemory() const override { return batch.extent().hasAllMemory; }

  void requireCudaProducer(const char* function) const;
  void stageCounters(Appended& table);
  void countMoved(std::size_t bytes);

  StreamRecorder& recorder_;
  int event_ = 0;
  Phase phase_ = Phase::Calling;
  bool awaitsStream_ = false;  ///< Some event has fetched or waited in this round.
  bool native_ = false;        ///< The module has been given the stream in this batch.
  std::vector<std::unique_ptr<EventStreams>> streamsByDevice_;
  EventStreams* streams_ = nullptr;  ///< Those of this batch, for a `CudaProducer`.
  std::map<const Schema*, const ColumnMap*> fetchMaps_;
  std::map<const OutputSpec*, Appended> appended_;
  std::map<std::string, AlarmCause, std::less<>> checkSites_;
};

}  // namespace convoy::detail
