/// Queries 5 to 8 of IRIS-HEP's benchmark of analysis languages. config/adl.toml has the rest.
#include <algorithm>

#include <convoy/four_vector.hpp>
#include <convoy/producer.hpp>

namespace convoy::adl {

CONVOY_TABLE(AdlJets, (float, pt), (float, eta), (float, phi), (float, mass), (float, btag));
CONVOY_TABLE(AdlLeptons, (float, pt), (float, eta), (float, phi), (float, mass), (int, charge));
CONVOY_TABLE(AdlMet, (float, pt), (float, phi));

template <class Row>
CONVOY_KERNEL FourVector momentumOf(const Row& row) {
  return FourVector::fromPtEtaPhiMass(row.pt, row.eta, row.phi, row.mass);
}

// Query 5

CONVOY_KERNEL void requireZCandidate(int /*once*/, AdlLeptons::ConstView muons, Decision decision) {
  for (int i = 0; i < muons.size(); ++i) {
    for (int j = 0; j < i; ++j) {
      if (muons.charge[i] == muons.charge[j]) continue;
      const double mass = (momentumOf(muons.load(i)) + momentumOf(muons.load(j))).mass();
      if (mass > 60 && mass < 120) return;
    }
  }
  decision.reject();
}

struct AdlZCandidate : Filter {
  DeviceInput<AdlLeptons> muons{this, "muons", "The muons"};

  void accept(const Event& /*event*/, ScopedContext& gpu, Decision decision) const {
    gpu.forEach<requireZCandidate>(1, gpu.read(muons), decision);
  }
};
CONVOY_MODULE(AdlZCandidate,
              "Example: passes events with opposite muons of a mass from 60 to 120 GeV");

// Query 6

CONVOY_TABLE(AdlTrijets, (double, pt, .unit = "GeV", .title = "Trijet p_{T}"), (float, btag, .title = "Largest b tag of the trijet"));

CONVOY_KERNEL void findTrijet(const Block& block, AdlJets::ConstView jets, FourVector* p,
                              AdlTrijets::View out) {
  for (const int i : block.range(jets.size())) p[i] = momentumOf(jets.load(i));
  block.sync();
  constexpr double top = 172.5;
  // Only a squared mass within `reach` of `middle` is nearer, which saves most square roots.
  double nearest = HUGE_VAL, middle = 0, reach = HUGE_VAL;
  int a = 0, b = 0, c = 0;
  for (const int k : block.range(2, jets.size())) {
    for (int j = 1; j < k; ++j) {
      const FourVector pair = p[j] + p[k];
      for (int i = 0; i < j; ++i) {
        const FourVector three = p[i] + pair;
        if (!(std::abs(three.mass2() - middle) < reach)) continue;
        nearest = std::abs(three.mass() - top), a = i, b = j, c = k;
        const double least = (top - nearest) * std::abs(top - nearest);
        reach = ((top + nearest) * (top + nearest) - least) / 2, middle = least + reach;
      }
    }
  }
  if (block.argMin(nearest, block.thread()).index != block.thread()) return;
  out.store(0, jets.size() < 3
                   ? AdlTrijets::Row{NAN, NAN}
                   : AdlTrijets::Row{(p[a] + p[b] + p[c]).pt(),
                                     std::max({jets.btag[a], jets.btag[b], jets.btag[c]})});
}

struct AdlTrijet : Producer {
  DeviceInput<AdlJets> jets{this, "jets", "Three or more jets"};
  DeviceOutput<AdlTrijets> trijet{this, "trijet",
                                  "The three whose mass is nearest that of the top quark"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(jets);
    gpu.launch<findTrijet>({.threads = 32}, in, gpu.scratch<FourVector>(in.capacity()),
                           gpu.create(trijet, 1));
  }
};
CONVOY_MODULE(AdlTrijet, "Example: finds the three jets that are most like a top quark");

// Query 7

CONVOY_TABLE(AdlSums, (double, ht, .unit = "GeV"));

CONVOY_KERNEL bool hasLeptonNear(const AdlJets::Row& jet, const AdlLeptons::ConstView& leptons) {
  for (int i = 0; i < leptons.size(); ++i) {
    // The rarer condition comes first, so that a CPU can guess the outcome.
    if (deltaR(jet.eta, jet.phi, leptons.eta[i], leptons.phi[i]) < 0.4 && leptons.pt[i] > 10)
      return true;
  }
  return false;
}

CONVOY_KERNEL void sumIsolatedJets(int /*once*/, AdlJets::ConstView jets,
                                   AdlLeptons::ConstView muons, AdlLeptons::ConstView electrons,
                                   AdlSums::AppendView out) {
  double ht = 0;
  for (int i = 0; i < jets.size(); ++i) {
    const AdlJets::Row jet = jets.load(i);
    if (jet.pt > 30 && !hasLeptonNear(jet, muons) && !hasLeptonNear(jet, electrons)) ht += jet.pt;
  }
  if (ht > 0) out.ht[out.append()] = ht;
}

struct AdlIsolatedJets : Producer {
  DeviceInput<AdlJets> jets{this, "jets", "The jets"};
  DeviceInput<AdlLeptons> muons{this, "muons", "The muons"},
      electrons{this, "electrons", "The electrons"};
  DeviceOutput<AdlSums> sum{
      this, "sum", "The summed pt of the hard jets that have no lepton near, if there are any"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    gpu.forEach<sumIsolatedJets>(1, gpu.read(jets), gpu.read(muons), gpu.read(electrons),
                                 gpu.reserve(sum, 1));
  }
};
CONVOY_MODULE(AdlIsolatedJets, "Example: sums the pt of jets that are far from all leptons");

// Query 8

CONVOY_TABLE(AdlTransverseMasses, (double, mt, .unit = "GeV"));

CONVOY_KERNEL void findThirdLepton(int /*once*/, AdlLeptons::ConstView muons,
                                   AdlLeptons::ConstView electrons, AdlMet::ConstView met,
                                   AdlTransverseMasses::AppendView out) {
  const int count = muons.size() + electrons.size();
  const auto lepton = [&](int i) {
    return i < muons.size() ? muons.load(i) : electrons.load(i - muons.size());
  };
  double nearest = HUGE_VAL;
  int first = -1, second = -1, third = -1;
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < (i < muons.size() ? muons.size() : count); ++j) {
      if (lepton(i).charge == lepton(j).charge) continue;
      const double distance =
          std::abs((momentumOf(lepton(i)) + momentumOf(lepton(j))).mass() - 91.2);
      if (distance < nearest) nearest = distance, first = i, second = j;
    }
  }
  for (int i = 0; i < count; ++i) {
    if (i != first && i != second && (third < 0 || lepton(i).pt > lepton(third).pt)) third = i;
  }
  if (first < 0 || third < 0) return;
  const double angle = deltaPhi(lepton(third).phi, met.phi[0]);
  out.mt[out.append()] = std::sqrt(2.0 * lepton(third).pt * met.pt[0] * (1 - std::cos(angle)));
}

struct AdlThirdLepton : Producer {
  DeviceInput<AdlLeptons> muons{this, "muons", "The muons"},
      electrons{this, "electrons", "The electrons"};
  DeviceInput<AdlMet> met{this, "met", "The missing momentum"};
  DeviceOutput<AdlTransverseMasses> mass{this, "mass",
                                         "One row, if there is a pair and another lepton"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    gpu.forEach<findThirdLepton>(1, gpu.read(muons), gpu.read(electrons), gpu.read(met),
                                 gpu.reserve(mass, 1));
  }
};
CONVOY_MODULE(AdlThirdLepton,
              "Example: the transverse mass of the hardest lepton beside a Z candidate");

}  // namespace convoy::adl
