/// The current device, the last error, and the properties of devices and kernels. Libraries ask for
/// these again in each of their calls, and the runtime would answer under a lock that all threads
/// share.
#pragma once

#include "cuda/calls/other_calls.hpp"

namespace convoy::cuda {

cudaError_t inEvent(Call<"cudaGetDevice"> call, auto* /*real*/, int* device) {
  if (device == nullptr) return cudaErrorInvalidValue;
  *device = call.event->device;
  return cudaSuccess;
}

cudaError_t inEvent(Call<"cudaSetDevice"> call, auto* real, int device) {
  EventStream& event = *call.event;
  if (device == event.device && !event.hasUnseenCalls()) return cudaSuccess;
  event.unmerge("cudaSetDevice", "the event goes to another device");
  event.wait();
  const cudaError_t status = real(device);
  if (status == cudaSuccess) event.device = device;
  return status;
}

template <CallName Name>
inline constexpr bool asksForLastError = Name.isOneOf({"cudaGetLastError", "cudaPeekAtLastError"});

template <CallName Name>
  requires asksForLastError<Name>
cudaError_t inEvent(Call<Name> call, auto* /*real*/) {
  EventStream& event = *call.event;
  if (event.isImmediate()) {
    if (const cudaError_t unseen = call.library.getLastError(); unseen != cudaSuccess)
      event.lastError = unseen;
  }
  return Name.text() == "cudaGetLastError" ? std::exchange(event.lastError, cudaSuccess)
                                           : event.lastError;
}

/// The attributes that have been set for kernels, by device, function and attribute.
struct KernelSettings {
  using Values = std::map<std::tuple<int, const void*, int>, int>;
  std::mutex mutex;
  Values values;
  std::atomic<std::uint64_t> changes = 0;
};

/// Each thread remembers the answers, until an attribute of some kernel changes.
template <CallName Name, class Answer, class... Question>
  requires(Name.isOneOf({"cudaDeviceGetAttribute", "cudaDriverGetVersion", "cudaFuncGetAttributes",
                         "cudaGetDeviceCount", "cudaGetDeviceProperties",
                         "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                         "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
                         "cudaRuntimeGetVersion"}))
cudaError_t inEvent(Call<Name> call, auto* real, Answer* answer, Question... question) {
  constexpr std::size_t mostAnswers = 4096;
  thread_local std::map<std::tuple<int, Question...>, Answer> known;
  thread_local std::uint64_t seenChanges = 0;
  if (const std::uint64_t now = forever<KernelSettings>().changes;
      std::exchange(seenChanges, now) != now || known.size() > mostAnswers)
    known.clear();
  const std::tuple key(call.event->device, question...);
  if (const auto found = known.find(key); found != known.end() && answer != nullptr) {
    *answer = found->second;
    return cudaSuccess;
  }
  const cudaError_t status = real(answer, question...);
  if (status == cudaSuccess) known.emplace(key, *answer);
  return status;
}

/// An event never lowers a kernel's limit of shared memory, since another event's launch may have
/// been recorded under the higher one.
template <CallName Name>
  requires(Name.isOneOf({"cudaFuncSetAttribute", "cudaFuncSetCacheConfig"}))
cudaError_t anywhere(Call<Name> call, auto* real, const void* function, auto... setting) {
  const std::array<int, sizeof...(setting)> words{setting...};
  const int attribute = words.size() == 2 ? words[0] : -1, value = words.back();
  auto& settings = forever<KernelSettings>();
  if (call.event == nullptr) {
    const std::scoped_lock lock(settings.mutex);
    const auto changed = onExit([&] { ++settings.changes; });
    settings.values.clear();
    return real(function, setting...);
  }
  const std::tuple key(call.event->device, function, attribute);
  const auto isSetIn = [&](const KernelSettings::Values& values) {
    const auto found = values.find(key);
    return found != values.end() &&
           (value == found->second || (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
                                       0 <= value && value < found->second));
  };
  thread_local std::pair<std::uint64_t, KernelSettings::Values> seen;
  if (seen.first == settings.changes && isSetIn(seen.second)) return cudaSuccess;
  const std::scoped_lock lock(settings.mutex);
  if (!isSetIn(settings.values)) {
    if (const cudaError_t status = real(function, setting...); status != cudaSuccess) return status;
    settings.values[key] = value;
    ++settings.changes;
  }
  seen = {settings.changes, settings.values};
  return cudaSuccess;
}

}  // namespace convoy::cuda
