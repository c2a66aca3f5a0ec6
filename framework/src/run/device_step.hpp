#pragma once

#include "run/module_step.hpp"

namespace convoy::detail {

/// Calls a device producer, and is the `DeviceScope` behind its contexts.
class DeviceStep final : public ModuleStep, private DeviceScope {
 public:
  DeviceStep(Traversal& traversal, int node);

 private:
  bool advance(int round) override;
  void beforeEvent(int event) override;
  void afterEvent() override;

  void* record(const KernelInfo& kernel, const Grid& grid) override;
  void submit() override;
  CUstream_st* stream() override;
  void* scratch(std::int64_t count, std::size_t bytesEach) override;
  void* stage(const void* data, std::size_t bytes) override;
  Alarm alarm(const char* message) override;
  Alarm overflowAlarm(const OutputSpec& output) override;
  const TableRef* fetch(const Fetch& what) override;

  std::byte* allocateIn(Arena& arena, std::size_t bytes);
  void countMoved(std::size_t bytes);

  Lane& lane_;
  Tally& tally_;
  int event_ = 0;
  bool fetching_ = false;
  bool native_ = false;  ///< The producer has been given the stream in this batch.
  std::map<const OutputSpec*, FaultSite> overflowSites_;
  std::map<std::string, FaultSite, std::less<>> checkSites_;
};

}  // namespace convoy::detail
