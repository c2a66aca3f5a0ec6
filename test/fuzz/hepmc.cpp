#include <cmath>

#include "hepmc/decoder.hpp"
#include "memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy;
  hepmc::Splitter splitter(test::memoryFile(data, size));
  hepmc::EventText text;
  for (Next found{}; (found = splitter.next(text)) != Next::End;) {
    if (found != Next::Event) continue;
    for (const Particles::Row& row : hepmc::decode(text).particles) {
      if (!std::isfinite(row.px) || !std::isfinite(row.py) || !std::isfinite(row.pz) ||
          !std::isfinite(row.energy))
        std::abort();
    }
  }
  return 0;
} catch (const convoy::Error&) {
  return 0;
}
