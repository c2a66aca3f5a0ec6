/// Cases of copies and allocations, and of code in other libraries.
#include <algorithm>
#include <numeric>

#include "plain/cases.hpp"

namespace convoy::test {

namespace {

void copy(const Call& c, void* to, const void* from, std::size_t bytes) {
  must(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, c.stream));
}
void copyAll(const Call& c, Word* to, const Word* from) {
  copy(c, to, from, c.size * sizeof(Word));
}

/// Runs the words through memory that is allocated and freed within the event.
template <class Allocate, class Free>
void passThrough(const Call& c, const Allocate& allocate, const Free& free) {
  void* memory = nullptr;
  must(allocate(&memory, c.size * sizeof(Word)));
  copyAll(c, static_cast<Word*>(memory), c.in);
  copyAll(c, c.out, static_cast<Word*>(memory));
  must(free(memory));
}

const bool hasMemoryCases = addCases(
    {{"fill_and_copy",
      [](const Call& c) {
        // The numbers of the events bring every alignment, and every length of a last word.
        const std::size_t all = c.size * sizeof(Word), from = c.number % 5 % all,
                          to = c.number % 17 % all;
        auto* out = reinterpret_cast<char*>(c.out);
        must(cudaMemsetAsync(out + from, c.number + 1, all - from, c.stream));
        copy(c, out + to, reinterpret_cast<const char*>(c.in) + from,
             (all - std::max(from, to)) / 2);
      }},
     {"from_pageable",
      [](const Call& c) {
        std::vector<Word> words(c.size);
        std::iota(words.begin(), words.end(), c.number + 1);
        copyAll(c, c.out, words.data());
        std::ranges::fill(words, 0);
      }},
     {"through_pinned",
      [](const Call& c) {
        passThrough(
            c, [](void** at, std::size_t n) { return cudaMallocHost(at, n); }, cudaFreeHost);
      }},
     {"through_malloc",
      [](const Call& c) {
        passThrough(c, [](void** at, std::size_t n) { return cudaMalloc(at, n); }, cudaFree);
      }},
     {"through_pool",
      [](const Call& c) {
        passThrough(
            c, [&](void** at, std::size_t n) { return cudaMallocAsync(at, n, c.stream); },
            [&](void* memory) { return cudaFreeAsync(memory, c.stream); });
      }},
     {"through_pageable",
      [](const Call& c) {
        std::vector<Word> words(c.size);
        copyAll(c, c.out, c.in);
        copyAll(c, words.data(), c.out);
        std::ranges::reverse(words);
        copyAll(c, c.out, words.data());
      }},
     {"shared_workspace", [](const Call& c) {
        static Word* const workspace = c.scratch(1);
        must(cudaMemsetAsync(workspace, 0, sizeof(Word), c.stream));
      }}});

const bool hasLibraryCases = addCases(
    {{"shared_library", inLibrary(stepInSharedLibrary)},
     {"relocatable", inLibrary(stepInRelocatableCode)},
     {"another_file", inLibrary(stepThroughAnotherFile)},
     {"unprepared_archive", inLibrary(stepInUnpreparedArchive)},
     {"random", [](const Call& c) { makeRandomCalls(c.in, c.out, c.size, c.number, c.stream); }}});

}  // namespace

}  // namespace convoy::test
