#pragma once

#include <convoy/event_batch.hpp>
#include <convoy/named_tables.hpp>

#include "view.hpp"

namespace convoy::python {

/// The table that a Python function makes, by returning an array for each column.
class FunctionOutput {
 public:
  /// `columns` is a list of `convoy._producer.Column`. It needs the GIL.
  explicit FunctionOutput(nb::handle columns);

  /// Call this from `configure`. The table gets the other columns of `extended` too, unless that is
  /// null.
  void declare(Module* owner, const std::string& name, detail::Place place, bool oneRow,
               const detail::Link* extended);
  /// Throws `Error` unless the arrays are as declared, and lie on that GPU or else on the host. It
  /// needs the GIL.
  std::vector<ForeignArray> check(nb::handle results, std::int64_t rows,
                                  std::optional<int> gpu) const;
  /// Makes the table, and fills the columns that it takes from the one that it extends.
  detail::TableRef begin(Offsets offsets, detail::BatchScope& batch, BatchContext* gpu) const;
  /// Fills the other columns. With `gpu` that is only enqueued, so the arrays have to live on.
  void fill(const detail::TableRef& table, const std::vector<ForeignArray>& arrays,
            BatchContext* gpu) const;

 private:
  struct Declared {
    std::string name;
    ColumnType type;
    int elements;  ///< It is 0 for a column that is no array.
  };

  std::vector<Declared> columns_;
  std::optional<Schema> returned_, schema_;  ///< With a column for each element of an array.
  std::optional<NamedTables> originals_;
  std::optional<detail::OutputSpec> output_;
};

}  // namespace convoy::python
