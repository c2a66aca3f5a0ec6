#include <convoy/algorithms.hpp>
#include <convoy/four_vector.hpp>
#include <convoy/jets.hpp>
#include <convoy/producer.hpp>

#include "momentum.hpp"

namespace convoy::jets {

CONVOY_TABLE(JetConstituents,
             (std::int32_t, jet),
             (float, pt_fraction, .title = "Share of the jet's p_{T}"),
             (float, delta_rapidity, .title = "Δy to the jet"),
             (float, delta_phi, .unit = "rad", .title = "Δφ to the jet"));

struct Rank {
  int jet;
  double pt2;

  CONVOY_KERNEL bool operator<(const Rank& other) const {
    return jet != other.jet ? jet < other.jet : pt2 > other.pt2;
  }
};

CONVOY_KERNEL bool isInAJet(int i, FourMomenta::ConstView particles, JetIndices::ConstView indices,
                            Jets::ConstView jets, Check belongTogether) {
  return belongTogether(indices.size() == particles.size() && indices.jet[i] < jets.size()) &&
         indices.jet[i] >= 0;
}

CONVOY_KERNEL Rank rankOf(int member, const int* members, FourMomenta::ConstView particles,
                          JetIndices::ConstView indices) {
  return {indices.jet[members[member]], momentumOf(particles, members[member]).pt2()};
}

CONVOY_KERNEL void describeConstituent(int row, const int* order, const int* members,
                                       FourMomenta::ConstView particles,
                                       JetIndices::ConstView indices, Jets::ConstView jets,
                                       JetConstituents::View out) {
  const int i = members[order[row]], jet = indices.jet[i];
  const Momentum momentum = momentumOf(particles, i);
  out.store(row, {jet, static_cast<float>(std::sqrt(momentum.pt2()) / jets.pt[jet]),
                  static_cast<float>(momentum.rapidity() - jets.rapidity[jet]),
                  static_cast<float>(deltaPhi(momentum.phi(), jets.phi[jet]))});
}

struct ListConstituents : Producer {
  DeviceInput<FourMomenta> particles{this, "particles", "The particles that were clustered"};
  DeviceInput<Jets> jets{this, "jets", "The jets that ClusterJets has made of them"};
  DeviceInput<JetIndices> indices{this, "jet_indices", "Its product of that name"};
  DeviceOutput<JetConstituents> constituents{this, "constituents",
                                             "By jet, and within a jet by falling pt"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto all = gpu.read(particles);
    const auto [members, size] = compact<isInAJet>(
        gpu, all.size(), all, gpu.read(indices), gpu.read(jets),
        gpu.check("the particles, jets and jet_indices are not of one clustering"));
    const auto order = sortByKey<rankOf>(gpu, size, members, all, gpu.read(indices));
    gpu.forEach<describeConstituent>(size, order, members, all, gpu.read(indices), gpu.read(jets),
                                     gpu.create(constituents, size));
  }
};
CONVOY_MODULE(ListConstituents, "Lists the particles of each jet, as seen from that jet");

}  // namespace convoy::jets
