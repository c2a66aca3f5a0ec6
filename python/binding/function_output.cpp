#include "function_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/stl/string.h>

#include "strided_copy.hpp"

namespace convoy::python {

namespace {

std::optional<int> gpuOf(const ForeignArray& array) {
  return array.device_type() == nb::device::cpu::value ||
                 array.device_type() == nb::device::cuda_host::value
             ? std::nullopt
             : std::optional(array.device_id());
}

std::string describePlace(std::optional<int> gpu) {
  return gpu ? fmt::format("GPU {}", *gpu) : "the host";
}

}  // namespace

FunctionOutput::FunctionOutput(nb::handle columns) {
  for (const nb::handle column : columns) {
    columns_.push_back({nb::cast<std::string>(column.attr("name")),
                        columnTypeNamed(nb::cast<std::string>(column.attr("type"))),
                        nb::cast<int>(column.attr("elements"))});
  }
}

void FunctionOutput::declare(detail::Declarations* owner, const std::string& name,
                             detail::Place place, bool oneRow) {
  std::vector<Column> columns;
  std::vector<int> lengths;
  for (const Declared& column : columns_) {
    columns.push_back({column.name, column.type});
    lengths.push_back(column.elements);
  }
  schema_.emplace(name, Schema::convoyDeclare(name, std::move(columns), lengths).columns(),
                  TableNotes{.oneRow = oneRow});
  output_.emplace(owner, name, "", detail::ProductType{.schema = &*schema_}, place);
}

std::vector<ForeignArray> FunctionOutput::check(nb::handle results, std::int64_t rows,
                                                std::optional<int> gpu) const {
  std::vector<ForeignArray> arrays(columns_.size());
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Declared& column = columns_[index];
    ForeignArray& array = arrays[index];
    const auto refuse = [&](const std::string& is, const std::string& wanted) {
      throw Error(fmt::format("the result '{}' is {}, and must be {}", column.name, is, wanted));
    };
    if (!nb::try_cast(results[index], array, false)) {
      refuse(fmt::format("a {} that DLPack cannot read", nb::inst_name(results[index]).c_str()),
             "a flat, aligned array of numbers in the machine's byte order, with no gradient");
    }
    if (gpuOf(array) != gpu)
      refuse("on " + describePlace(gpuOf(array)), "on " + describePlace(gpu));
    if (columnTypeOf(array.dtype()) != column.type)
      refuse("of type " + numpyName(array.dtype()), numpyName(column.type));
    const std::span shape(array.shape_ptr(), array.ndim());
    const auto wanted =
        column.elements > 0 ? std::vector<std::int64_t>{rows, column.elements} : std::vector{rows};
    if (!std::ranges::equal(shape, wanted))
      refuse(fmt::format("of shape [{}]", fmt::join(shape, ", ")),
             fmt::format("[{}]", fmt::join(wanted, ", ")));
  }
  return arrays;
}

void FunctionOutput::make(const std::vector<ForeignArray>& arrays, Offsets offsets,
                          detail::BatchScope& batch, BatchContext* gpu) const {
  const detail::TableRef table = batch.makePacked(*output_, offsets);
  for (int column = 0; const ForeignArray& array : arrays) {
    const auto width = static_cast<int>(array.itemsize());
    const bool isArray = array.ndim() > 1;
    const StridedCopy copy{static_cast<const std::byte*>(array.data()),
                           table.column(schema_->convoyPlace(column)),
                           schema_->columns()[column].type,
                           array.stride(0) * width,
                           isArray ? static_cast<int>(array.shape(1)) : 1,
                           isArray ? array.stride(1) * width : 0,
                           std::int64_t{table.stride} * width};
    gpu != nullptr ? copyOnDevice(copy, table.capacity, *gpu) : copyOnHost(copy, table.capacity);
    column += copy.elements;
  }
}

}  // namespace convoy::python
