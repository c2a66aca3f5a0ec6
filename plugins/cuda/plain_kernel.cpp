#include "plain_kernel.hpp"

#include <cstring>

#include "driver.hpp"
#include "kernel_name.hpp"

namespace convoy::cuda {

namespace {

dim3 shapeOf(const std::array<unsigned, 3>& sizes) { return {sizes[0], sizes[1], sizes[2]}; }

bool isWithin(dim3 shape, const int* limits) {
  // An extent of 0 wraps round.
  return shape.x - 1 < static_cast<unsigned>(limits[0]) &&
         shape.y - 1 < static_cast<unsigned>(limits[1]) &&
         shape.z - 1 < static_cast<unsigned>(limits[2]);
}

cudaFuncAttributes attributesOf(cudaKernel_t kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, static_cast<const void*>(kernel)), "loading a kernel");
  return attributes;
}

}  // namespace

PlainKernel::PlainKernel(const LaunchKind& kind, const cudaDeviceProp& card)
    : kind_(kind),
      card_(card),
      threads_(isWithin(shapeOf(kind.block), card.maxThreadsDim)
                   ? static_cast<int>(kind.block[0] * kind.block[1] * kind.block[2])
                   : INT_MAX) {
  const RelaxedCapture relaxed;
  const std::string symbol = symbolOf(kind.kernel);
  name_ = shortName(symbol);
  attributes_ = attributesOf(kind.kernel);
  const std::string twin = symbol + std::string(twinSuffix);
  const std::string obstacle = symbol + std::string(obstacleSuffix);
  for (cudaKernel_t other : kernelsBeside(kind.kernel)) {
    const std::string name = symbolOf(other);
    if (name.starts_with(obstacle)) {
      const int number = name.at(obstacle.size()) - '0';
      obstacle_ = obstacleTexts.at(number);
      whyNotRecorded_ = number == static_cast<int>(Obstacle::WritesVariable) ? obstacle_ : nullptr;
      placeArguments(std::stoul(name.substr(obstacle.size() + 1)));
    } else if (name.starts_with(twin)) {
      twin_ = other;
      obstacle_ = prepareTwin();
      whyNotRecorded_ = nullptr;
      placeArguments(std::stoul(name.substr(twin.size())));
    }
  }
}

void PlainKernel::placeArguments(std::size_t count) {
  EntryLayout layout;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t bytes = argumentBytes(kind_.kernel, index);
    arguments_.push_back({layout.add(bytes), bytes});
  }
  using enum detail::KernelInfo::Form;
  merged_ = {{name_.c_str(), layout.entryBytes(), Plain, nullptr, nullptr}, this};
  unmerged_ = {{name_.c_str(), layout.entryBytes(), PlainUnmerged, nullptr, nullptr}, this};
}

const char* PlainKernel::prepareTwin() {
  if (kind_.cooperative) return "it is a cooperative launch";
  if (kind_.cluster[0] != 0) return obstacleTexts[static_cast<int>(Obstacle::Clusters)];
  const cudaFuncAttributes attributes = attributesOf(twin_);
  if (attributes.maxThreadsPerBlock < threads_)
    return "its merged form needs too many registers for this block; give it __launch_bounds__";
  const void* function = twin_;
  // The next call clears the last error even if it succeeds.
  check(cudaPeekAtLastError(), "a CUDA call of the module's");
  // Always the same amount, since other threads launch the same function.
  check(cudaFuncSetAttribute(
            function, cudaFuncAttributeMaxDynamicSharedMemorySize,
            static_cast<int>(card_.sharedMemPerBlockOptin - attributes.sharedSizeBytes)),
        "cudaFuncSetAttribute");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&residentBlocks_, function, threads_, 0),
        "finding a kernel's occupancy");
  residentBlocks_ *= card_.multiProcessorCount;
  return nullptr;
}

bool PlainKernel::isValid(const cudaLaunchConfig_t& config) {
  const auto fitsShared = [&] {
    return config.dynamicSmemBytes <=
           static_cast<std::size_t>(attributes_.maxDynamicSharedSizeBytes);
  };
  if (!fitsShared())
    attributes_ = attributesOf(kind_.kernel);  // The module may have asked for more.
  return fitsShared() && threads_ <= attributes_.maxThreadsPerBlock &&
         isWithin(config.gridDim, card_.maxGridSize);
}

/// A grid that fills the card gains nothing from merging, and its twin is a little slower.
const char* PlainKernel::whyUnmerged(std::int64_t blocks, std::size_t sharedBytes) const {
  if (obstacle_ != nullptr) return obstacle_;
  bool fills = blocks >= residentBlocks_;
  if (sharedBytes > 0) {
    const std::size_t each =
        attributes_.sharedSizeBytes + sharedBytes + card_.reservedSharedMemPerBlock;
    fills |= std::cmp_greater_equal(
        blocks, card_.sharedMemPerMultiprocessor / each * card_.multiProcessorCount);
  }
  return fills ? "one event's grid fills the card" : nullptr;
}

void PlainKernel::record(detail::PlainCallRecorder& recorder, const cudaLaunchConfig_t& config,
                         void** arguments) const {
  const dim3 grid = config.gridDim;
  const std::int64_t blocks = std::int64_t{grid.x} * grid.y * grid.z;
  const char* unmerged = whyUnmerged(blocks, config.dynamicSmemBytes);
  if (unmerged != nullptr) recorder.noteUnmerged(name_, unmerged);
  const auto shared = static_cast<int>(config.dynamicSmemBytes);
  void* start =
      unmerged != nullptr
          ? recorder.record(unmerged_, {1, threads_, shared}, nullptr)
          : recorder.record(merged_, {static_cast<int>(blocks), threads_, shared}, nullptr);
  auto* entry = static_cast<PlainEntry*>(start);
  entry->grid = {grid.x, grid.y, grid.z};
  entry->sharedBytes = shared;
  for (const auto& [offset, bytes] : arguments_)
    std::memcpy(static_cast<std::byte*>(start) + offset, *arguments++, bytes);
}

void PlainKernel::launch(const detail::Launch& launch, cudaStream_t stream) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): only `record` makes these
  const PlainKernel& kernel = *static_cast<const Info*>(launch.kernel)->owner;
  launch.kernel == &kernel.merged_ ? kernel.launchTwin(launch, stream)
                                   : kernel.launchEach(launch, stream);
}

void PlainKernel::launchTwin(const detail::Launch& launch, cudaStream_t stream) const {
  const detail::ArgumentTable& table = launch.table;
  const auto launchFrom = [&](int first, dim3 grid, int searched) {
    const void* entries = static_cast<const std::byte*>(table.entries) + first * merged_.entryBytes;
    std::array<void*, 2> arguments{static_cast<void*>(&entries), &searched};
    check(cudaLaunchKernel(static_cast<const void*>(twin_), grid, shapeOf(kind_.block),
                           arguments.data(), launch.grid.sharedBytes, stream),
          "the launch");
  };
  if (table.teamsEach == 0) {
    launchFrom(0, table.teams, table.count);
    return;
  }
  const int mostRows = card_.maxGridSize[1];
  for (int first = 0; first < table.count; first += mostRows)
    launchFrom(first, dim3(table.teamsEach, std::min(table.count - first, mostRows)), 0);
}

void PlainKernel::launchEach(const detail::Launch& launch, cudaStream_t stream) const {
  std::vector<cudaLaunchAttribute> attributes;
  if (kind_.cooperative) {
    attributes.emplace_back().id = cudaLaunchAttributeCooperative;
    attributes.back().val.cooperative = 1;
  }
  if (kind_.cluster[0] != 0) {
    attributes.emplace_back().id = cudaLaunchAttributeClusterDimension;
    attributes.back().val.clusterDim = {kind_.cluster[0], kind_.cluster[1], kind_.cluster[2]};
  }
  std::vector<void*> arguments(arguments_.size());
  for (int index = 0; index < launch.table.count; ++index) {
    auto* start = const_cast<std::byte*>(launch.entriesOnHost) + index * unmerged_.entryBytes;
    std::ranges::transform(arguments_, arguments.begin(),
                           [&](const Argument& argument) { return start + argument.offset; });
    const auto& entry = *reinterpret_cast<const PlainEntry*>(start);
    const cudaLaunchConfig_t config{shapeOf(entry.grid), shapeOf(kind_.block),
                                    entry.sharedBytes,   stream,
                                    attributes.data(),   static_cast<unsigned>(attributes.size())};
    check(cudaLaunchKernelExC(&config, kind_.kernel, arguments.data()), "the launch");
  }
}

}  // namespace convoy::cuda
