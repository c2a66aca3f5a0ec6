#include <convoy/batch.hpp>

#include "hepmc/decoder.hpp"
#include "text/shrink.hpp"

namespace convoy::hepmc {

namespace {

/// Fills the column of that name, if the table has it.
template <class T>
void fillColumn(const AnyTable::View& table, std::string_view name,
                std::span<const Particles::Row> particles, T Particles::Row::* member) {
  if (table.schema().find(name) == nullptr) return;
  auto* values = static_cast<T*>(table.data(table.schema().column(name)));
  for (const Particles::Row& particle : particles) *values++ = particle.*member;
}

}  // namespace

class HepMCSource : public BatchSource {
 public:
  /// It may be longer than the claim, so that its elements keep their buffers.
  using Range = std::vector<EventText>;

  Next claim(Range& range, Claim& claim) {
    if (!splitter_) splitter_.emplace(*files_, &workers());
    for (EventText& event : range) event.lines.clear();
    for (; claim.room() > 0; claim.add(1)) {
      if (std::ssize(range) == claim.size()) range.emplace_back();
      if (const Next found = splitter_->next(range[claim.size()]); found != Next::Event)
        return found;
    }
    return Next::Event;
  }

  void fill(const Range& range, SourceBatch& batch) const {
    std::vector<Particles::Row>& particles = batch[0].state(decoded_);
    particles.clear();
    std::vector<std::int64_t> offsets(batch.size() + 1);
    for (int index = 0; index < batch.size(); ++index) {
      try {
        read(range[batch.first() + index], batch[index], particles);
      } catch (const Error& error) {
        batch.fail(index, error.what());
      }
      offsets[index + 1] = std::ssize(particles);
    }
    text::shrinkIfOversized(particles);
    if (particles_.columnsInUse() == nullptr) return;
    const AnyTable::View table = batch.create(particles_, offsets);
    fillColumn(table, "px", particles, &Particles::Row::px);
    fillColumn(table, "py", particles, &Particles::Row::py);
    fillColumn(table, "pz", particles, &Particles::Row::pz);
    fillColumn(table, "energy", particles, &Particles::Row::energy);
    fillColumn(table, "pdg_id", particles, &Particles::Row::pdg_id);
  }

  std::optional<double> progress() const override {
    return splitter_ ? splitter_->progress() : std::nullopt;
  }
  std::vector<std::optional<std::int64_t>> parts() const override {
    return std::vector<std::optional<std::int64_t>>(files_->size());
  }
  void openPart(int part) override {
    splitter_.emplace(std::span(*files_).subspan(part, 1), &workers());
  }

  std::optional<std::int64_t> estimateEvents(int part) const override {
    const auto file = text::PlainFile::open((*files_)[part].path);
    return file != nullptr ? hepmc::estimateEvents(*file) : std::nullopt;
  }
  void openSlice(int part, int slice, int slices) override {
    const std::string& path = (*files_)[part].path;
    const auto file = text::PlainFile::open(path);
    if (file == nullptr)
      throw Error(path + " cannot be cut into slices, since it is packed, a pipe or unreadable");
    splitter_.emplace(text::Slice{file, slice, slices}, &workers());
  }

 private:
  /// Sets the event's number and weight, and appends its particles unless it is damaged.
  void read(const EventText& text, SourceEvent event,
            std::vector<Particles::Row>& particles) const {
    const DecodedEvent decoded =
        decode(text, [&](std::int64_t number) { event.setNumber(number); });
    if (text.lacksFooter) {
      warn(text.lines[0].chunk->file + " has no footer after event " +
           std::to_string(decoded.number) +
           ", which is whole and is kept; later events may be missing");
    }
    event.setWeight(decoded.weight);
    particles.insert(particles.end(), decoded.particles.begin(), decoded.particles.end());
  }

  Parameter<std::vector<InputFile>> files_{
      this, "files", required,
      "HepMC3 or HepMC2 text, plain or compressed; \"-\" is standard input"};
  Output<AnyTable> particles_{this, "particles", "The final state (status 1), in GeV",
                              Particles::schema()};
  /// The particles of a batch, whose number is known only once all are decoded.
  SlotState<std::vector<Particles::Row>> decoded_{this};
  std::optional<Splitter> splitter_;
};
CONVOY_MODULE(HepMCSource, "Reads generator events from HepMC files or pipes");

}  // namespace convoy::hepmc
