/// Device and pinned memory. An event gets it from the GPU's pool, within the job's budget.
#pragma once

#include "cuda/calls/other_calls.hpp"

namespace convoy::cuda {

inline cudaError_t allocate(EventStream& event, detail::Space space, void** memory,
                            std::size_t bytes) {
  if (memory == nullptr) return cudaErrorInvalidValue;
  *memory = nullptr;
  if (event.isDoomed()) event.refuse();
  if (bytes == 0) return cudaSuccess;
  StepState& step = event.step;
  detail::BlockSource& pool = step.batch.memory();
  const bool isAlone = step.batch.hasAllMemory();
  for (bool isFirstTry = true;; isFirstTry = false) {
    try {
      *memory = step.timeline.heap.allocate(pool, space, std::min<std::size_t>(bytes, INT64_MAX),
                                            event.serial(), isAlone || !step.merges);
      return cudaSuccess;
    } catch (const detail::OutOfMemory&) {
      // The batch is run again with more room. Only if that cannot help does the code get CUDA's
      // error, which it may answer by emptying a cache of its own.
      if (!isAlone && bytes <= pool.limit()) throw;
      event.shortage = std::current_exception();
      if (!isAlone || !isFirstTry) return cudaErrorMemoryAllocation;
    }
    event.wait();
    step.timeline.finish(step.timeline.latest());
    forever<RunningBatches>().releaseDespite(step.timeline);
    step.timeline.heap.trim();
  }
}

/// A library that Convoy cannot see would free a piece of the pool as if it were CUDA's own.
inline bool isServed(const Caller& call) {
  return call.event != nullptr && !call.event->hasUnseenCalls() &&
         call.event->device == call.event->step.gpu.ordinal;
}

inline cudaError_t noteAllocation(cudaError_t status) {
  noteAllocation();
  return status;
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMalloc", "cudaMallocHost", "cudaHostAlloc"}))
cudaError_t anywhere(Call<Name> call, auto* real, void** memory, std::size_t bytes, auto... flags) {
  if (Name.text() != "cudaMalloc") call.library.noteMappedMemory();
  if (!isServed(call)) return noteAllocation(real(memory, bytes, flags...));
  using enum detail::Space;
  return allocate(*call.event, Name.text() == "cudaMalloc" ? Device : Pinned, memory, bytes);
}

cudaError_t anywhere(Call<"cudaMallocPitch"> call, auto* real, void** memory, std::size_t* pitch,
                     std::size_t width, std::size_t rows) {
  if (!isServed(call) || pitch == nullptr || width > INT32_MAX || rows > INT32_MAX)
    return noteAllocation(real(memory, pitch, width, rows));
  *pitch = (width + Heap::alignment - 1) / Heap::alignment * Heap::alignment;
  return allocate(*call.event, detail::Space::Device, memory, *pitch * rows);
}

cudaError_t anywhere(Call<"cudaMallocAsync"> call, auto* real, void** memory, std::size_t bytes,
                     cudaStream_t stream) {
  EventStream* event = call.event;
  // In a graph, the allocation is a node.
  if (!isServed(call) || (event->isImmediate() && event->unmerge().isCapturing()))
    return noteAllocation(forward(call, real, memory, bytes, stream));
  const auto own = std::ranges::find_if(event->freed, [&](const Heap::Piece& piece) {
    return piece.space == detail::Space::Device && bytes <= piece.bytes &&
           piece.bytes / 2 <= std::max(bytes, Heap::alignment);
  });
  if (own == event->freed.end() || memory == nullptr || bytes == 0)
    return allocate(*event, detail::Space::Device, memory, bytes);
  Heap::revive(*own, own->heap == &event->step.timeline.heap ? event->serial() : UINT64_MAX);
  *memory = own->data;
  event->freed.erase(own);
  return cudaSuccess;
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMallocManaged", "cudaMalloc3D", "cudaHostRegister"}))
cudaError_t anywhere(Call<Name> call, auto* real, auto... arguments) {
  if (Name.text() != "cudaMalloc3D") call.library.noteMappedMemory();
  if (call.event != nullptr && Name.text() == "cudaHostRegister")
    call.event->hasRegisteredMemory = true;
  return noteAllocation(real(arguments...));
}

inline std::optional<Heap::Piece> claim(const Caller& call, const void* memory) {
  return Heap::claim(memory, call.event != nullptr ? &call.event->step.timeline.heap : nullptr);
}

/// Memory that is CUDA's own may be in use by the recorded calls of any event.
inline cudaError_t releaseForReal(auto* real, auto... arguments) {
  forever<RunningBatches>().finishAll();
  noteRelease();
  return real(arguments...);
}

/// CUDA waits for the device before it frees, and code relies on that.
template <CallName Name>
  requires(Name.isOneOf({"cudaFree", "cudaFreeHost", "cudaHostUnregister"}))
cudaError_t anywhere(Call<Name> call, auto* real, void* memory) {
  EventStream* event = call.event;
  if (memory == nullptr) return event != nullptr ? cudaSuccess : real(memory);
  if (event != nullptr) event->wait();
  const std::optional<Heap::Piece> piece =
      Name.text() == "cudaHostUnregister" ? std::nullopt : claim(call, memory);
  if (!piece) {
    if (isServed(call)) event->note(Name.text(), "its memory is not from Convoy's pools");
    return releaseForReal(real, memory);
  }
  if (piece->data == nullptr) return cudaErrorInvalidValue;
  if (event == nullptr && std::exchange(hasEnqueuedOutside(), false))
    release(cudaDeviceSynchronize());
  // A cache frees under its lock, and what it frees may have served other events.
  if (event != nullptr && piece->heap == &event->step.timeline.heap &&
      piece->owner == event->serial() && !event->holdsLock()) {
    Heap::release(*piece, true);
  } else {
    forever<RunningBatches>().releaseAfterAll(*piece);
  }
  return cudaSuccess;
}

cudaError_t anywhere(Call<"cudaFreeAsync"> call, auto* real, void* memory, cudaStream_t stream) {
  if (memory == nullptr) return cudaSuccess;
  const std::optional<Heap::Piece> piece = claim(call, memory);
  if (!piece) {
    if (call.event != nullptr)
      call.event->unmerge("cudaFreeAsync", "its memory is not from Convoy's pools");
    noteRelease();
    return forward(call, real, memory, stream);
  }
  if (piece->data == nullptr) return cudaErrorInvalidValue;
  if (call.event == nullptr) {
    if (!isMadeUp(stream)) release(cudaStreamSynchronize(stream));
    forever<RunningBatches>().releaseAfterAll(*piece);
  } else {
    call.event->freed.push_back(*piece);
    call.event->join(stream);
  }
  return cudaSuccess;
}

cudaError_t inEvent(Call<"cudaPointerGetAttributes"> /*call*/, auto* real,
                    cudaPointerAttributes* attributes, const void* memory) {
  const Location found = locate(memory);
  if (attributes == nullptr || found.isPageable()) return real(attributes, memory);
  *attributes = {};
  attributes->type = found.type;
  attributes->device = found.device;
  attributes->devicePointer = found.onGpu;
  if (found.type != cudaMemoryTypeDevice) attributes->hostPointer = const_cast<void*>(memory);
  return cudaSuccess;
}

cudaError_t inEvent(Call<"cudaHostGetDevicePointer"> /*call*/, auto* real, void** onGpu,
                    void* onHost, unsigned flags) {
  const Location found = locate(onHost);
  if (onGpu == nullptr || flags != 0 || found.type != cudaMemoryTypeHost)
    return real(onGpu, onHost, flags);
  *onGpu = found.onGpu;
  return cudaSuccess;
}

}  // namespace convoy::cuda
