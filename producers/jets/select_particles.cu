#include <convoy/algorithms.hpp>
#include <convoy/particles.hpp>
#include <convoy/producer.hpp>

namespace convoy::jets {

/// An input that lacks the column has 0 in every row.
CONVOY_KERNEL bool hasCodes(Particles::ConstView in) {
  for (int i = 0; i < in.size(); ++i) {
    if (in.pdg_id[i] != 0) return true;
  }
  return false;
}

CONVOY_KERNEL bool passes(int i, Particles::ConstView in, double minPt, double maxEta,
                          bool dropNeutrinos, Check identified) {
  if (i == 0 && dropNeutrinos) identified(hasCodes(in));
  const int code = in.pdg_id[i];
  const bool neutrino =
      code == 12 || code == -12 || code == 14 || code == -14 || code == 16 || code == -16;
  const double pt = std::sqrt(in.px[i] * in.px[i] + in.py[i] * in.py[i]);
  // Written so that a NaN passes, and is refused by whatever reads it, not dropped in silence.
  return !(pt < minPt) && !(std::abs(std::asinh(in.pz[i] / pt)) > maxEta) &&
         !(neutrino && dropNeutrinos);
}

CONVOY_KERNEL void copyParticle(int row, Particles::ConstView in, const int* indices,
                                Particles::View out) {
  out.store(row, in.load(indices[row]));
}

struct SelectParticles : Producer {
  DeviceInput<Particles> all{this, "particles", "The particles to choose from"};
  DeviceOutput<Particles> selected{this, "particles", "Those that pass, in their order"};
  Parameter<double> minPt{
      this, "min_pt", 0, "The least transverse momentum, in GeV", {.atLeast = 0}};
  Parameter<std::optional<double>> maxEta{
      this, "max_eta", std::nullopt, "The largest |pseudorapidity|", {.atLeast = 0}};
  Parameter<bool> dropNeutrinos{this, "drop_neutrinos", true, "Whether to leave out neutrinos"};

  void produce(Event& /*event*/, ScopedContext& gpu) const {
    const auto in = gpu.read(all);
    const auto [indices, size] =
        compact<passes>(gpu, in.size(), in, *minPt, maxEta->value_or(HUGE_VAL), *dropNeutrinos,
                        gpu.check("no particle has a pdg_id, so neutrinos cannot be left out; give "
                                  "the input that column, or set drop_neutrinos = false"));
    gpu.forEach<copyParticle>(size, in, indices, gpu.create(selected, size));
  }
};
CONVOY_MODULE(SelectParticles, "Keeps particles by transverse momentum and pseudorapidity");

}  // namespace convoy::jets
