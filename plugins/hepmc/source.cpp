#include <convoy/producer.hpp>

#include "hepmc/decoder.hpp"

namespace convoy::hepmc {

class HepMCSource : public Source {
 public:
  using Record = EventText;

  Next next(Record& record) {
    if (!splitter_) splitter_.emplace(*files_);
    return splitter_->next(record);
  }

  void produce(const Record& record, SourceEvent& event) const {
    const DecodedEvent decoded =
        decode(record, [&](std::int64_t number) { event.setNumber(number); });
    if (record.lacksFooter) {
      warn(record.lines[0].chunk->file + " has no footer after event " +
           std::to_string(decoded.number) +
           ", which is whole and is kept; later events may be missing");
    }
    event.setWeight(decoded.weight);
    const Particles::View particles = event.create(particles_, std::ssize(decoded.particles));
    for (int i = 0; i < particles.size(); ++i) particles.store(i, decoded.particles[i]);
  }

  std::optional<double> progress() const override {
    return splitter_ ? splitter_->progress() : std::nullopt;
  }
  std::vector<std::optional<std::int64_t>> parts() const override {
    return std::vector<std::optional<std::int64_t>>(files_->size());
  }
  void openPart(int part) override { splitter_.emplace(std::span(*files_).subspan(part, 1)); }

 private:
  Parameter<std::vector<InputFile>> files_{
      this, "files", required,
      "HepMC3 or HepMC2 text, plain, gzip or zstd; \"-\" is standard input"};
  Output<Particles> particles_{this, "particles", "The final state (status 1), in GeV"};
  std::optional<Splitter> splitter_;
};
CONVOY_MODULE(HepMCSource, "Reads generator events from HepMC files or pipes");

}  // namespace convoy::hepmc
