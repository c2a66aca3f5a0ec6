#pragma once

#include <numeric>

#include "expressions/program.hpp"
#include "expressions/row_kernels.hpp"

namespace convoy::expressions {

/// The tables of one batch that a program reads and makes. Their values may be on either side, and
/// their offsets are on the host.
class Binding {
 public:
  /// `read` gives the `Columns` of the program's table at an index.
  template <class Read>
  Binding(const Program& program, const EventBatch& batch, const Read& read)
      : program_(program), batch_(batch) {
    for (int table = 0; table < program.tables.size(); ++table) {
      const Offsets offsets = inputs_.emplace_back(read(table)).offsets;
      if (program.tables.schema(table).notes().oneRow && !std::ranges::equal(offsets, oneRowEach()))
        throw Error(program.tables.nameOf(table) +
                    " is declared to have one row in each event, but does not");
    }
  }

  Offsets offsetsOf(int table) const { return inputs_[table].offsets; }
  /// Of the program's own table. Without one, each event has a row.
  Offsets ownOffsets() { return program_.ownTable ? offsetsOf(*program_.ownTable) : oneRowEach(); }

  void* madeColumn(const std::string& name) const {
    return made->data(made->schema().column(name));
  }
  /// How the columns of the output that `originals` has too are filled.
  std::vector<CopiedColumn> copiesOf(const AnyTable::ConstView& originals) const {
    std::vector<CopiedColumn> columns;
    for (int index = 0; const Column& column : originals.schema().columns())
      columns.push_back({originals.data(index++), madeColumn(column.name), widthOf(column.type)});
    return columns;
  }

  /// `side` puts arrays where the program will run. It has `offsets(table)`, `results(count)` for
  /// uninitialised ones, and `keep(vector)`.
  template <class Side>
  std::vector<Operand> locateOperands(Side& side) {
    std::vector<Operand> operands;
    operands.reserve(program_.operands.size());
    std::map<Origin::Kind, const void*> properties;
    for (const auto& [kind, table, column, needsOffsets] : program_.operands) {
      const void* values = nullptr;
      if (kind == Origin::Kind::Input) {
        const AnyTable::ConstView& rows = inputs_[table].rows;
        if (!column.empty()) values = rows.data(rows.schema().column(column));
      } else if (kind == Origin::Kind::Defined) {
        values = madeColumn(column);
      } else if (kind == Origin::Kind::TotalOfEvent || kind == Origin::Kind::TotalOfRow) {
        values =
            side.results(kind == Origin::Kind::TotalOfRow ? ownOffsets().back() : batch_.size());
      } else {
        if (!properties.contains(kind)) properties[kind] = gatherProperty(kind, side);
        values = properties[kind];
      }
      operands.push_back({values, needsOffsets ? side.offsets(table) : nullptr});
    }
    return operands;
  }

  std::optional<AnyTable::View> made;

 private:
  Offsets oneRowEach() {
    if (counting_.empty()) {
      counting_.resize(batch_.size() + 1);
      std::iota(counting_.begin(), counting_.end(), 0);
    }
    return counting_;
  }

  template <class Side>
  const void* gatherProperty(Origin::Kind kind, Side& side) const {
    const auto gather = [&](const auto& get) -> const void* {
      std::vector<std::invoke_result_t<decltype(get), Event>> values(batch_.size());
      for (int event = 0; event < batch_.size(); ++event)
        values[event] = std::invoke(get, batch_[event]);
      return side.keep(std::move(values));
    };
    switch (kind) {
      case Origin::Kind::Number: return gather(&Event::number);
      case Origin::Kind::Run: return gather(&Event::run);
      case Origin::Kind::LuminosityBlock: return gather(&Event::luminosityBlock);
      case Origin::Kind::RandomKey:
        return gather([](const Event& event) { return event.convoyRandom()(); });
      default: return gather(&Event::weight);
    }
  }

  const Program& program_;
  const EventBatch& batch_;
  std::vector<Columns<AnyTable::ConstView>> inputs_;
  std::vector<std::int64_t> counting_;
};

}  // namespace convoy::expressions
