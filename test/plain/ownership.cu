/// Habits of getting and keeping memory, and of using it after `produce` or on another thread.
#include <future>
#include <mutex>
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/parallel_for.h>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

void workIn(const Call& c, void* memory) {
  if (reinterpret_cast<std::uintptr_t>(memory) % 256 != 0) throw Error("it is not aligned");
  tripleInto(c, static_cast<Word*>(memory));
  answerFrom(c, static_cast<Word*>(memory));
}

void workIn(const Call& c, Workspace& workspace) {
  if (workspace.bytes < c.bytes()) {
    must(cudaFree(std::exchange(workspace.memory, nullptr)));
    workspace.memory = deviceMemory(c.bytes());
    workspace.bytes = c.bytes();
  }
  workIn(c, workspace.memory);
}

void* allocateInOrder(const Call& c, std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMallocAsync(&memory, bytes, c.stream));
  return memory;
}

__global__ void sleepBriefly() {
  for (int turn = 0; turn < 20; ++turn) __nanosleep(100'000);
}

struct alignas(256) Aligned {
  std::array<Word, 64> words;
};

/// A table that the first event fills on the default stream, with no wait, for all the others.
void readLazyTable(const Call& c) {
  static const Word* const ones = [] {
    Word* table = deviceMemory(sizeof(Word));
    must(cudaMemset(table, 1, sizeof(Word)));
    return table;
  }();
  Word seen = 0;
  must(cudaMemcpyAsync(&seen, ones, sizeof seen, cudaMemcpyDefault, c.stream));
  if (seen == 0x01010101) workIn(c, c.scratch<Aligned>(c.size / 64 + 1));
}

/// The second event of each pair waits for a value that the first sets after a wait.
void waitForFuture(const Call& c) {
  static std::mutex mutex;
  static std::shared_future<void> pending;
  std::promise<void> own;
  std::unique_lock lock(mutex);
  const std::shared_future<void> other = std::exchange(pending, {});
  if (!other.valid()) pending = own.get_future();
  lock.unlock();
  if (other.valid()) other.get();
  tripleInto(c, c.out);
  must(cudaStreamSynchronize(c.stream));
  own.set_value();
  answerFrom(c, c.out);
}

/// Events that have no workspace wait for those that have, also when their batch is given up.
void takeWorkspaceFromQueue(const Call& c) {
  static tbb::concurrent_bounded_queue<Word*> workspaces;
  static std::once_flag filled;
  std::call_once(filled, [] {
    for (int made = 0; made < 10; ++made) workspaces.push(deviceMemory(40'000 * sizeof(Word)));
  });
  Word* memory = nullptr;
  workspaces.pop(memory);
  const std::shared_ptr<Word> held(memory, [](Word* own) { workspaces.push(own); });
  workIn(c, memory);
  must(cudaStreamSynchronize(c.stream));
  c.scratch<char>(16 << 20);
}

const bool hasOwningHabits = addCases({
    {"aligned_scratch",
     [](const Call& c) {
       c.scratch<char>(1 + c.number);
       workIn(c, c.scratch<Aligned>(c.size / 64 + 1));
     }},
    {"ordered_allocations",
     [](const Call& c) {
       for (int turn = 0; turn < 3; ++turn) {
         void* memory = allocateInOrder(c, c.bytes());
         workIn(c, memory);
         must(cudaFreeAsync(memory, c.stream));
       }
     }},
    {"workspace_for_each_stream",
     [](const Call& c) {
       static std::mutex mutex;
       static std::map<cudaStream_t, Word*> workspaces;
       const std::scoped_lock lock(mutex);
       Word*& memory = workspaces[c.stream];
       if (memory == nullptr) memory = deviceMemory(40'000 * sizeof(Word));
       workIn(c, memory);
     }},
    {"workspace_in_slot_state", [](const Call& c) { workIn(c, c.state()); }},
    {"product_frees_itself",
     [](const Call& c) {
       void* memory = allocateInOrder(c, c.bytes());
       workIn(c, memory);
       *c.product = {memory, [stream = c.stream](void* own) {
                       must(cudaStreamSynchronize(stream));
                       must(cudaFreeAsync(own, stream));
                     }};
     }},
    {"fills_its_product_late",
     [](const Call& c) {
       Word* memory = deviceMemory(c.bytes());
       *c.product = {memory, cudaFree};
       sleepBriefly<<<1, 1, 0, c.stream>>>();
       tripleInto(c, memory);
       addNumber(c, memory, memory, c.stream);
     }},
    {"freed_by_another_thread",
     [](const Call& c) {
       Word* memory = deviceMemory(c.bytes());
       workIn(c, memory);
       must(std::async(std::launch::async, cudaFree, memory).get());
     }},
    {"lazy_table", readLazyTable},
    {"launched_by_another_thread",
     [](const Call& c) {
       tripleInto(c, c.out);
       std::async(std::launch::async, [&] { answerFrom(c, c.out); }).get();
     }},
    {"default_stream_of_another_thread",
     [](const Call& c) {
       std::async(std::launch::async, [&] {
         sleepBriefly<<<1, 1>>>();
         triple(c, c.in, c.out, nullptr);
       }).get();
       answerFrom(c, c.out);
     }},
    {"waits_for_a_future", waitForFuture},
    {"workspace_from_a_queue", takeWorkspaceFromQueue},
    {"recovers_from_a_failed_allocation",
     [](const Call& c) {
       void* memory = nullptr;
       if (cudaMalloc(&memory, 1UL << 50) != cudaSuccess) workIn(c, c.state());
     }},
    {"waits_in_tbb_tasks",
     [](const Call& c) {
       tripleInto(c, c.out);
       tbb::parallel_for(0, 4, [&](int /*task*/) { must(cudaStreamSynchronize(c.stream)); });
       answerFrom(c, c.out);
     }},
    {"sixteen_mebibytes",
     [](const Call& c) {
       Word* memory = deviceMemory(16 << 20);
       workIn(c, memory);
       must(cudaFree(memory));
     }},
    {"sixteen_mebibytes_in_slot_state",
     [](const Call& c) {
       if (c.state().memory == nullptr) c.state().memory = deviceMemory(16 << 20);
       workIn(c, c.state().memory);
     }},
    {"too_much_for_one",
     [](const Call& c) {
       Word* memory = deviceMemory(c.number == 3 ? 1UL << 30 : c.bytes());
       workIn(c, memory);
       must(cudaFree(memory));
     }},
});

}  // namespace

}  // namespace convoy::test
