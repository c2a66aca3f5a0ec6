#include <sstream>

#include <convoy/error.hpp>

#include "histogram/plot.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy::histogram;
  std::istringstream text(std::string(data, data + size));
  Plot plot = fromSvg(text);
  plot.bins.add(Bins(plot.bins));
  toSvg(plot);
  return 0;
} catch (const convoy::Error&) {
  return 0;
}
