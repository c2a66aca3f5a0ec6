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

std::byte* columnOf(const detail::TableRef& table, const detail::OutputSpec& output,
                    const std::string& name) {
  const Schema& made = output.made != nullptr ? *output.made : *output.type.schema;
  return table.column(made.convoyPlace(made.column(name)));
}

void copyRows(const StridedCopy& copy, int rows, BatchContext* gpu) {
  gpu != nullptr ? copyOnDevice(copy, rows, *gpu) : copyOnHost({&copy, 1}, rows);
}

}  // namespace

FunctionOutput::FunctionOutput(nb::handle columns) {
  for (const nb::handle column : columns) {
    columns_.push_back({nb::cast<std::string>(column.attr("name")),
                        columnTypeNamed(nb::cast<std::string>(column.attr("type"))),
                        nb::cast<int>(column.attr("elements"))});
  }
}

void FunctionOutput::declare(Module* owner, const std::string& name, detail::Place place,
                             bool oneRow, const detail::Link* extended) {
  std::vector<Column> columns;
  std::vector<int> lengths;
  for (const Declared& column : columns_) {
    columns.push_back({column.name, column.type});
    lengths.push_back(column.elements);
  }
  returned_.emplace(name, Schema::convoyDeclare(name, std::move(columns), lengths).columns());
  columns = {};
  std::vector<std::string> copied;
  if (extended != nullptr) {
    for (const Column& column : extended->schema->columns()) {
      const Column* replacement = returned_->find(column.name);
      columns.push_back(replacement != nullptr ? *replacement : column);
      if (replacement == nullptr) copied.push_back(column.name);
    }
  }
  std::ranges::copy_if(
      returned_->columns(), std::back_inserter(columns), [&](const Column& column) {
        return extended == nullptr || extended->schema->find(column.name) == nullptr;
      });
  TableNotes notes = extended != nullptr ? extended->schema->notes() : TableNotes{.oneRow = oneRow};
  schema_.emplace(name, std::move(columns), std::move(notes));
  output_.emplace(owner, name, "",
                  detail::ProductType{.schema = &*schema_, .anyColumns = extended != nullptr},
                  place);
  if (extended == nullptr) return;
  originals_.emplace(owner).place = place;
  originals_->connect(extended->module, extended->name);
  originals_->select(0, copied);
  output_->copies = &*originals_;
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
      refuse("of type " + numpyName(array.dtype()),
             numpyName(column.type) +
                 ". Converting it may change its values, so do that yourself, or declare its own "
                 "type");
    const std::span shape(array.shape_ptr(), array.ndim());
    const auto wanted =
        column.elements > 0 ? std::vector<std::int64_t>{rows, column.elements} : std::vector{rows};
    if (!std::ranges::equal(shape, wanted))
      refuse(fmt::format("of shape [{}]", fmt::join(shape, ", ")),
             fmt::format("[{}]", fmt::join(wanted, ", ")));
  }
  return arrays;
}

detail::TableRef FunctionOutput::begin(Offsets offsets, detail::BatchScope& batch,
                                       BatchContext* gpu) const {
  const detail::TableRef table = batch.makePacked(*output_, offsets);
  if (!originals_) return table;
  const detail::PackedTable packed = batch.pack(originals_->links[0], originals_->place);
  const AnyTable::ConstView from(packed.table, *packed.schema);
  for (int place = 0; const Column& column : packed.schema->columns()) {
    copyRows({static_cast<const std::byte*>(from.data(place++)),
              columnOf(table, *output_, column.name), column.type, widthOf(column.type)},
             table.capacity, gpu);
  }
  return table;
}

void FunctionOutput::fill(const detail::TableRef& table, const std::vector<ForeignArray>& arrays,
                          BatchContext* gpu) const {
  auto column = returned_->columns().begin();
  for (const ForeignArray& array : arrays) {
    const auto width = static_cast<int>(array.itemsize());
    const bool isArray = array.ndim() > 1;
    const int elements = isArray ? static_cast<int>(array.shape(1)) : 1;
    // A table that extends another has its columns in the order in which they are read.
    const int atOnce = originals_ ? 1 : elements;
    const std::int64_t elementStep = isArray ? array.stride(1) * width : 0;
    for (int element = 0; element < elements; element += atOnce, column += atOnce) {
      copyRows({static_cast<const std::byte*>(array.data()) + element * elementStep,
                columnOf(table, *output_, column->name), column->type, array.stride(0) * width,
                atOnce, elementStep, std::int64_t{table.stride} * width},
               table.capacity, gpu);
    }
  }
}

}  // namespace convoy::python
