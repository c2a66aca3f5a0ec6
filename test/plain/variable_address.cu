/// A plugin that takes the address of a variable on the device before its first event.
// NOLINTBEGIN(*-c-arrays, *-global-variables)
#include "plain/cases.hpp"

namespace convoy::test {

namespace {

__device__ Word sharedWords[40'000];
void* addressOfWords = nullptr;

void findAddress(Word /*factor*/) { must(cudaGetSymbolAddress(&addressOfWords, sharedWords)); }

void useAddress(const Call& c) {
  tripleInto(c, static_cast<Word*>(addressOfWords));
  answerFrom(c, static_cast<Word*>(addressOfWords));
}

const bool hasAddressCases = addCases({{"variable_by_address", useAddress}}, findAddress);

}  // namespace

}  // namespace convoy::test
// NOLINTEND(*-c-arrays, *-global-variables)
