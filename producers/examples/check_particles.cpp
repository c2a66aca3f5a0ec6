#include <convoy/particles.hpp>
#include <convoy/producer.hpp>

namespace convoy::examples {

/// It declares all columns, so a source has to read them, and it does next to nothing with them.
struct CheckParticles : Filter {
  Input<Particles> particles{this, "particles", "The particles"};

  bool accept(const Event& event) const {
    const Particles::ConstView all = event.read(particles);
    if (all.size() == 0) return false;
    const auto [px, py, pz, energy, code] = all.load(all.size() - 1);
    return code != 0 && energy * energy > 0.999 * (px * px + py * py + pz * pz);
  }
};
CONVOY_MODULE(CheckParticles, "Example: passes an event whose last particle is physical");

}  // namespace convoy::examples
