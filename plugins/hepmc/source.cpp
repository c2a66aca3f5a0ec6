#include "hepmc/batch_tables.hpp"
#include "hepmc/first_event.hpp"
#include "hepmc/ledger.hpp"
#include "io/event_keys.hpp"
#include "io/sum_w_key.hpp"
#include "io/text/file_digests.hpp"

namespace convoy::hepmc {

class HepMCSource : public BatchSource, public CoveringSource {
 public:
  struct Claimed {
    EventText text;
    std::uint64_t key = 0;
    Ledger::Listing listing;
    mutable bool isCounted = false;  ///< A batch may be filled again, if memory has run short.
  };
  /// It may be longer than the claim, so that its elements keep their buffers.
  using Range = std::vector<Claimed>;

  void configure() override {
    const FirstWeights first = firstWeightsOf((*files_)[0], *chosenWeight_);
    InputFacts& facts = inputFactsOf(*this);
    facts.lacksRun = facts.lacksBlock = facts.keysTellFiles = facts.partsAreFiles = true;
    facts.sumW = *sumW_;
    if (first.weight != 1) facts.weights = InputFacts::Weights::Some;
    const std::vector<std::string>& names = keptWeights_->empty() ? first.names : *keptWeights_;
    if (names.empty()) return;
    weights_.emplace(this, "weights", "All of the event's weights, in one row",
                     weightTable_.emplace(weightTable(names)));
  }

  void beginJob() override {
    digests_ = text::digestFiles(*files_, lookAtStart, inputFactsOf(*this));
    drawsRandom_ = jobDrawsRandom();
    if (!weights_ || weights_->columnsInUse() == nullptr) return;
    for (const Column& column : weights_->columnsInUse()->columns())
      weightsInUse_.push_back(column.notes.title);
  }

  Next claim(Range& range, Claim& claim) {
    if (!splitter_) splitter_.emplace(*files_, &workers());
    for (Claimed& event : range) event.text.lines.clear();
    for (; claim.room() > 0; claim.add(1)) {
      if (std::ssize(range) == claim.size()) range.emplace_back();
      Claimed& event = range[claim.size()];
      const Next found = splitter_->next(event.text);
      if (sliced_) checkNamesHoldForLaterSlices();
      if (found != Next::Event) return found;
      event.listing = {part_ + splitter_->fileIndex(), endedListings_};
      if (event.text.endsListing) ++endedListings_;
      event.key = keyOf(event.text, event.listing.file);
      event.isCounted = false;
    }
    return Next::Event;
  }

  void fill(const Range& range, SourceBatch& batch) const {
    BatchTables& tables = batch[0].state(tables_);
    WeightReader weights(*chosenWeight_, weightsInUse_);
    tables.clear();
    std::vector<Ledger::Entry> entries;
    for (int index = 0; index < batch.size(); ++index) {
      const Claimed& claimed = range[batch.first() + index];
      const EventText::Lines &first = claimed.text.lines[0], &last = claimed.text.lines.back();
      Ledger::Entry entry{claimed.listing, first.chunk->offsetOf(first.text.begin()),
                          last.chunk->offsetOf(last.text.end()), claimed.text.endsListing};
      try {
        read(claimed, batch[index], weights, tables, entry);
      } catch (const Error& error) {
        batch.fail(index, error.what());
      }
      if (!std::exchange(claimed.isCounted, true)) entries.push_back(entry);
      tables.endEvent();
    }
    ledger_.add(entries);
    sawEvent_ = true;
    if (!tables.particles.rows.empty()) sawFinalState_ = true;
    tables.makeParticles(batch, particles_);
    tables.makeRecord(batch, record_);
    tables.makeCrossSections(batch, crossSection_);
    if (weights_) tables.makeWeights(batch, *weights_);
  }

  void endJob() override {
    if (sawEvent_ && !sawFinalState_)
      warn("no event has a particle of status 1, so all final states are empty");
  }

  Coverage cover(const SampleTotals& read) override {
    std::vector<NamedCoverage> parts{{"", {read}}}, ended;
    for (std::optional<std::size_t> file; auto [listing, span] : ledger_.take()) {
      const bool isLater = std::exchange(file, listing.file) == listing.file;
      span.input = digests_[listing.file];
      parts.push_back({(isLater ? "a later listing of " : "") + (*files_)[listing.file].name,
                       {SampleTotals(), {span}}});
      if (span.estimate && span.estimate->isFinal) ended.push_back(parts.back());
    }
    // A piece may end at an early estimate, which is checked once the later pieces have refined it.
    const InputFacts& facts = inputFactsOf(*this);
    if (facts.inPieces) join(ended, facts.joining(Joining::Inputs));
    Coverage coverage =
        join(parts, facts.inPieces ? Joining::Forced : facts.joining(Joining::Inputs));
    coverage.weights = convoy::digestOf("HepMC " + chosenWeight_->value_or(""));
    return coverage;
  }

  std::optional<double> progress() const override {
    return splitter_ ? splitter_->progress() : std::nullopt;
  }
  std::vector<std::optional<std::int64_t>> parts() const override {
    return std::vector<std::optional<std::int64_t>>(files_->size());
  }
  void openPart(int part) override {
    splitter_.emplace(std::span(*files_).subspan(part, 1), &workers());
    part_ = part;
    keyedFile_.reset();
    sliced_ = false;
  }

  std::optional<std::int64_t> estimateEvents(int part) const override {
    const auto file = text::PlainFile::open((*files_)[part]);
    return file != nullptr ? hepmc::estimateEvents(*file) : std::nullopt;
  }
  void openSlice(int part, int slice, int slices) override {
    const std::string& path = (*files_)[part].name;
    const auto file = text::PlainFile::open((*files_)[part]);
    if (file == nullptr)
      throw Error(path +
                  " cannot be cut into slices, since it is packed, remote, a pipe or unreadable");
    const std::optional<EventText> first = firstEventOf(Splitter(text::Slice{file}, nullptr));
    if (first && digests_[part] == 0) digests_[part] = digestOf(*first);
    firstNames_ = checkedNames_ = first ? first->weightNames : nullptr;
    // The events of the slices that this job passes over bear on the keys of its own.
    if (std::exchange(part_, part) != part || slice < nextSlice_) {
      nextSlice_ = 0;
      keyedFile_.reset();
    }
    for (EventText text; drawsRandom_ && nextSlice_ < slice; ++nextSlice_) {
      Splitter earlier(text::Slice{file, nextSlice_, slices}, &workers());
      while (earlier.next(text) == Next::Event) keyOf(text, part);
    }
    nextSlice_ = slice + 1;
    splitter_.emplace(text::Slice{file, slice, slices}, &workers(), firstNames_);
    sliced_ = true;
  }

 private:
  /// A file whose start has shown no event, as that of a pipe cannot, is known by its first one.
  std::uint64_t keyOf(const EventText& text, std::size_t file) {
    if (std::exchange(keyedFile_, file) != file) {
      if (digests_[file] == 0) digests_[file] = digestOf(text);
      keys_.beginFile(inputFactsOf(*this).keyOfFile(digests_[file]));
    }
    return drawsRandom_ ? keys_.next(0, numberOf(text).value_or(INT64_MIN)) : keys_.file();
  }

  /// Sets the event's number and weight, and adds its rows unless it is damaged.
  void read(const Claimed& claimed, SourceEvent event, WeightReader& weights, BatchTables& tables,
            Ledger::Entry& entry) const {
    const EventText& text = claimed.text;
    event.distinguish(claimed.key);
    if (const auto number = numberOf(text)) event.setNumber(*number);
    const DecodedEvent decoded = decode(text, record_.columnsInUse() != nullptr);
    event.setWeight(weights.read(text, decoded));
    const double estimatedWeight = weights.estimatedWeight(text, decoded);
    if (!weightsInUse_.empty()) tables.weights.rows.push_back(weights.readColumns(text, decoded));
    entry.weight = event.weight();
    entry.estimatedWeight = estimatedWeight;
    if (const auto found = weights.crossSection(decoded)) {
      tables.crossSections.rows.push_back({found->first, found->second});
      entry.crossSection = {found->first, found->second};
    }
    std::ranges::copy(decoded.particles, std::back_inserter(tables.particles.rows));
    std::ranges::copy(decoded.record, std::back_inserter(tables.record.rows));

    const std::string& file = text.lines[0].chunk->file;
    if (const auto warning = warnedOfGuess_ ? std::nullopt : weights.warning();
        warning && !warnedOfGuess_.exchange(true))
      warn(file + ": " + *warning);
    if (text.lacksFooter) {
      warn(file + " has no footer after event " + std::to_string(decoded.number) +
           ", which is whole and is kept; later events may be missing");
    }
  }

  /// Each slice starts with the names at the top of the file. So one that meets others, which would
  /// choose other weights, knows that the slices after it are wrong.
  void checkNamesHoldForLaterSlices() {
    const auto names = splitter_->weightNames();
    if (std::exchange(checkedNames_, names) == names) return;
    const WeightNames first(firstNames_ ? *firstNames_ : "", 0), present(names ? *names : "", 0);
    if (*chosenWeight_ || !weightsInUse_.empty() ? first.names == present.names
                                                 : first.nominal == present.nominal)
      return;
    throw Error((*files_)[part_].name +
                " changes the names of its weights on the way, and so cannot be cut into slices; "
                "give each run a file of its own");
  }

  Parameter<std::vector<io::Address>> files_{
      this, "files", required,
      "HepMC3 or HepMC2 text, plain or compressed; \"-\" is standard input"};
  Parameter<std::optional<std::string>> chosenWeight_{
      this, "weight", std::nullopt, "The name of the events' weight; the nominal one if not set"};
  Parameter<std::vector<std::string>> keptWeights_{
      this,
      "keep_weights",
      {},
      "The weights of the product 'weights'; if empty, all that the first event of a file has"};
  io::SumWKey sumW_{this};
  Output<AnyTable> particles_{this, "particles", "The final state (status 1), in GeV",
                              Particles::schema()};
  Output<AnyTable> crossSection_{this, "cross_section",
                                 "The generator's estimate so far, if the event has one",
                                 CrossSection::schema()};
  Output<AnyTable> record_{this, "record",
                           "Every particle, with its status and the row of its first parent",
                           Record::schema()};
  std::optional<Schema> weightTable_;
  std::optional<Output<AnyTable>> weights_;
  std::vector<std::string> weightsInUse_;
  SlotState<BatchTables> tables_{this};
  mutable std::atomic<bool> sawEvent_ = false, sawFinalState_ = false, warnedOfGuess_ = false;
  mutable Ledger ledger_;
  std::vector<std::uint64_t> digests_;  ///< Of each file.

  std::optional<Splitter> splitter_;
  std::int64_t endedListings_ = 0;
  bool drawsRandom_ = false;
  std::optional<std::size_t> keyedFile_;
  EventKeys keys_;
  int part_ = 0;  ///< The splitter's first file.
  bool sliced_ = false;
  int nextSlice_ = 0;
  std::shared_ptr<const std::string> firstNames_, checkedNames_;
};
CONVOY_MODULE(HepMCSource, "Reads generator events from HepMC files or pipes");

}  // namespace convoy::hepmc
