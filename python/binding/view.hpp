/// Columns as Python sees them, and arrays as Convoy sees them. Both cross through DLPack.
#pragma once

#include <nanobind/ndarray.h>
#include <optional>
#include <vector>

#include <convoy/schema.hpp>

#include "interpreter.hpp"
#include "stream_mark.hpp"

namespace convoy::python {

/// What some views lie in. It lives as long as any array that a library has made of them.
struct Storage {
  std::vector<std::shared_ptr<void>> memory{};
  std::shared_ptr<const StreamMark> ready{};  ///< Set if the memory is a GPU's.
  bool writable = false;
};

/// One column, or with `elements` the columns of an array as a second dimension.
struct View {
  const void* data = nullptr;
  ColumnType type = ColumnType::Int64;
  std::int64_t rows = 0;
  std::shared_ptr<Storage> storage{};
  int elements = 0;
  std::int64_t elementStride = 0;  ///< In values.
};

/// A table of a batch. That of the events themselves has no offsets.
struct TableView {
  std::vector<std::pair<std::string, View>> columns{};
  std::optional<View> offsets{};
  std::int64_t rows = 0;
  bool oneRow = false;  ///< See `TableNotes`.
};

/// Adds `View` and `TableView` to the module.
void bindViews(nb::module_& module);

/// An array of any library, on the host or on a GPU.
using ForeignArray = nb::ndarray<nb::ro>;

std::optional<ColumnType> columnTypeOf(nb::dlpack::dtype type);
/// The column types have NumPy's names in Python, such as "float32".
std::string numpyName(nb::dlpack::dtype type);
std::string numpyName(ColumnType type);
/// Throws `Error` if no column type has that name.
ColumnType columnTypeNamed(const std::string& name);

}  // namespace convoy::python
