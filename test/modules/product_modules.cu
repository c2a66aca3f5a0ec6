/// Modules whose products are more than flat columns of numbers.
#include <convoy/producer.hpp>

#include "modules/tables.hpp"

namespace convoy::test {

CONVOY_KERNEL void refit(int i, Fits::ConstView in, Fits::AppendView out) {
  if (i == 0) out.resize(in.size());
  out.store(i, in.load(i));
  out.quality[i] = Quality::Tight;
  out.cov[i][1] += in.cov[i][2];
}

struct Refit : Producer {
  DeviceInput<Fits> input{this, "fits", "The fits"};
  DeviceOutput<Fits> output{this, "fits", "Tight, and with cov[2] added to cov[1]"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(input);
    gpu.forEach<refit>(in.size(), in, gpu.reserve(output, in.capacity()));
  }
};
CONVOY_MODULE(Refit, "Changes an enum and an array");

}  // namespace convoy::test
