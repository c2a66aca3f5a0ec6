#include "view.hpp"

#include <array>
#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace convoy::python {

namespace {

nb::dlpack::dtype dtypeOf(ColumnType type) {
  return visit(type, []<class T>(T) { return nb::dtype<T>(); });
}

template <class Matches>
std::optional<ColumnType> findColumnType(const Matches& matches) {
  for (int index = 0; index <= static_cast<int>(ColumnType::Double); ++index) {
    if (const auto type = static_cast<ColumnType>(index); matches(type)) return type;
  }
  return std::nullopt;
}

std::pair<int, int> deviceOf(const View& view) {
  const auto& ready = view.storage->ready;
  return ready != nullptr ? std::pair(nb::device::cuda::value, ready->gpu())
                          : std::pair(nb::device::cpu::value, 0);
}

/// In DLPack, -1 asks for no ordering, and no stream at all means CUDA's legacy stream, which is 1.
void orderStream(const StreamMark& ready, nb::handle stream) {
  const std::intptr_t number = stream.is_none() ? 0 : nb::cast<std::intptr_t>(stream);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how Python libraries name a stream
  if (number != -1) ready.precede(reinterpret_cast<CUstream_st*>(number == 0 ? 1 : number));
}

template <class... Constness>
nb::object asArray(const View& view, nb::handle owner) {
  const std::array shape{static_cast<std::size_t>(view.rows),
                         static_cast<std::size_t>(view.elements)};
  const std::array<std::int64_t, 2> strides{1, view.elementStride};
  const auto [kind, gpu] = deviceOf(view);
  return nb::cast(nb::ndarray<nb::array_api, Constness...>(
                      const_cast<void*>(view.data), view.elements > 0 ? 2 : 1, shape.data(), owner,
                      strides.data(), dtypeOf(view.type), kind, gpu),
                  nb::rv_policy::reference);
}

nb::object exportView(nb::pointer_and_handle<View> self, const nb::kwargs& options) {
  const Storage& storage = *self.p->storage;
  if (storage.ready != nullptr) orderStream(*storage.ready, options.get("stream", nb::none()));
  // The libraries for GPUs have no arrays that are read-only.
  const nb::object array = storage.writable || storage.ready != nullptr
                               ? asArray(*self.p, self.h)
                               : asArray<nb::ro>(*self.p, self.h);
  return array.attr("__dlpack__")(**options);
}

}  // namespace

void bindViews(nb::module_& module) {
  nb::class_<View>(module, "View").def("__dlpack__", exportView).def("__dlpack_device__", deviceOf);
  nb::class_<TableView>(module, "TableView")
      .def_ro("columns", &TableView::columns, nb::rv_policy::copy)
      .def_ro("offsets", &TableView::offsets, nb::rv_policy::copy)
      .def_ro("rows", &TableView::rows)
      .def_ro("one_row", &TableView::oneRow);
}

std::optional<ColumnType> columnTypeOf(nb::dlpack::dtype type) {
  return findColumnType([&](ColumnType known) { return dtypeOf(known) == type; });
}

std::string numpyName(nb::dlpack::dtype type) {
  constexpr std::array kinds{"int", "uint", "float", "handle", "bfloat", "complex"};
  if (type == nb::dtype<bool>()) return "bool";
  return fmt::format("{}{}", type.code < kinds.size() ? kinds.at(type.code) : "float", type.bits);
}

std::string numpyName(ColumnType type) { return numpyName(dtypeOf(type)); }

ColumnType columnTypeNamed(const std::string& name) {
  if (const auto type = findColumnType([&](ColumnType known) { return numpyName(known) == name; }))
    return *type;
  throw Error(fmt::format("no column can be of type '{}'", name));
}

}  // namespace convoy::python
