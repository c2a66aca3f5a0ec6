/// The baseline of adl.py. `rdataframe FILE QUERIES` runs the first query or all eight in one event
/// loop of RDataFrame, with nothing left to its interpreter. It prints the loop's seconds and the
/// entries.
#include <ROOT/RDataFrame.hxx>
#include <chrono>
#include <iostream>

#include <convoy/four_vector.hpp>

namespace rdataframe_baseline {

using convoy::FourVector;
using ROOT::RVecF;
using ROOT::RVecI;
using Momenta = ROOT::RVec<FourVector>;
using Histograms = std::vector<ROOT::RDF::RResultPtr<TH1D>>;

Momenta momentaOf(const RVecF& pt, const RVecF& eta, const RVecF& phi, const RVecF& mass) {
  Momenta momenta(pt.size());
  for (std::size_t i = 0; i < pt.size(); ++i)
    momenta[i] = FourVector::fromPtEtaPhiMass(pt[i], eta[i], phi[i], mass[i]);
  return momenta;
}

bool hasZCandidate(const Momenta& muons, const RVecI& charge) {
  for (std::size_t i = 0; i < muons.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double mass = charge[i] != charge[j] ? (muons[i] + muons[j]).mass() : 0;
      if (mass > 60 && mass < 120) return true;
    }
  }
  return false;
}

using Trijet = std::pair<double, float>;

Trijet findTrijet(const Momenta& jets, const RVecF& btag) {
  constexpr double top = 172.5;
  double middle = 0, reach = HUGE_VAL;
  std::size_t a = 0, b = 0, c = 0;
  for (std::size_t k = 2; k < jets.size(); ++k) {
    for (std::size_t j = 1; j < k; ++j) {
      const FourVector pair = jets[j] + jets[k];
      for (std::size_t i = 0; i < j; ++i) {
        const FourVector three = jets[i] + pair;
        if (!(std::abs(three.mass2() - middle) < reach)) continue;
        a = i, b = j, c = k;
        const double nearest = std::abs(three.mass() - top);
        const double least = (top - nearest) * std::abs(top - nearest);
        reach = ((top + nearest) * (top + nearest) - least) / 2, middle = least + reach;
      }
    }
  }
  return {(jets[a] + jets[b] + jets[c]).pt(), std::max({btag[a], btag[b], btag[c]})};
}

double isolatedHt(const RVecF& pt, const RVecF& eta, const RVecF& phi, const RVecF& muonPt,
                  const RVecF& muonEta, const RVecF& muonPhi, const RVecF& electronPt,
                  const RVecF& electronEta, const RVecF& electronPhi) {
  double ht = 0;
  for (std::size_t jet = 0; jet < pt.size(); ++jet) {
    const auto isNear = [&](const RVecF& leptonPt, const RVecF& leptonEta, const RVecF& leptonPhi) {
      for (std::size_t i = 0; i < leptonPt.size(); ++i) {
        if (convoy::deltaR(eta[jet], phi[jet], leptonEta[i], leptonPhi[i]) < 0.4 &&
            leptonPt[i] > 10)
          return true;
      }
      return false;
    };
    if (pt[jet] > 30 && !isNear(muonPt, muonEta, muonPhi) &&
        !isNear(electronPt, electronEta, electronPhi))
      ht += pt[jet];
  }
  return ht;
}

/// Negative if the event has no pair.
double transverseMass(const Momenta& muons, const RVecI& muonCharge, const RVecF& muonPt,
                      const RVecF& muonPhi, const Momenta& electrons, const RVecI& electronCharge,
                      const RVecF& electronPt, const RVecF& electronPhi, float met, float metPhi) {
  const std::size_t count = muons.size() + electrons.size();
  const auto at = [&](const auto& ofMuons, const auto& ofElectrons, std::size_t i) {
    return i < muons.size() ? ofMuons[i] : ofElectrons[i - muons.size()];
  };
  double nearest = HUGE_VAL;
  std::size_t first = 0, second = 0;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i + 1; j < (i < muons.size() ? muons.size() : count); ++j) {
      if (at(muonCharge, electronCharge, i) == at(muonCharge, electronCharge, j)) continue;
      const double distance =
          std::abs((at(muons, electrons, i) + at(muons, electrons, j)).mass() - 91.2);
      if (distance < nearest) nearest = distance, first = i, second = j;
    }
  }
  if (first == second) return -1;
  double pt = 0, phi = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i != first && i != second && at(muonPt, electronPt, i) > pt)
      pt = at(muonPt, electronPt, i), phi = at(muonPhi, electronPhi, i);
  }
  return std::sqrt(2 * pt * met * (1 - std::cos(phi - metPhi)));
}

template <class T>
auto fill(ROOT::RDF::RNode node, const char* column, double min, double max) {
  return node.Histo1D<T>({"", "", 100, min, max}, column);
}

Histograms bookTheOthers(ROOT::RDF::RNode events) {
  for (const std::string name : {"Jet", "Muon", "Electron"})
    events = events.Define(name + "_p4", momentaOf,
                           {name + "_pt", name + "_eta", name + "_phi", name + "_mass"});
  auto central =
      events.Define("central", [](const RVecF& pt, const RVecF& eta) { return pt[abs(eta) < 1]; },
                    {"Jet_pt", "Jet_eta"});
  auto dijet = events.Filter(
      [](const RVecF& pt) {
        return std::ranges::count_if(pt, [](float each) { return each > 40; }) >= 2;
      },
      {"Jet_pt"});
  auto z = events.Filter([](int muons) { return muons >= 2; }, {"nMuon"})
               .Filter(hasZCandidate, {"Muon_p4", "Muon_charge"});
  auto top = events.Filter([](int jets) { return jets >= 3; }, {"nJet"})
                 .Define("trijet", findTrijet, {"Jet_p4", "Jet_btag"})
                 .Define("pt", [](const Trijet& trijet) { return trijet.first; }, {"trijet"})
                 .Define("btag", [](const Trijet& trijet) { return trijet.second; }, {"trijet"});
  // This spares the reading of the leptons.
  const auto hasHardJet = [](const RVecF& pt) {
    return std::ranges::any_of(pt, [](float each) { return each > 30; });
  };
  auto isolated = events.Filter(hasHardJet, {"Jet_pt"})
                      .Define("ht", isolatedHt,
                              {"Jet_pt", "Jet_eta", "Jet_phi", "Muon_pt", "Muon_eta", "Muon_phi",
                               "Electron_pt", "Electron_eta", "Electron_phi"})
                      .Filter([](double ht) { return ht > 0; }, {"ht"});
  auto third = events
                   .Filter([](int muons, int electrons) { return muons + electrons >= 3; },
                           {"nMuon", "nElectron"})
                   .Define("mt", transverseMass,
                           {"Muon_p4", "Muon_charge", "Muon_pt", "Muon_phi", "Electron_p4",
                            "Electron_charge", "Electron_pt", "Electron_phi", "MET_pt", "MET_phi"})
                   .Filter([](double mt) { return mt >= 0; }, {"mt"});
  return {fill<RVecF>(events, "Jet_pt", 15, 60), fill<RVecF>(central, "central", 15, 60),
          fill<float>(dijet, "MET_pt", 0, 2000), fill<float>(z, "MET_pt", 0, 2000),
          fill<double>(top, "pt", 15, 40),       fill<float>(top, "btag", 0, 1),
          fill<double>(isolated, "ht", 15, 200), fill<double>(third, "mt", 15, 250)};
}

}  // namespace rdataframe_baseline

int main(int /*argc*/, char** argv) try {
  using namespace rdataframe_baseline;
  // The first round only warms up.
  for (const bool timed : {false, true}) {
    const ROOT::RDataFrame events("Events", argv[1]);
    Histograms histograms = std::string_view(argv[2]) == "1" ? Histograms() : bookTheOthers(events);
    histograms.insert(histograms.begin(), fill<float>(events, "MET_pt", 0, 2000));
    const auto start = std::chrono::steady_clock::now();
    histograms[0].GetValue();
    if (!timed) continue;
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    for (auto& histogram : histograms)
      std::cout << ' ' << static_cast<std::int64_t>(histogram->Integral());
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
