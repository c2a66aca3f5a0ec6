#include "exporter.hpp"

#include <algorithm>

namespace convoy::python {

Exporter::Exporter(detail::EventLoop& loop) : loop_(loop), batch_(loop) {
  if (loop.device != nullptr) gpu_.emplace(loop);
}

Exporter::~Exporter() {
  if (storage_.use_count() == 1) return;
  for (const std::span<const std::byte> memory : shown_)
    storage_->memory.push_back(loop_.batch.keep(memory.data()));
}

template <class T>
View Exporter::copyOf(std::span<const T> values) {
  View view{nullptr, convoy::columnTypeOf<T>(), std::ssize(values), storage_};
  if (gpu_) {
    const T* staged = gpu_->upload(values).raw();
    view.data = shown_.emplace_back(std::as_bytes(std::span(staged, values.size()))).data();
  } else {
    const auto copy = std::make_shared<std::vector<T>>(values.begin(), values.end());
    storage_->memory.push_back(copy);
    view.data = copy->data();
  }
  return view;
}

std::pair<TableView, Offsets> Exporter::table(const detail::InputSpec& input, int index) {
  const auto [rows, schema, offsets] = loop_.batch.pack(input.links[index], input.place);
  const AnyTable::ConstView all(rows, *schema);
  TableView view{.offsets = copyOf(offsets),
                 .rows = all.size(),
                 .oneRow = input.links[index].schema->notes().oneRow};
  const std::byte* end = rows.data;
  for (int place = 0; const Column& column : schema->columns()) {
    const auto* values = static_cast<const std::byte*>(all.data(place++));
    view.columns.emplace_back(column.name, View{values, column.type, view.rows, storage_});
    end = std::max(end, values + view.rows * widthOf(column.type));
  }
  if (view.rows > 0) shown_.emplace_back(rows.data, end);
  return {std::move(view), offsets};
}

TableView Exporter::events() {
  const auto column = [this]<class T>(T (Event::*get)() const) {
    std::vector<T> values(batch_.size());
    for (int event = 0; event < batch_.size(); ++event) values[event] = (batch_[event].*get)();
    return copyOf<T>(values);
  };
  return {.columns = {{"number", column(&Event::number)},
                      {"run", column(&Event::run)},
                      {"luminosity_block", column(&Event::luminosityBlock)},
                      {"weight", column(&Event::weight)}},
          .rows = batch_.size()};
}

std::optional<int> Exporter::markReady(CUstream_st* stream) {
  storage_->ready = markStream(stream);
  return stream != nullptr ? std::optional(storage_->ready->gpu()) : std::nullopt;
}

bool Exporter::shows(const void* address) const {
  return std::ranges::any_of(shown_, [&](std::span<const std::byte> memory) {
    return std::less_equal<>()(memory.data(), address) &&
           std::less<>()(address, memory.data() + memory.size());
  });
}

}  // namespace convoy::python
