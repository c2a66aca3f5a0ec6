#include <algorithm>

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "hepmc/weights.hpp"

namespace convoy::hepmc {

class HepMCReplay : public BatchSource {
 public:
  using Range = std::int64_t;  ///< The number of its first event.

  void configure() override {
    if (*pileup_ > 0 && pileupFiles_->empty()) pileup_.reject("needs pileup_files");
  }

  void beginJob() override {
    inputFactsOf(*this).lacksNumber = true;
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

  Next claim(Range& first, Claim& claim) {
    if (next_ == *events_) return Next::End;
    claim.add(static_cast<int>(std::min<std::int64_t>(claim.room(), *events_ - next_)));
    first = std::exchange(next_, next_ + claim.size());
    return Next::Event;
  }

  void fill(const Range& first, SourceBatch& batch) const {
    const auto storedAt = [&](int index) -> const Stored& {
      return stored_[(first + batch.first() + index) % stored_.size()];
    };
    std::vector<std::int64_t> offsets{0};
    for (int index = 0; index < batch.size(); ++index) {
      batch[index].setWeight(storedAt(index).weight);
      offsets.push_back(offsets.back() + std::ssize(storedAt(index).px));
    }
    if (particles_.columnsInUse() == nullptr) return;
    const AnyTable::View table = batch.create(particles_, offsets);
    const auto copyColumn = [&]<class T>(const char* name, std::vector<T> Stored::* column) {
      if (table.schema().find(name) == nullptr) return;
      auto* values = static_cast<T*>(table.data(table.schema().column(name)));
      for (int index = 0; index < batch.size(); ++index)
        std::ranges::copy(storedAt(index).*column, values + offsets[index]);
    };
    copyColumn("px", &Stored::px);
    copyColumn("py", &Stored::py);
    copyColumn("pz", &Stored::pz);
    copyColumn("energy", &Stored::energy);
    copyColumn("pdg_id", &Stored::codes);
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

  static std::vector<Generated> readAll(const std::vector<io::Address>& files) {
    std::vector<Generated> events;
    WeightReader weights;
    Splitter splitter(files);
    EventText text;
    for (Next found{}; (found = splitter.next(text)) != Next::End;) {
      if (found != Next::Event) continue;
      DecodedEvent event = decode(text);
      events.push_back({weights.read(text, event), std::move(event.particles)});
    }
    if (events.empty()) throw Error(files[0].name + " has no events");
    return events;
  }

  Parameter<std::vector<io::Address>> files_{this, "files", required,
                                             "HepMC files, all of whose events are kept in memory"};
  Parameter<std::int64_t> events_{
      this, "events", required, "How many events to give, numbered from 0", {.atLeast = 1}};
  Parameter<std::vector<io::Address>> pileupFiles_{
      this, "pileup_files", {}, "HepMC files of events to overlay, which are used in turn"};
  Parameter<int> pileup_{
      this, "pileup", 0, "How many of those each event gets", {.atLeast = 0, .atMost = 10'000}};
  Output<AnyTable> particles_{this, "particles", "The final state (status 1), in GeV",
                              Particles::schema()};
  std::vector<Stored> stored_;
  alignas(64) std::int64_t next_ = 0;  ///< Apart from what the other threads read.
};
CONVOY_MODULE(HepMCReplay,
              "Repeats HepMC events from memory, to time a pipeline without its input");

}  // namespace convoy::hepmc
