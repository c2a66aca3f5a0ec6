/// Copies and fills, in one or two dimensions. They are merged as launches of `writeBytes`.
#pragma once

#include <cstring>

#include "cuda/byte_kernels.hpp"
#include "cuda/calls/allocations.hpp"
#include "cuda/calls/launches.hpp"

namespace convoy::cuda {

inline void copyOnHost(const ByteRange& range) {
  for (std::size_t row = 0; row < range.rows; ++row) {
    std::memmove(range.target + row * range.targetPitch, range.source + row * range.sourcePitch,
                 range.width);
  }
}

/// Both ends must be addresses for kernels, and the event must have its turn.
inline void recordWrite(StepState& step, const ByteRange& range) {
  using Stored = detail::OneArgument<ByteRange>;
  void* entry = step.batch.record(
      step.gpu.writeBytes, {static_cast<int>(range.words()), detail::forEachThreads}, nullptr);
  new (&static_cast<detail::Entry<Stored>*>(entry)->arguments) Stored(range);
}

/// Catches the commonest mistake in a port: a buffer that the module keeps for all its events.
inline void checkSoleWriter(EventStream& event, const void* target) {
  StepState& step = event.step;
  if (std::exchange(step.epochOfWriters, step.timeline.current()) != step.timeline.current())
    step.writers.clear();
  if (step.writers.try_emplace(target, event.serial()).first->second == event.serial()) return;
  // The first of the two cannot be trusted either, so it would not do to skip this one.
  try {
    throw Error(
        "two events fill or copy to the same memory, but they run side by side. Give each its own, "
        "from gpu.scratch, cudaMalloc or a SlotState");
  } catch (const Error&) {
    step.batch.fail(detail::DeviceScope::wholeBatch);
    throw;
  }
}

/// CUDA reads pageable memory before the call returns, and any other when the stream gets there.
inline void recordCopy(EventStream& event, ByteRange range, bool fromPageable) {
  checkSoleWriter(event, range.target);
  const EventStream::Turn turn(event);
  if (fromPageable) {
    std::vector<std::byte> packed(range.rows > 1 ? range.rows * range.width : 0);
    if (range.rows > 1) copyOnHost(range.withTarget(packed.data(), range.width));
    const void* staged =
        turn->stage(range.rows > 1 ? packed.data() : range.source, range.rows * range.width);
    range = range.withSource(static_cast<const std::byte*>(staged), range.width);
  }
  recordWrite(event.step, range);
}

/// A copy into pageable memory returns once it is complete. It goes through pinned memory.
inline cudaError_t download(EventStream& event, const ByteRange& range) {
  void* room = nullptr;
  const cudaError_t status =
      allocate(event, detail::Space::Pinned, &room, range.rows * range.width);
  if (status != cudaSuccess) return status;
  auto* pinned = static_cast<std::byte*>(room);
  const Heap::Piece piece = *Heap::claim(pinned, &event.step.timeline.heap);
  const auto release = onExit([&] {
    event.here().isReached() ? Heap::release(piece, true) : event.freed.push_back(piece);
  });
  {
    const EventStream::Turn turn(event);
    recordWrite(event.step, range.withTarget(pinned, range.width));
  }
  event.wait();
  if (event.isDoomed()) return event.refuse();
  copyOnHost(range.withSource(pinned, range.width));
  return cudaSuccess;
}

/// Returns nothing if the copy or fill is one that CUDA has to make, or to refuse.
inline std::optional<cudaError_t> merge(EventStream& event, ByteRange range, bool isFill,
                                        bool blocks) {
  const auto find = [&](const std::byte* memory, std::size_t pitch) -> std::optional<Location> {
    const Location found = event.isOnStack(memory) ? Location{} : locate(memory);
    const bool isInReach =
        found.isPageable() || (found.onGpu != nullptr && (found.type != cudaMemoryTypeDevice ||
                                                          found.device == event.step.gpu.ordinal));
    const bool fits = range.width <= pitch && range.width <= found.bytes &&
                      range.rows - 1 <= (found.bytes - range.width) / pitch;
    return memory != nullptr && isInReach && fits ? std::optional(found) : std::nullopt;
  };
  const std::optional<Location> to = find(range.target, range.targetPitch);
  const std::optional<Location> from = isFill ? to : find(range.source, range.sourcePitch);
  if (!to || !from || (isFill && to->isPageable()) || range.rows > detail::mostRows / range.width)
    return std::nullopt;

  const bool isOnHost = !isFill && to->isOnHost() && from->isOnHost();
  if (isOnHost) {
    event.wait();
    if (event.isDoomed()) return event.refuse();
    copyOnHost(range);
    return cudaSuccess;
  }
  if (!isFill && !from->isPageable()) range.source = from->onGpu;
  if (to->isPageable()) return download(event, range);
  range.target = to->onGpu;
  recordCopy(event, range, from->isPageable());
  event.awaitsData |= to->type != cudaMemoryTypeDevice;
  if (blocks && (to->type != cudaMemoryTypeDevice || from->type != cudaMemoryTypeDevice))
    event.wait();
  return event.isDoomed() ? event.refuse() : cudaSuccess;
}

/// A call without a stream `blocks`, unless all of its memory is the device's.
inline cudaError_t write(const Caller& call, const ByteRange& range, bool isFill,
                         cudaMemcpyKind kind, std::optional<cudaStream_t> given) {
  EventStream& event = *call.event;
  if (event.isDoomed()) return event.refuse();
  if (range.width == 0 || range.rows == 0) return cudaSuccess;
  guardExposedVariables(event);
  cudaStream_t stream = given.value_or(call.defaultStream);
  return onStream(event, stream, [&] {
    if (!event.isImmediate()) {
      if (const std::optional<cudaError_t> status = merge(event, range, isFill, !given))
        return *status;
      event.unmerge("a copy or a fill", "it has over 1 GiB, or memory that the GPU cannot reach");
    }
    const auto& [target, source, width, rows, targetPitch, sourcePitch, value] = range;
    cudaStream_t on = event.realStreamFor(stream);
    const cudaError_t status =
        isFill ? (rows == 1 ? cudaMemsetAsync(target, value, width, on)
                            : cudaMemset2DAsync(target, targetPitch, value, width, rows, on))
        : rows == 1
            ? cudaMemcpyAsync(target, source, width, kind, on)
            : cudaMemcpy2DAsync(target, targetPitch, source, sourcePitch, width, rows, kind, on);
    event.awaitsData |= !isFill;
    if (!given && status == cudaSuccess) event.wait();
    return event.isDoomed() ? event.refuse() : status;
  });
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMemcpy2D", "cudaMemcpy2DAsync"}))
cudaError_t inEvent(Call<Name> call, auto* /*real*/, void* target, std::size_t targetPitch,
                    const void* source, std::size_t sourcePitch, std::size_t width,
                    std::size_t rows, cudaMemcpyKind kind, auto... stream) {
  return write(call,
               {static_cast<std::byte*>(target), static_cast<const std::byte*>(source), width, rows,
                targetPitch, sourcePitch, 0},
               false, kind, {stream...});
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMemcpy", "cudaMemcpyAsync"}))
cudaError_t inEvent(Call<Name> call, auto* real, void* target, const void* source,
                    std::size_t bytes, cudaMemcpyKind kind, auto... stream) {
  return inEvent(Call<"cudaMemcpy2D">{call}, real, target, bytes, source, bytes, bytes, 1, kind,
                 stream...);
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMemset2D", "cudaMemset2DAsync"}))
cudaError_t inEvent(Call<Name> call, auto* /*real*/, void* target, std::size_t pitch, int value,
                    std::size_t width, std::size_t rows, auto... stream) {
  return write(call,
               {static_cast<std::byte*>(target), nullptr, width, rows, pitch, 0,
                static_cast<unsigned char>(value)},
               true, cudaMemcpyDefault, {stream...});
}

template <CallName Name>
  requires(Name.isOneOf({"cudaMemset", "cudaMemsetAsync"}))
cudaError_t inEvent(Call<Name> call, auto* real, void* target, int value, std::size_t bytes,
                    auto... stream) {
  return inEvent(Call<"cudaMemset2D">{call}, real, target, bytes, value, bytes, 1, stream...);
}

}  // namespace convoy::cuda
