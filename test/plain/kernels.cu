// NOLINTBEGIN(*-c-arrays, *-global-variables, *-vararg, *-array-to-pointer-decay,
// *-constant-array-index)
#undef NDEBUG
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

__device__ int flatIndex() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void addInput(const Word* __restrict__ in, Word* __restrict__ out, int size) {
  for (int i = flatIndex(); i < size; i += static_cast<int>(gridDim.x * blockDim.x))
    out[i] = out[i] * 3 + in[i] + blockIdx.x;
}

/// Every coordinate and extent goes into the result.
__global__ void markPlaces(const Word* in, Word* out, int size) {
  Word mark = 1;
  for (const Word part :
       {blockIdx.x, blockIdx.y, blockIdx.z, gridDim.x, gridDim.y, gridDim.z, threadIdx.x,
        threadIdx.y, threadIdx.z, blockDim.x, blockDim.y, blockDim.z})
    mark = (mark ^ mark >> 13) * 2654435761U + part;
  ::atomicAdd(&out[mark % size], mark ^ in[0]);
}

template <int Threads>
__global__ void __launch_bounds__(Threads, 2) reverseTiles(const Word* in, Word* out, int size) {
  __shared__ Word tile[Threads];
  const int i = flatIndex();
  tile[threadIdx.x] = i < size ? in[i] : 0;
  __syncthreads();
  Word word = tile[Threads - 1 - threadIdx.x];
  word += __shfl_xor_sync(~0U, word, 5) + __ballot_sync(~0U, static_cast<int>(word % 2));
  if (i < size) out[i] += word;
}

__global__ void reverseAll(const Word* in, Word* out, int size, int first) {
  extern __shared__ Word all[];
  Word bytes = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  for (int i = flatIndex(); i < size; i += static_cast<int>(blockDim.x)) all[first + i] = in[i];
  __syncthreads();
  for (int i = flatIndex(); i < size; i += static_cast<int>(blockDim.x))
    out[i] = all[first + size - 1 - i] + bytes;
}

struct alignas(16) Settings {
  char letter;
  double scale;
  Word table[37];
  short last;
};
struct Nothing {};

__device__ __noinline__ Word lookUp(const Settings* settings, Word key) {
  return settings->table[key % 37];
}

__global__ void useArguments(bool flag, Settings copy, char letter, Nothing /*nothing*/,
                             float3 point, const __grid_constant__ Settings constant, short small,
                             double real, const Word* in, Word* out, int size) {
  if (const int i = flatIndex(); i < size) {
    out[i] = copy.table[in[i] % 37] + lookUp(&constant, in[i] / 7) + copy.letter + copy.last +
             letter + small + static_cast<Word>(copy.scale * real + point.z) + (flag ? 1 : 0);
  }
}

__device__ __noinline__ Word ownBlock() {
  return blockIdx.x + 100 * blockIdx.y + 10'000 * gridDim.x;
}
// NOLINTNEXTLINE(misc-no-recursion)
__device__ __noinline__ Word descend(int depth) {
  return depth == 0 ? ownBlock() : descend(depth - 1) * 3 + descend(0);
}
__device__ __noinline__ Word twice(Word word) { return 2 * word; }

__global__ void callFunctions(const Word* in, Word* out, int size) {
  if (const int i = flatIndex(); i < size)
    ::atomicAdd(&out[i], descend(static_cast<int>(in[i] % 4)) + twice(in[i]));
}

__device__ Word (*volatile chosenFunction)() = ownBlock;
__global__ void callPointer(Word* out) { out[blockIdx.x] = chosenFunction(); }

__constant__ Word factors[4];
__device__ Word offset;
__device__ Word perEvent[2];
__device__ Word blocksDone;

__global__ void useVariables(const Word* in, Word* out, int size) {
  if (const int i = flatIndex(); i < size) out[i] = in[i] * factors[in[i] % 4] + offset;
}
__global__ void usePerEvent(Word* out) { out[0] += perEvent[0]; }
__global__ void setPerEvent(Word word) { perEvent[threadIdx.x] = word; }
__global__ void markLastBlock(Word* out) {
  if (atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1) ++out[0];
}

__global__ void storeWord(Word* place, Word word) { *place = word; }

__global__ void printNumber(Word* out, int number) {
  assert(number != 1'000'000);
  if (flatIndex() == 32) printf("event %d of block %u\n", number, blockIdx.x);
  out[0] = number + 1;
}
__global__ void takeNothing() {}

/// Its arguments stay in use throughout, and so cost its twin many registers.
struct Weights {
  float each[96];
};
__global__ void weigh(Weights weights, const Word* in, Word* out, int size) {
  for (int i = flatIndex(); i < size; i += static_cast<int>(blockDim.x)) {
    auto sum = static_cast<float>(in[i] % 8);
#pragma unroll
    for (const float weight : weights.each) sum = sum * 0.5F + weight;
    out[i] = __float_as_uint(sum);
  }
}

__global__ void rotateTogether(Word* out, int size) {
  const int i = flatIndex();
  const Word next = out[(i + 1) % size];
  cooperative_groups::this_grid().sync();
  if (i < size) out[i] = next;
}

__global__ void markCluster(Word* out, int size) {
#if __CUDA_ARCH__ >= 900
  const Word rank = __clusterRelativeBlockRank() + __clusterIdx().x * 10;
#else
  const Word rank = blockIdx.x;
#endif
  if (const int i = flatIndex(); i < size) out[i] += rank;
}

/// Most blocks leave at once. In the others, some threads leave while the rest go on to barriers.
__global__ void reverseFirstTiles(const Word* in, Word* out, int size) {
  __shared__ Word tile[128];
  const int first = static_cast<int>(blockIdx.y * gridDim.x + blockIdx.x) * 100;
  const int count = min(size - first, 100), own = static_cast<int>(threadIdx.x);
  if (own >= count) return;
  tile[own] = in[first + own];
  for (int turn = 0; turn < 3; ++turn) {
    __syncthreads();
    const Word other = tile[count - 1 - own];
    __syncthreads();
    tile[own] = other * 5 + blockIdx.x;
  }
  __syncthreads();
  out[first + own] = tile[(own + 1) % count];
}

void add(const Call& c, int blocks = 2) {
  addInput<<<blocks, 96, 0, c.stream>>>(c.in, c.out, c.size);
}

/// Runs the launch between two that can be merged.
auto between(const std::function<void(const Call&)>& launch) {
  return [=](const Call& c) {
    add(c);
    launch(c);
    add(c);
  };
}

void launchWith(const Call& c, const cudaLaunchAttribute& given, void (*kernel)(Word*, int)) {
  cudaLaunchAttribute attribute = given;
  const cudaLaunchConfig_t config{2 * c.blocksOf(256), 128, 0, c.stream, &attribute, 1};
  must(cudaLaunchKernelEx(&config, kernel, c.out, c.size));
}

}  // namespace

void setVariables(Word factor) {
  const Word all[4]{factor, factor + 1, factor + 2, factor + 3};
  must(cudaMemcpyToSymbol(factors, all, sizeof all));
  must(cudaMemcpyToSymbol(offset, &factor, sizeof factor));
}

const bool hasKernelCases = addCases(
    {{"add", [](const Call& c) { add(c); }},
     {"grid_stride", [](const Call& c) { add(c, c.number % 5 == 0 ? 500 : 1 + c.number % 3); }},
     {"shapes",
      [](const Call& c) {
        const dim3 grid(1 + c.number % 3, 1 + c.number % 4, 1 + c.number % 5);
        markPlaces<<<grid, dim3(5, 3, 7), 0, c.stream>>>(c.in, c.out, c.size);
        markPlaces<<<dim3(3, 2), 1, 0, c.stream>>>(c.in, c.out, c.size);
        markPlaces<<<dim3(1, 1, 4), dim3(1, 33 + c.number % 2), 0, c.stream>>>(c.in, c.out, c.size);
      }},
     {"static_shared",
      [](const Call& c) {
        reverseTiles<64><<<c.blocksOf(64), 64, 0, c.stream>>>(c.in, c.out, c.size);
        reverseTiles<512><<<c.blocksOf(512), 512, 0, c.stream>>>(c.in, c.out, c.size);
      }},
     {"dynamic_shared",
      [](const Call& c) {
        reverseAll<<<1, 200, std::min(c.size, 12'000) * sizeof(Word), c.stream>>>(
            c.in, c.out, std::min(c.size, 12'000), 0);
      }},
     {"large_shared",
      [](const Call& c) {
        must(cudaFuncSetAttribute(reverseAll, cudaFuncAttributeMaxDynamicSharedMemorySize, 60'000));
        reverseAll<<<1, 200, 60'000, c.stream>>>(c.in, c.out, std::min(c.size, 2'000), 13'000);
      }},
     {"arguments",
      [](const Call& c) {
        Settings settings{'a', 1.5 * c.number, {}, -3};
        for (Word i = 0; i < 37; ++i) settings.table[i] = i * i + c.number;
        useArguments<<<c.blocksOf(128), 128, 0, c.stream>>>(c.number % 2 == 0, settings, 'b', {},
                                                            {1, 2, 3}, settings, 77, 2.5, c.in,
                                                            c.out, c.size);
      }},
     {"many_registers",
      [](const Call& c) {
        Weights weights{};
        for (int i = 0; i < 96; ++i) weights.each[i] = static_cast<float>(i + c.number);
        weigh<<<1, 1024, 0, c.stream>>>(weights, c.in, c.out, c.size);
      }},
     {"functions",
      [](const Call& c) {
        callFunctions<<<dim3(c.blocksOf(64), 2), 64, 0, c.stream>>>(c.in, c.out, c.size);
      }},
     {"variables",
      [](const Call& c) {
        useVariables<<<c.blocksOf(64), 64, 0, c.stream>>>(c.in, c.out, c.size);
      }},
     {"print",
      [](const Call& c) {
        takeNothing<<<1, 1, 0, c.stream>>>();
        printNumber<<<2, 32, 0, c.stream>>>(c.out, c.number);
      }},
     {"assert", [](const Call& c) { printNumber<<<1, 1, 0, c.stream>>>(c.out, 1'000'000); }},
     {"by_function",
      [](const Call& c) {
        Call copy = c;
        void* arguments[]{static_cast<void*>(&copy.in), static_cast<void*>(&copy.out), &copy.size};
        must(cudaLaunchKernel(addInput, 3, 50, arguments, 0, c.stream));
      }},

     {"cooperative", between([](const Call& c) {
        int size = std::min(c.size, 2'000);
        Word* out = c.out;
        void* arguments[]{static_cast<void*>(&out), &size};
        must(cudaLaunchCooperativeKernel(rotateTogether, (size + 127) / 128, 128, arguments, 0,
                                         c.stream));
      })},
     {"clusters", between([](const Call& c) {
        launchWith(c,
                   {.id = cudaLaunchAttributeClusterDimension,
                    .pad = {},
                    .val = {.clusterDim = {2, 1, 1}}},
                   markCluster);
      })},
     {"unknown_attribute", between([](const Call& c) {
        launchWith(c, {.id = cudaLaunchAttributeMemSyncDomain, .pad = {}, .val = {}}, markCluster);
      })},
     {"pointer",
      between([](const Call& c) { callPointer<<<std::min(c.size, 3), 1, 0, c.stream>>>(c.out); })},
     {"huge_grid", between([](const Call& c) { add(c, 100'000); })},
     {"idle_blocks",
      [](const Call& c) {
        reverseFirstTiles<<<dim3(50, 41), 128, 0, c.stream>>>(c.in, c.out, c.size);
      }},
     {"variable_per_event", between([](const Call& c) {
        must(cudaMemcpyToSymbolAsync(perEvent, &c.number, sizeof(Word), 0, cudaMemcpyHostToDevice,
                                     c.stream));
        usePerEvent<<<1, 1, 0, c.stream>>>(c.out);
      })},
     {"variable_from_kernel", between([](const Call& c) {
        setPerEvent<<<1, 2, 0, c.stream>>>(c.number + 1);
        usePerEvent<<<1, 1, 0, c.stream>>>(c.out);
      })},
     {"last_block",
      between([](const Call& c) { markLastBlock<<<2 + c.number % 3, 1, 0, c.stream>>>(c.out); })},
     {"racing",
      [](const Call& c) {
        static Word* const shared = deviceMemory(sizeof(Word));
        storeWord<<<1, 1, 0, c.stream>>>(shared, c.number + 1);
        addInput<<<1, 1, 0, c.stream>>>(shared, c.out, 1);
      }},
     {"both_streams",
      between([](const Call& c) { addInput<<<5, 32, 0, c.gpu.stream()>>>(c.in, c.out, c.size); })},
     {"empty_grid", [](const Call& c) { add(c, c.number == 3 ? 0 : 1); }},
     {"checked_launch",
      [](const Call& c) {
        add(c, c.number == 3 ? 0 : 1);
        must(cudaGetLastError());
      }},
     {"peeked_launch",
      [](const Call& c) {
        add(c, c.number == 3 ? 0 : 1);
        must(cudaPeekAtLastError());
      }},
     {"checked_call",
      [](const Call& c) {
        if (c.number == 3) must(cudaSetDevice(-1));
      }},
     {"unchecked_call",
      [](const Call& c) {
        if (c.number == 3) cudaSetDevice(-1);
        add(c, 1);
      }}},
    setVariables);

}  // namespace convoy::test
// NOLINTEND(*-c-arrays, *-global-variables, *-vararg, *-array-to-pointer-decay,
// *-constant-array-index)
