#include <convoy/producer.hpp>

#include "skeleton.hpp"

CONVOY_KERNEL void applyGain(int i, SkeletonHits::ConstView in, SkeletonHits::View out,
                             float gain) {
  out.channel[i] = in.channel[i];
  out.energy[i] = gain * in.energy[i];
}

struct Skeleton : convoy::Producer {
  DeviceInput<SkeletonHits> raw{this, "hits", "Uncalibrated hits"};
  DeviceOutput<SkeletonHits> calibrated{this, "hits", "Calibrated hits"};
  Parameter<float> gain{this, "gain", 1.0F, "What each energy is multiplied by", {.above = 0}};

  void produce(convoy::Event& /*event*/, convoy::ScopedContext& gpu) const {
    const auto in = gpu.read(raw);
    gpu.forEach<applyGain>(in.size(), in, gpu.create(calibrated, in.size()), *gain);
  }
};
CONVOY_MODULE(Skeleton, "Multiplies the energies of hits by a gain");
