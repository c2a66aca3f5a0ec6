#include "io/tables/table_writer.hpp"

#include <fmt/format.h>

#include "io/endings.hpp"
#include "io/tables/naming.hpp"

namespace convoy::io {

void TableWriter::configure() {
  if (const auto warning = misleadingEnding(*file_, format_.title)) warn(*warning);
  for (int table = 0; const std::string& name : nameTables(tables_)) {
    const Schema& given = tables_.schema(table);
    TableNotes notes = given.notes();
    notes.oneRow &= !tables_.links[table++].mayBeAbsent;
    metadata_.tables.push_back({name, {given.name(), given.columns(), notes}, {}});
  }
}

void TableWriter::beginJob() {
  metadata_.config = resolvedConfig();
  const InputFacts& facts = inputFactsOf(*this);
  knowsOrigins_ = facts.keysAreDigests && !facts.uniqueNumbers;
  describeStorage(metadata_);
  writer_.emplace(format_, file_->path, metadata_, &workers());
}

void TableWriter::encode(const EventBatch& batch, Encoded& encoded) const {
  encoded.runs.resize(batch.size());
  encoded.numbers.resize(batch.size());
  encoded.blocks.resize(batch.size());
  encoded.weights.resize(batch.size());
  encoded.origins.clear();
  for (int index = 0; index < batch.size(); ++index) {
    const Event event = batch[index];
    encoded.runs[index] = event.run();
    encoded.numbers[index] = event.number();
    encoded.blocks[index] = event.luminosityBlock();
    encoded.weights[index] = event.weight();
    if (knowsOrigins_) append(encoded.origins, {event.convoyKey(), 1});
  }
  encoded.branches = {{{}, encoded.runs.data()},
                      {{}, encoded.numbers.data()},
                      {{}, encoded.weights.data()},
                      {{}, encoded.blocks.data()}};
  for (int table = 0; table < tables_.size(); ++table) {
    const auto [rows, offsets] = batch.read(tables_, table);
    const bool oneRow = metadata_.tables[table].schema.notes().oneRow;
    for (int index = 0; oneRow && index < batch.size(); ++index) {
      if (offsets[index + 1] == index + 1) continue;
      throw Error(fmt::format("table {} is declared with one row, but event {} has {}",
                              tables_.productName(table), encoded.numbers[index],
                              offsets[index + 1] - index));
    }
    for (int column = 0; column < std::ssize(rows.schema().columns()); ++column)
      encoded.branches.push_back({oneRow ? Offsets() : offsets, rows.data(column)});
  }
}

void TableWriter::write(Encoded& encoded) {
  writer_->append(std::ssize(encoded.runs), encoded.branches);
  for (const auto& origin : encoded.origins) append(origins_, origin);
}

void TableWriter::endJob() {
  Coverage coverage = inputFactsOf(*this).coverage;
  coverage.origins = origins_;
  writer_->close(coverage);
}

}  // namespace convoy::io
