/// Habits that cannot be merged, and have to be right all the same.
// NOLINTBEGIN(*-c-arrays, *-global-variables)
#include <mutex>
#include <thread>
#include <vector>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

__device__ Word eventsNumber;
__constant__ Word eventsConstant;
__device__ Word* volatile pointerToNumber = &eventsNumber;

__device__ __noinline__ void setNumber(Word word) { eventsNumber = word; }
__device__ __noinline__ void setNegative(Word word) { eventsNumber = -word; }
__device__ __noinline__ void storeAt(Word* volatile* place, Word word) { **place = word; }
__device__ void (*volatile setters[2])(Word){setNumber, setNegative};

__global__ void writeByStore(Word word) { eventsNumber = word; }
__global__ void writeByExchange(Word word) { atomicExch(&eventsNumber, word); }
__global__ void writeByAdding(Word word) { ::atomicAdd(&eventsNumber, word - eventsNumber); }
__global__ void writeByFunctionPointer(Word word) { setters[0](word); }
__global__ void writeByPointer(Word word) { *pointerToNumber = word; }
__global__ void writeByCall(Word word) {
  Word* volatile place = &eventsNumber;
  storeAt(&place, word);
}
__global__ void addVariable(Word* out) { out[blockIdx.x] += eventsNumber; }
__global__ void addConstant(Word* out) { out[blockIdx.x] += eventsConstant; }
__global__ void addTexel(Word* out, cudaTextureObject_t texture) {
  out[blockIdx.x] += tex2D<Word>(texture, 0, 0);
}
__global__ void raiseFlag(volatile int* flag) { *flag = 1; }

auto throughVariable(void (*write)(Word)) {
  return [=](const Call& c) {
    write<<<1, 1, 0, c.stream>>>(c.number);
    tripleInto(c, c.out);
    addVariable<<<c.size, 1, 0, c.stream>>>(c.out);
  };
}

void useTexture(const Call& c) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaArray_t& array = resource.res.array.array;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Word>();
  const cudaTextureDesc how{};
  cudaTextureObject_t texture = 0;
  tripleInto(c, c.out);
  must(cudaMallocArray(&array, &format, 1, 1));
  must(cudaMemcpy2DToArray(array, 0, 0, &c.number, sizeof(Word), sizeof(Word), 1,
                           cudaMemcpyHostToDevice));
  must(cudaCreateTextureObject(&texture, &resource, &how, nullptr));
  addTexel<<<c.size, 1, 0, c.stream>>>(c.out, texture);
  must(cudaFreeArray(array));
  must(cudaDestroyTextureObject(texture));
}

void useOwnGraph(const Call& c) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  tripleInto(c, c.out);
  must(cudaStreamBeginCapture(c.stream, cudaStreamCaptureModeGlobal));
  answerFrom(c, c.out);
  must(cudaStreamEndCapture(c.stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph));
  must(cudaGraphLaunch(runnable, c.stream));
  must(cudaGraphExecDestroy(runnable));
  must(cudaGraphDestroy(graph));
}

/// All events use one buffer, and so rely on their lock and on the order of the stream.
void shareBuffer(const Call& c, cudaStream_t stream) {
  static std::mutex mutex;
  static Word* const buffer = deviceMemory(40'000 * sizeof(Word));
  must(cudaStreamSynchronize(c.stream));
  {
    const std::scoped_lock lock(mutex);
    triple(c, c.in, buffer, stream);
    addNumber(c, buffer, c.out, stream);
  }
  must(cudaStreamSynchronize(stream));
}

const bool hasUnmergedHabits = addCases({
    {"variable_stored", throughVariable(writeByStore)},
    {"variable_exchanged", throughVariable(writeByExchange)},
    {"variable_added_to", throughVariable(writeByAdding)},
    {"variable_by_function_pointer", throughVariable(writeByFunctionPointer)},
    {"variable_by_pointer", throughVariable(writeByPointer)},
    {"variable_by_call", throughVariable(writeByCall)},
    {"constant_for_each_event",
     [](const Call& c) {
       must(cudaMemcpyToSymbol(eventsConstant, &c.number, sizeof(Word)));
       tripleInto(c, c.out);
       addConstant<<<c.size, 1, 0, c.stream>>>(c.out);
     }},
    {"texture", useTexture},
    {"own_graph", useOwnGraph},
    {"waits_under_a_mutex",
     [](const Call& c) {
       static std::mutex mutex;
       static std::vector<Word> shared;
       const std::scoped_lock lock(mutex);
       shared.resize(c.size);
       tripleInto(c, c.out);
       must(cudaMemcpyAsync(shared.data(), c.out, c.bytes(), cudaMemcpyDefault, c.stream));
       must(cudaMemcpyAsync(c.out, shared.data(), c.bytes(), cudaMemcpyDefault, c.stream));
       answerFrom(c, c.out);
     }},
    {"shared_stream",
     [](const Call& c) {
       static cudaStream_t shared = [] {
         cudaStream_t made = nullptr;
         must(cudaStreamCreate(&made));
         return made;
       }();
       shareBuffer(c, shared);
     }},
    {"default_stream_under_a_mutex", [](const Call& c) { shareBuffer(c, nullptr); }},
    {"workspace_by_thread_id",
     [](const Call& c) {
       static std::mutex mutex;
       static std::map<std::thread::id, Word*> workspaces;
       std::unique_lock lock(mutex);
       Word*& memory = workspaces[std::this_thread::get_id()];
       lock.unlock();
       if (memory == nullptr) memory = deviceMemory(40'000 * sizeof(Word));
       tripleInto(c, memory);
       answerFrom(c, memory);
     }},
    {"polls_pinned_memory",
     [](const Call& c) {
       volatile int* flag = pinnedMemory<int>(sizeof(int));
       *flag = 0;
       tripleInto(c, c.out);
       raiseFlag<<<1, 1, 0, c.stream>>>(flag);
       while (*flag == 0) {
       }
       answerFrom(c, c.out);
       must(cudaFreeHost(const_cast<int*>(flag)));
     }},
});

}  // namespace

}  // namespace convoy::test
// NOLINTEND(*-c-arrays, *-global-variables)
