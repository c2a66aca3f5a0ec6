#include "cuda/plain_kernel.hpp"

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

LaunchKind LaunchKind::of(const void* function, const cudaLaunchConfig_t& config) {
  LaunchKind kind{function, {config.blockDim.x, config.blockDim.y, config.blockDim.z}};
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
      default: kind.hasUnknownAttribute = true;
    }
  }
  return kind;
}

PlainKernel::PlainKernel(const LaunchKind& kind, const WrappedLibrary& library,
                         const GpuKernels& gpu)
    : kind_(kind),
      gpu_(gpu),
      threads_(isWithin(shapeOf(kind.block), gpu.properties.maxThreadsDim)
                   ? static_cast<int>(kind.block[0] * kind.block[1] * kind.block[2])
                   : INT_MAX) {
  const RelaxedCapture relaxed;
  // The runtime that the library is linked with is the one that knows its functions.
  if (library.getKernel(&kernel_, kind.function) != cudaSuccess) {
    library.getLastError();
    kernel_ = static_cast<cudaKernel_t>(const_cast<void*>(kind.function));
  }
  const cudaFuncAttributes attributes = attributesOf(kernel_);
  mostThreads_ = attributes.maxThreadsPerBlock;
  mostSharedBytes_ = attributes.maxDynamicSharedSizeBytes;
  findTwins(library.hasVariables);
  if (kind.hasUnknownAttribute)
    whyNotRecorded_ = "its launch has an attribute which Convoy does not know";
}

void PlainKernel::findTwins(bool libraryHasVariables) {
  const std::string symbol = symbolOf(kernel_);
  name_ = shortName(symbol);
  // Where the build could not read all of a kernel's code, that may write to any variable.
  mayWriteVariable_ = libraryHasVariables;
  for (cudaKernel_t other : kernelsBeside(kernel_)) {
    const std::string name = symbolOf(other);
    if (!name.starts_with(symbol)) continue;
    const std::string ending = name.substr(symbol.size());
    if (ending.starts_with(obstacleSuffix)) {
      const auto obstacle = static_cast<Obstacle>(ending.at(obstacleSuffix.size()) - '0');
      obstacle_ = obstacleTexts.at(static_cast<std::size_t>(obstacle));
      mayWriteVariable_ = obstacle == Obstacle::WritesVariable ||
                          (obstacle != Obstacle::Clusters && libraryHasVariables);
      placeArguments(std::stoul(ending.substr(obstacleSuffix.size() + 1)));
    } else if (ending.starts_with(twinSuffix)) {
      twin_ = other;
      mayWriteVariable_ = false;
      placeArguments(std::stoul(ending.substr(twinSuffix.size())));
    } else if (ending.starts_with(sweeperSuffix)) {
      sweeper_ = other;
    }
  }
  if (twin_ != nullptr) obstacle_ = prepareTwins();
}

void PlainKernel::placeArguments(std::size_t count) {
  whyNotRecorded_ = nullptr;
  EntryLayout layout;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t bytes = argumentBytes(kernel_, index);
    arguments_.push_back({layout.add(bytes), bytes});
  }
  using enum detail::KernelInfo::Form;
  merged_ = {{name_.c_str(), layout.entryBytes(), Plain, nullptr, nullptr}, this};
  unmerged_ = {{name_.c_str(), layout.entryBytes(), PlainUnmerged, nullptr, nullptr}, this};
}

const char* PlainKernel::prepareTwins() {
  if (kind_.cooperative) return "it is a cooperative launch";
  if (kind_.cluster[0] != 0) return obstacleTexts[static_cast<int>(Obstacle::Clusters)];
  const int residentTwins = prepare(twin_);
  if (residentTwins == 0)
    return "its merged form needs too many registers for this block; give it __launch_bounds__";
  if (sweeper_ != nullptr) residentSweepers_ = prepare(sweeper_);
  // Its loop can take registers that the kernel's own work would miss.
  if (residentSweepers_ < residentTwins * 3 / 4) sweeper_ = nullptr;
  return nullptr;
}

int PlainKernel::prepare(cudaKernel_t twin) const {
  const cudaFuncAttributes attributes = attributesOf(twin);
  if (attributes.maxThreadsPerBlock < threads_) return 0;
  const void* function = twin;
  check(cudaFuncSetAttribute(
            function, cudaFuncAttributeMaxDynamicSharedMemorySize,
            static_cast<int>(gpu_.properties.sharedMemPerBlockOptin - attributes.sharedSizeBytes)),
        "cudaFuncSetAttribute");
  int resident = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function, threads_, 0),
        "finding a kernel's occupancy");
  return resident * gpu_.properties.multiProcessorCount;
}

bool PlainKernel::isValid(const cudaLaunchConfig_t& config) {
  // The module may have asked for more.
  if (config.dynamicSmemBytes > mostSharedBytes_)
    mostSharedBytes_ = attributesOf(kernel_).maxDynamicSharedSizeBytes;
  return config.dynamicSmemBytes <= mostSharedBytes_ && threads_ <= mostThreads_ &&
         isWithin(config.gridDim, gpu_.properties.maxGridSize);
}

void PlainKernel::record(detail::BatchStream& batch, const cudaLaunchConfig_t& config,
                         void** arguments) const {
  const dim3 grid = config.gridDim;
  const std::int64_t blocks = std::int64_t{grid.x} * grid.y * grid.z;
  const char* unmerged = blocks > INT32_MAX ? "its grid has over 2^31 blocks" : obstacle_;
  if (unmerged != nullptr) batch.noteUnmerged(name_, unmerged);
  const auto shared = static_cast<int>(config.dynamicSmemBytes);
  void* start = unmerged != nullptr
                    ? batch.record(unmerged_, {1, threads_, shared}, nullptr)
                    : batch.record(merged_, {static_cast<int>(blocks), threads_, shared}, nullptr);
  // The next launch takes the timeline's lock, which has to wait for these stores to reach the
  // cache.
  __builtin_prefetch(static_cast<std::byte*>(start) + 4 * merged_.entryBytes, 1);
  __builtin_prefetch(static_cast<std::byte*>(start) + 4 * merged_.entryBytes + 64, 1);
  auto* entry = static_cast<PlainEntry*>(start);
  entry->grid = {grid.x, grid.y, grid.z};
  entry->sharedBytes = shared;
  for (const auto& [offset, bytes] : arguments_)
    std::memcpy(static_cast<std::byte*>(start) + offset, *arguments++, bytes);
}

void PlainKernel::launch(const detail::Launch& launch, cudaStream_t stream) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast): only `record` makes these
  const PlainKernel& kernel = *static_cast<const Info*>(launch.kernel)->owner;
  // A twin is a little slower than its kernel, and one event has no other to share it with.
  const bool isAlone = launch.table.count == 1 && launch.table.mask == nullptr;
  launch.kernel == &kernel.merged_ && !isAlone ? kernel.launchTwin(launch, stream)
                                               : kernel.launchEach(launch, stream);
}

void PlainKernel::launchTwin(const detail::Launch& launch, cudaStream_t stream) const {
  detail::ArgumentTable table = launch.table;
  std::size_t entryBytes = merged_.entryBytes;
  if (table.mask != nullptr) {
    constexpr int threads = 256;
    std::array<void*, 2> arguments{&table, &entryBytes};
    check(cudaLaunchKernel(gpu_.skipMasked, (table.count - 1) / threads + 1, threads,
                           arguments.data(), 0, stream),
          "the launch");
  }
  const int sweeping = sweepingBlocks(table), columns = sweeping > 0 ? sweeping : table.teamsEach;
  const auto launchFrom = [&](int first, dim3 grid, int searched) {
    const void* entries = static_cast<const std::byte*>(table.entries) + first * entryBytes;
    std::array<void*, 2> arguments{static_cast<void*>(&entries), &searched};
    check(cudaLaunchKernel(static_cast<const void*>(sweeping > 0 ? sweeper_ : twin_), grid,
                           shapeOf(kind_.block), arguments.data(), launch.grid.sharedBytes, stream),
          "the launch");
  };
  if (columns == 0) {
    launchFrom(0, table.teams, table.count);
    return;
  }
  const int mostRows = gpu_.properties.maxGridSize[1];
  for (int first = 0; first < table.count; first += mostRows)
    launchFrom(first, dim3(columns, std::min(table.count - first, mostRows)), 0);
}

/// Grids whose sizes differ have been fitted to their events, and so have few idle blocks. The
/// sweeper gets blocks enough to fill the GPU several times, so that no few are left at the end.
int PlainKernel::sweepingBlocks(const detail::ArgumentTable& table) const {
  constexpr int leastGrid = 64, leastWaves = 4, mostSwept = 64;
  if (sweeper_ == nullptr || table.teamsEach < leastGrid) return 0;
  const int swept = std::min(table.teams / (leastWaves * residentSweepers_), mostSwept);
  // An odd number of columns does not give one block all the work of a grid's first column.
  return swept > 1 ? (table.teamsEach / swept) | 1 : 0;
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
    check(cudaLaunchKernelExC(&config, kernel_, arguments.data()), "the launch");
  }
}

}  // namespace convoy::cuda
