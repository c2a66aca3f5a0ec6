#pragma once

#include <convoy/event_batch.hpp>

#include "view.hpp"

namespace convoy::python {

/// The table that a Python function makes, by returning an array for each column.
class FunctionOutput {
 public:
  /// `columns` is a list of `convoy._producer.Column`. It needs the GIL.
  explicit FunctionOutput(nb::handle columns);

  /// Call this from `configure`.
  void declare(detail::Declarations* owner, const std::string& name, detail::Place place,
               bool oneRow);
  /// Throws `Error` unless the arrays are as declared, and lie on that GPU or else on the host. It
  /// needs the GIL.
  std::vector<ForeignArray> check(nb::handle results, std::int64_t rows,
                                  std::optional<int> gpu) const;
  /// Makes the table of the arrays. With `gpu` that is only enqueued, so they have to live on.
  void make(const std::vector<ForeignArray>& arrays, Offsets offsets, detail::BatchScope& batch,
            BatchContext* gpu) const;

 private:
  struct Declared {
    std::string name;
    ColumnType type;
    int elements;  ///< It is 0 for a column that is no array.
  };

  std::vector<Declared> columns_;
  std::optional<Schema> schema_;
  std::optional<detail::OutputSpec> output_;
};

}  // namespace convoy::python
