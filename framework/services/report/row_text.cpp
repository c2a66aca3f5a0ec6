#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>

#include <convoy/schema.hpp>

namespace convoy {

std::string detail::formatRow(const Schema& schema, std::initializer_list<const void*> values) {
  std::vector<std::string> cells;
  int column = 0;
  for (const void* value : values) {
    const std::size_t elements = schema.convoyPlace(column).elements;
    const auto& [name, type, notes] = schema.columns()[column];
    cells.push_back(visit(type, [&, &name = name]<class T>(T) {
      std::vector<decltype(+T{})> numbers;  // The plus keeps a byte from being printed as a letter.
      for (const T number : std::span(static_cast<const T*>(value), elements))
        numbers.push_back(number);
      return elements == 1 ? fmt::format("{}: {}", name, numbers[0])
                           : fmt::format("{}: [{}]", name.substr(0, name.rfind('_')),
                                         fmt::join(numbers, ", "));
    }));
    column += static_cast<int>(elements);
  }
  return fmt::format("{{{}}}", fmt::join(cells, ", "));
}

}  // namespace convoy
