#include "keeping_sink.hpp"

#include <algorithm>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "exporter.hpp"
#include "waiting.hpp"

namespace convoy::python {

namespace {

/// The copy has memory of its own, so that Python can let go of one column after another.
View copyOnHost(View view) {
  const auto* first = static_cast<const std::byte*>(view.data);
  const auto bytes =
      std::make_shared<std::vector<std::byte>>(first, first + view.rows * widthOf(view.type));
  view.data = bytes->data();
  view.storage = std::make_shared<Storage>(Storage{.memory = {bytes}, .writable = true});
  return view;
}

void copyOnHost(TableView& table) {
  for (auto& [name, view] : table.columns) view = copyOnHost(view);
  if (table.offsets) table.offsets = copyOnHost(*table.offsets);
}

class KeepingSink : public Sink {
 public:
  struct Kept {
    TableView events;
    std::vector<std::pair<TableView, std::optional<View>>> tables;
  };

  KeepingSink(SharedObject deliver, detail::Place place)
      : deliver_(std::move(deliver)),
        tables_(this, "keep", "", {}, place, {.optional = true}, true) {}

  void encode(detail::EventLoop& loop) const {
    Exporter exporter(loop);
    Kept& kept = *static_cast<Kept*>(loop.stageData) = {exporter.events(), {}};
    for (int index = 0; index < std::ssize(tables_.links); ++index) {
      auto& [table, present] = kept.tables.emplace_back(exporter.table(tables_, index).first,
                                                        findPresent(exporter.batch(), index));
      if (exporter.gpu() == nullptr) copyOnHost(table);
    }
    if (exporter.gpu() == nullptr) copyOnHost(kept.events);
    exporter.markReady(exporter.takeStream());
  }

  void write(Kept& kept) const {
    const Waiting forTheReader(*this);
    deliver(std::exchange(kept, {}));
  }

  void endJob() override {
    const std::int64_t offset = 0;
    Kept none;
    for (const detail::Link& link : tables_.links) {
      TableView table{.offsets = View{&offset, ColumnType::Int64, 1},
                      .oneRow = link.schema->notes().oneRow};
      for (const Column& column : link.schema->columns())
        table.columns.emplace_back(column.name, View{.type = column.type});
      copyOnHost(table);
      none.tables.emplace_back(std::move(table), std::nullopt);
    }
    deliver(std::move(none));
  }

 private:
  void deliver(Kept kept) const {
    inPython([&] { (*deliver_)(std::move(kept.events), std::move(kept.tables)); });
  }

  std::optional<View> findPresent(const EventBatch& batch, int index) const {
    std::vector<std::uint8_t> present(batch.size());
    for (int event = 0; event < batch.size(); ++event)
      present[event] = batch[event].has(tables_, index) ? 1 : 0;
    if (std::ranges::count(present, 0) == 0) return std::nullopt;
    return copyOnHost({present.data(), ColumnType::Bool, batch.size()});
  }

  SharedObject deliver_;
  detail::InputSpec tables_;
};

}  // namespace

detail::ModuleType keepingSinkType(nb::object deliver, bool onDevice) {
  const detail::Place place = onDevice ? detail::Place::Device : detail::Place::Host;
  return {
      .name = "KeepingSink",
      .description = "Hands tables to a Python program",
      .kind = detail::Kind::Sink,
      .calling = detail::Calling::WholeBatch,
      .side = onDevice ? detail::Side::Device : detail::Side::Host,
      .hasCudaCode = true,
      .mayDrawRandom = &detail::libraryDrawsRandom,
      .scripted = true,
      .make = [place, shared = share(std::move(
                          deliver))] { return std::make_unique<KeepingSink>(shared, place); },
      .call = [](Module& module,
                 detail::EventLoop& loop) { static_cast<const KeepingSink&>(module).encode(loop); },
      .makeStageData = &detail::makeStageData<KeepingSink::Kept>,
      .commit =
          [](Module& module, void* kept) {
            static_cast<const KeepingSink&>(module).write(*static_cast<KeepingSink::Kept*>(kept));
          }};
}

}  // namespace convoy::python
