/// A plugin that has a thread-local variable.
#include "plain/cases.hpp"

namespace convoy::test {

void useWorkspaceOfThread(const Call& c) {
  thread_local Word* memory = nullptr;
  if (memory == nullptr) memory = deviceMemory(40'000 * sizeof(Word));
  tripleInto(c, memory);
  if (c.number % 2 == 0) must(cudaStreamSynchronize(c.stream));
  answerFrom(c, memory);
}

const bool hasThreadLocalCases = addCases({{"workspace_for_each_thread", useWorkspaceOfThread}});

}  // namespace convoy::test
