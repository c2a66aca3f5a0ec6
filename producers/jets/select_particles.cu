#include <convoy/particles.hpp>
#include <convoy/producer.hpp>

namespace convoy::jets {

struct Cuts {
  double minPt, maxEta;
  bool dropNeutrinos;

  CONVOY_KERNEL bool pass(const Particles::Row& particle) const {
    const int code = particle.pdg_id;
    const bool neutrino =
        code == 12 || code == -12 || code == 14 || code == -14 || code == 16 || code == -16;
    const double pt = std::sqrt(particle.px * particle.px + particle.py * particle.py);
    // Written so that a NaN passes, and is refused by whatever reads it, not dropped in silence.
    return !(pt < minPt) && !(std::abs(std::asinh(particle.pz / pt)) > maxEta) &&
           !(neutrino && dropNeutrinos);
  }
};

/// A scan places the rows, since `append` would not keep their order.
CONVOY_KERNEL void selectParticles(Block block, Particles::ConstView in, Particles::AppendView out,
                                   Cuts cuts) {
  int kept = 0;
  for (int first = 0; first < in.size(); first += block.threads()) {
    const int i = first + block.thread();
    const bool keep = i < in.size() && cuts.pass(in.load(i));
    const auto [before, total] = block.scan(keep ? 1 : 0);
    if (keep) out.store(kept + before, in.load(i));
    kept += total;
  }
  if (block.leader()) out.resize(kept);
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
    gpu.launch<selectParticles>({}, in, gpu.reserve(selected, in.capacity()),
                                Cuts{*minPt, maxEta->value_or(HUGE_VAL), *dropNeutrinos});
  }
};
CONVOY_MODULE(SelectParticles, "Keeps particles by transverse momentum and pseudorapidity");

}  // namespace convoy::jets
