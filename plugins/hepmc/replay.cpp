#include <algorithm>

#include <convoy/producer.hpp>

#include "hepmc/weights.hpp"

namespace convoy::hepmc {

class HepMCReplay : public Source {
 public:
  using Record = std::int64_t;

  void configure() override {
    if (*pileup_ > 0 && pileupFiles_->empty()) pileup_.reject("needs pileup_files");
  }

  void beginJob() override {
    const std::vector<Generated> soft =
        *pileup_ > 0 ? readAll(*pileupFiles_) : std::vector<Generated>();
    std::size_t nextSoft = 0;
    for (Generated& event : readAll(*files_)) {
      for (int i = 0; i < *pileup_; ++i)
        std::ranges::copy(soft[nextSoft++ % soft.size()].particles,
                          std::back_inserter(event.particles));
      Stored& stored = stored_.emplace_back(Stored{.weight = event.weight});
      for (const auto& [px, py, pz, energy, code] : event.particles) {
        stored.px.push_back(px);
        stored.py.push_back(py);
        stored.pz.push_back(pz);
        stored.energy.push_back(energy);
        stored.codes.push_back(code);
      }
    }
  }

  Next next(Record& number) {
    if (next_ == *events_) return Next::End;
    number = next_++;
    return Next::Event;
  }

  void produce(const Record& number, SourceEvent& event) const {
    const Stored& stored = stored_[number % stored_.size()];
    event.setWeight(stored.weight);
    const Particles::View particles = event.create(particles_, std::ssize(stored.px));
    std::ranges::copy(stored.px, particles.px);
    std::ranges::copy(stored.py, particles.py);
    std::ranges::copy(stored.pz, particles.pz);
    std::ranges::copy(stored.energy, particles.energy);
    std::ranges::copy(stored.codes, particles.pdg_id);
  }

  std::optional<double> progress() const override {
    return static_cast<double>(next_) / static_cast<double>(*events_);
  }

 private:
  struct Generated {
    double weight;
    std::vector<Particles::Row> particles;
  };
  struct Stored {
    double weight;
    std::vector<double> px{}, py{}, pz{}, energy{};
    std::vector<std::int32_t> codes{};
  };

  static std::vector<Generated> readAll(const std::vector<InputFile>& files) {
    std::vector<Generated> events;
    WeightReader weights;
    Splitter splitter(files);
    EventText text;
    for (Next found{}; (found = splitter.next(text)) != Next::End;) {
      if (found != Next::Event) continue;
      DecodedEvent event = decode(text);
      events.push_back({weights.read(text, event), std::move(event.particles)});
    }
    if (events.empty()) throw Error(files[0].path + " has no events");
    return events;
  }

  Parameter<std::vector<InputFile>> files_{this, "files", required,
                                           "HepMC files, all of whose events are kept in memory"};
  Parameter<std::int64_t> events_{
      this, "events", required, "How many events to give, numbered from 0", {.atLeast = 1}};
  Parameter<std::vector<InputFile>> pileupFiles_{
      this, "pileup_files", {}, "HepMC files of events to overlay, which are used in turn"};
  Parameter<int> pileup_{
      this, "pileup", 0, "How many of those each event gets", {.atLeast = 0, .atMost = 10'000}};
  Output<Particles> particles_{this, "particles", "The final state (status 1), in GeV"};
  std::vector<Stored> stored_;
  alignas(64) std::int64_t next_ = 0;  ///< Apart from what the other threads read.
};
CONVOY_MODULE(HepMCReplay,
              "Repeats HepMC events from memory, to time a pipeline without its input");

}  // namespace convoy::hepmc
