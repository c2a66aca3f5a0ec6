#pragma once

#include <convoy/batch.hpp>
#include <convoy/cross_section.hpp>
#include <convoy/particles.hpp>

#include "hepmc/record.hpp"
#include "io/text/shrink.hpp"

namespace convoy::hepmc {

/// The rows of one table of a batch, whose number is known only once all events are decoded.
template <class Row>
struct GrowingTable {
  std::vector<Row> rows;
  std::vector<std::int64_t> offsets;

  void clear() {
    text::shrinkIfOversized(rows);
    rows.clear();
    offsets.assign(1, 0);
  }
  void endEvent() { offsets.push_back(std::ssize(rows)); }

  /// Fills the column of that name, if the table has it.
  template <class T>
  void copyColumn(const AnyTable::View& table, std::string_view name, T Row::* member) const {
    if (table.schema().find(name) == nullptr) return;
    auto* values = static_cast<T*>(table.data(table.schema().column(name)));
    for (const Row& row : rows) *values++ = row.*member;
  }
};

template <class Row>
void copyParticles(const GrowingTable<Row>& particles, const AnyTable::View& table) {
  particles.copyColumn(table, "px", &Row::px);
  particles.copyColumn(table, "py", &Row::py);
  particles.copyColumn(table, "pz", &Row::pz);
  particles.copyColumn(table, "energy", &Row::energy);
  particles.copyColumn(table, "pdg_id", &Row::pdg_id);
}

/// What `HepMCSource` has decoded of a batch.
struct BatchTables {
  GrowingTable<Particles::Row> particles;
  GrowingTable<Record::Row> record;
  GrowingTable<CrossSection::Row> crossSections;
  GrowingTable<std::vector<double>> weights;

  void clear() {
    particles.clear();
    record.clear();
    crossSections.clear();
    weights.clear();
  }
  void endEvent() {
    particles.endEvent();
    record.endEvent();
    crossSections.endEvent();
    weights.endEvent();
  }

  void makeParticles(SourceBatch& batch, const Output<AnyTable>& output) const {
    if (output.columnsInUse() == nullptr) return;
    copyParticles(particles, batch.create(output, particles.offsets));
  }
  void makeRecord(SourceBatch& batch, const Output<AnyTable>& output) const {
    if (output.columnsInUse() == nullptr) return;
    const AnyTable::View table = batch.create(output, record.offsets);
    copyParticles(record, table);
    record.copyColumn(table, "status", &Record::Row::status);
    record.copyColumn(table, "parent", &Record::Row::parent);
  }
  void makeCrossSections(SourceBatch& batch, const Output<AnyTable>& output) const {
    if (output.columnsInUse() == nullptr) return;
    const AnyTable::View table = batch.create(output, crossSections.offsets);
    crossSections.copyColumn(table, "value", &CrossSection::Row::value);
    crossSections.copyColumn(table, "error", &CrossSection::Row::error);
  }
  void makeWeights(SourceBatch& batch, const Output<AnyTable>& output) const {
    if (output.columnsInUse() == nullptr) return;
    const AnyTable::View table = batch.create(output, weights.offsets);
    for (int column = 0; column < std::ssize(table.schema().columns()); ++column) {
      auto* values = static_cast<double*>(table.data(column));
      for (const std::vector<double>& row : weights.rows) *values++ = row[column];
    }
  }
};

}  // namespace convoy::hepmc
