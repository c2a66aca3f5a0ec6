#include "function_input.hpp"

#include <fmt/format.h>

namespace convoy::python {

void FunctionInput::selectColumns() try {
  if (!columns_) return;
  const Schema& given = *links[0].schema;
  std::vector<std::string> selected;
  for (const std::string& column : *columns_) {
    int& elements = elements_.emplace_back(0);
    const auto next = [&] { return fmt::format("{}_{}", column, elements); };
    for (; given.find(column) == nullptr && given.find(next()) != nullptr; ++elements) {
      if (given.find(next())->type != given.find(column + "_0")->type)
        throw Error(
            fmt::format("{} is of another type than {}_0, so they are no array", next(), column));
      selected.push_back(next());
    }
    if (elements == 0) selected.push_back(column);
  }
  links[0].select(selected);
} catch (const Error& error) {
  reject(error.what());
}

void FunctionInput::joinArrays(TableView& table) const {
  if (!columns_) return;
  const auto flat = std::exchange(table.columns, {});
  std::size_t first = 0;
  for (std::size_t index = 0; index < columns_->size(); ++index) {
    View& view = table.columns.emplace_back((*columns_)[index], flat[first].second).second;
    const auto distanceTo = [&](int element) {
      return (static_cast<const std::byte*>(flat[first + element].second.data) -
              static_cast<const std::byte*>(view.data)) /
             widthOf(view.type);
    };
    view.elements = elements_[index];
    view.elementStride = view.elements > 1 ? distanceTo(1) : 1;
    for (int element = 1; element < view.elements; ++element) {
      if (distanceTo(element) == element * view.elementStride && view.elementStride >= 0) continue;
      throw Error(fmt::format(
          "the columns {0}_0 to {0}_{1} of {2} do not follow each other in their table, so they "
          "make no array; read them one by one",
          (*columns_)[index], view.elements - 1, name));
    }
    first += std::max(view.elements, 1);
  }
}

}  // namespace convoy::python
