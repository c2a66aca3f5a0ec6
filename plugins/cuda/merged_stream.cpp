#include "merged_stream.hpp"

#include <optional>

#include <convoy/detail/scope.hpp>

namespace convoy::cuda {

namespace {

/// Null if the launch has an attribute that has to be passed on as it is.
std::optional<LaunchKind> kindOf(cudaKernel_t kernel, const cudaLaunchConfig_t& config) {
  LaunchKind kind{kernel, {config.blockDim.x, config.blockDim.y, config.blockDim.z}};
  for (const auto& [id, padding, value] : std::span(config.attrs, config.numAttrs)) {
    switch (id) {
      case cudaLaunchAttributeCooperative: kind.cooperative = value.cooperative != 0; break;
      case cudaLaunchAttributeClusterDimension:
        kind.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
        break;
      // These are hints, which change no result.
      case cudaLaunchAttributeIgnore:
      case cudaLaunchAttributeAccessPolicyWindow:
      case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      case cudaLaunchAttributePreferredSharedMemoryCarveout:
      case cudaLaunchAttributePriority:
      case cudaLaunchAttributeProgrammaticStreamSerialization: break;
      default: return std::nullopt;
    }
  }
  return kind;
}

constexpr const char* outOfReach = "its memory is pageable, or lies on another card";

}  // namespace

void CudaMergedStream::open(detail::PlainCallRecorder& recorder) {
  select(ordinal_);
  recorder_ = &recorder;
  outer_ = std::exchange(current(), this);
}

void CudaMergedStream::close() {
  current() = outer_;
  writers_.clear();
  memory_.forget();
  hasPassedOn = awaitsErrorCheck = false;
  const cudaError_t unchecked = cudaGetLastError();
  attempt([&] {
    checkDecoy();
    check(unchecked, "a CUDA call of the module's");
    if (!releases_.empty()) recorder_->flush();
    return Answer{};
  });
  for (const auto& free : std::exchange(releases_, {})) release(free(recorder_->realStream()));
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void CudaMergedStream::checkDecoy() const {
  const DecoyStream::Use use = decoy_.use();
  if (use == DecoyStream::Use::Wait) {
    throw Error(
        "there was a wait for gpu.mergedStream() or for the whole card, but calls on that stream "
        "run only once the batch is recorded. Wait with co_await gpu.fetch, and give Thrust "
        "par_nosync; or use gpu.stream(), or a batch producer");
  }
  if (use == DecoyStream::Use::Work) {
    throw Error(
        "Convoy cannot see one of its calls on gpu.mergedStream(). Give a library such as cuBLAS "
        "gpu.stream(), or call it from a batch producer. Build a library of your own with "
        "convoy_merge_launches");
  }
}

template <class Handle>
InterceptedCalls::Answer CudaMergedStream::attempt(const Handle& handle) noexcept {
  try {
    if (!failure_) return handle();
  } catch (...) {
    failure_ = std::current_exception();
  }
  return {cudaErrorNotPermitted};
}

InterceptedCalls::Answer CudaMergedStream::runNow(std::string_view call, const char* reason) {
  checkDecoy();  // Otherwise kernels would run on what a lost call has left unwritten.
  if (reason != nullptr) recorder_->noteUnmerged(call, reason);
  if (!writers_.empty()) writers_.clear();
  recorder_->flush();
  return {.stream = recorder_->realStream()};
}

InterceptedCalls::Answer CudaMergedStream::launch(cudaKernel_t kernel,
                                                  const cudaLaunchConfig_t& config,
                                                  void** arguments) noexcept {
  return attempt([&] {
    const std::optional<LaunchKind> kind = kindOf(kernel, config);
    if (!kind)
      return runNow("what surrounds a launch", "that has an attribute which Convoy does not know");
    PlainKernel& plain = kernels_.try_emplace(*kind, *kind, card_).first->second;
    if (recorder_->hasRealStream())
      return runNow(plain.name(), "the module also uses gpu.stream()");
    // CUDA then gives the error that it would on any other stream.
    if (!plain.isValid(config)) return runNow();
    if (const char* reason = plain.whyNotRecorded()) return runNow(plain.name(), reason);
    plain.record(*recorder_, config, arguments);
    return Answer{};
  });
}

InterceptedCalls::Answer CudaMergedStream::fill(void* target, int value,
                                                std::size_t bytes) noexcept {
  return attempt([&] {
    if (bytes == 0) return Answer{};
    std::byte* to = memory_.locate(target).onCard;
    if (to == nullptr) return runNow("what surrounds cudaMemsetAsync", outOfReach);
    return recordWrite({to, nullptr, bytes, static_cast<unsigned char>(value)});
  });
}

InterceptedCalls::Answer CudaMergedStream::copy(void* target, const void* source,
                                                std::size_t bytes) noexcept {
  return attempt([&] {
    if (bytes == 0) return Answer{};
    std::byte* to = memory_.locate(target).onCard;
    const MemoryLocator::Place origin = memory_.locate(source);
    // CUDA reads pageable memory before the call returns, and any other when the stream gets there.
    const void* from =
        to != nullptr && origin.pageable ? recorder_->stage(source, bytes) : origin.onCard;
    if (to == nullptr || from == nullptr)
      return runNow("what surrounds cudaMemcpyAsync", outOfReach);
    return recordWrite({to, static_cast<const std::byte*>(from), bytes, 0});
  });
}

InterceptedCalls::Answer CudaMergedStream::recordWrite(const ByteRange& range) {
  if (recorder_->hasRealStream() || range.words() > detail::mostRows) return runNow();
  const int event = recorder_->currentEvent();
  if (writers_.try_emplace(range.target, event).first->second != event) {
    throw Error(
        "two events fill or copy to the same memory on gpu.mergedStream(), where they run side by "
        "side. Give each its own, from gpu.scratch, or use gpu.stream()");
  }
  using Stored = detail::OneArgument<ByteRange>;
  void* entry = recorder_->record(
      writeBytes_, {static_cast<int>(range.words()), detail::forEachThreads}, nullptr);
  new (&static_cast<detail::Entry<Stored>*>(entry)->arguments) Stored(range);
  return {};
}

InterceptedCalls::Answer CudaMergedStream::passOn(const char* call, const char* reason) noexcept {
  return attempt([&] { return runNow(call, reason); });
}

InterceptedCalls::Answer CudaMergedStream::overtake() noexcept {
  return attempt([&] { return Answer{.stream = recorder_->realStream()}; });
}

InterceptedCalls::Answer CudaMergedStream::defer(
    std::function<cudaError_t(cudaStream_t)> release) noexcept {
  releases_.push_back(std::move(release));
  return {};
}

InterceptedCalls::Answer CudaMergedStream::refuse(const char* why) noexcept {
  return attempt([&]() -> Answer { throw Error(why); });
}

}  // namespace convoy::cuda
