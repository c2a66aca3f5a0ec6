#include "config/narrowing.hpp"

#include <algorithm>
#include <ranges>

namespace convoy::detail {

namespace {

void narrow(OutputSpec& output, const std::deque<const Schema*>& readers,
            std::deque<Schema>& schemas) {
  const Schema& whole = *output.type.schema;
  std::vector<Column> columns;
  std::set<const Column*> taken;
  const auto take = [&](const Column* given) {
    if (given != nullptr && taken.insert(given).second) columns.push_back(*given);
  };
  for (const Schema* reader : readers) {
    for (const Column& column : reader->columns()) take(whole.find(column.name));
  }
  if (output.copies != nullptr) {
    Link& original = output.copies->links[0];
    std::vector<std::string> copied;
    for (const Column& column : whole.columns()) {
      if (original.schema->find(column.name) == nullptr) {
        take(&column);
      } else if (taken.contains(&column)) {
        copied.push_back(column.name);
      }
    }
    original.select(copied);
  }
  output.made = readers.empty() ? nullptr : &schemas.emplace_back(whole.name(), columns);
}

}  // namespace

void leaveOutUnusedColumns(const std::vector<const Instance*>& modules,
                           std::deque<Schema>& schemas) {
  // A reader with a table type comes first, so that the columns are laid out as it needs them. Null
  // stands for a reader of all columns.
  std::map<const OutputSpec*, std::deque<const Schema*>> readers;
  for (const Instance* instance : modules | std::views::reverse) {
    const bool isBatchSource =
        instance == modules[0] && instance->type->calling == Calling::WholeBatch;
    for (OutputSpec* output : instance->module->convoyOutputs) {
      const bool canNarrow =
          output->type.anyColumns &&
          (isBatchSource || output->copies != nullptr || output->convoyMakesOnlyWhatIsRead);
      if (canNarrow && std::ranges::count(readers[output], nullptr) == 0)
        narrow(*output, readers[output], schemas);
    }
    for (const auto& [input, link, output, maker] : instance->connections) {
      if (input->type.schema != nullptr) {
        readers[output].push_front(input->type.schema);
      } else {
        readers[output].push_back(input->links[link].selection.get());
      }
    }
  }
  for (const Instance* instance : modules) locateSelections(*instance);
}

void locateSelections(const Instance& reader) {
  for (const auto& [input, link, output, maker] : reader.connections) {
    if (Schema* selection = input->links[link].selection.get();
        selection != nullptr && output != nullptr)
      selection->convoyTakeOffsets(output->made->convoyFlat());
  }
}

}  // namespace convoy::detail
