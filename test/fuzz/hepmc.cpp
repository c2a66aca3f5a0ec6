#include <cmath>

#include "hepmc/weights.hpp"
#include "memory_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy;
  hepmc::Splitter splitter(test::memoryFile(data, size));
  hepmc::EventText text;
  hepmc::WeightReader weights;
  for (Next found{}; (found = splitter.next(text)) != Next::End;) {
    if (found != Next::Event) continue;
    const hepmc::DecodedEvent event = hepmc::decode(text, size % 2 == 0);
    if (!std::isfinite(weights.read(text, event))) std::abort();
    weights.crossSection(event);
    for (const Particles::Row& row : event.particles) {
      if (!std::isfinite(row.px) || !std::isfinite(row.py) || !std::isfinite(row.pz) ||
          !std::isfinite(row.energy))
        std::abort();
    }
  }
  return 0;
} catch (const convoy::Error&) {
  return 0;
}
