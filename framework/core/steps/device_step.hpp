#pragma once

#include "steps/module_step.hpp"

namespace convoy::detail {

/// Calls a module that has kernels, and is the `DeviceScope` behind its contexts.
class DeviceStep final : public ModuleStep, private DeviceScope, private PlainCallRecorder {
 public:
  DeviceStep(Batch& batch, int node);

 private:
  /// What is kept for an output that kernels may append to.
  struct Appended {
    AlarmCause overflow;
    Counter* counters = nullptr;  ///< By event, on the device. They are staged on first use.
  };

  bool advance(int round) override;
  bool mustAwaitEarlierKernels();
  bool callWithMergedStream();
  void finish();

  void beforeEvent(int event) override;
  void afterEvent() override;
  void afterThrow() noexcept override;
  void* record(const KernelInfo& kernel, const Grid& grid, const Counter* counter) override;
  void submit() override;
  CUstream_st* stream() override;
  CUstream_st* mergedStream() override;
  const void* selectCard() override;
  void* scratch(std::int64_t count, std::size_t bytesEach) override;
  void* stage(const void* data, std::size_t bytes) override;
  Alarm alarm(const char* message) override;
  MaskWord* maskWord() override;
  Counter* counterOf(const OutputSpec& output) override;
  const TableRef* fetch(const TableRef& table, const Schema& schema) override;

  void flush() override;
  CUstream_st* realStream() override { return recorder_.useStream().native(); }
  bool hasRealStream() const override { return native_; }
  int currentEvent() const override { return event_; }
  void noteUnmerged(std::string_view call, const char* reason) override;

  void requireCudaProducer(const char* function) const;
  void stageCounters(Appended& table);
  void countMoved(std::size_t bytes);

  StreamRecorder& recorder_;
  int event_ = 0;
  bool awaitingEarlierKernels_ = false;
  bool fetching_ = false;           ///< An event has asked for a fetch in this round.
  bool native_ = false;             ///< The module has been given the stream in this batch.
  MergedStream* merged_ = nullptr;  ///< Set once the module has been given that in this batch.
  std::map<const Schema*, const ColumnMap*> fetchMaps_;
  std::map<const OutputSpec*, Appended> appended_;
  std::map<std::string, AlarmCause, std::less<>> checkSites_;
};

}  // namespace convoy::detail
