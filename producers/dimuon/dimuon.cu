#include <convoy/muon_pairs.hpp>
#include <convoy/producer.hpp>

namespace convoy::dimuon {

struct OppositeCharges : Filter {
  Input<MuonPairs> pairs{this, "pairs", "The event's muon pairs"};

  bool accept(const Event& event) const {
    const MuonPairs::ConstView muons = event.read(pairs);
    for (int i = 0; i < muons.size(); ++i) {
      if ((muons.q1[i] > 0) == (muons.q2[i] > 0)) return false;
    }
    return true;
  }
};
CONVOY_MODULE(OppositeCharges, "Passes events in whose every muon pair the charges differ");

CONVOY_KERNEL void invariantMass(int i, MuonPairs::ConstView pairs, Masses::View out) {
  const MuonPairs::Row pair = pairs.load(i);
  const double e = pair.e1 + pair.e2;
  const double px = pair.px1 + pair.px2, py = pair.py1 + pair.py2, pz = pair.pz1 + pair.pz2;
  out.mass[i] = std::sqrt(std::fmax(e * e - px * px - py * py - pz * pz, 0.0));
}

struct DimuonMass : Producer {
  DeviceInput<MuonPairs> pairs{this, "pairs", "The event's muon pairs"};
  DeviceOutput<Masses> masses{this, "masses", "The invariant mass of each pair"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(pairs);
    gpu.forEach<invariantMass>(in.size(), in, gpu.create(masses, in.size()));
  }
};
CONVOY_MODULE(DimuonMass, "Works out the invariant mass of muon pairs");

}  // namespace convoy::dimuon
