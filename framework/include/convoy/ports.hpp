/// Members of a module that declare what it reads, makes and keeps.
#pragma once

#include <utility>

#include <convoy/detail/declarations.hpp>
#include <convoy/table.hpp>

namespace convoy {

namespace detail {

template <class T>
ProductType productTypeOf() {
  if constexpr (Table<T>) {
    return {.schema = &T::schema()};
  } else if constexpr (std::is_same_v<T, AnyTable>) {
    return {};
  } else {
    ProductType type{.object = &typeid(T), .bytes = sizeof(T), .alignment = alignof(T)};
    if (!std::is_trivially_destructible_v<T>) {
      type.destroy = [](void* object) { static_cast<T*>(object)->~T(); };
    }
    if (std::is_trivially_copyable_v<T>) type.words = &plainSchema(wordBytes<T>);
    return type;
  }
}

/// A product that is neither a table nor `AnyTable`.
template <class T>
concept Object = !Table<T> && !std::is_same_v<T, AnyTable>;

template <class T>
inline constexpr bool canCross =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_array_v<T>;

}  // namespace detail

/// A product read on the host: a table, `AnyTable` or any other type. `name` is the config key
/// that says which product. A table type is matched to that product by the names of its columns.
template <class T>
struct Input : detail::InputSpec {
  Input(detail::Declarations* owner, std::string name, std::string description,
        InputNotes notes = {})
      : InputSpec(owner, std::move(name), std::move(description), detail::productTypeOf<T>(),
                  detail::Place::Host, notes) {}

  /// The type of the connected table, from `configure` on.
  const Schema& schema() const
    requires std::is_same_v<T, AnyTable>
  {
    return *links[0].schema;
  }

  /// The label of the module that makes the table, and the table's name there.
  const std::string& moduleLabel() const { return links[0].module; }
  const std::string& productName() const { return links[0].name; }

  /// From `configure`: leaves the table with these columns alone, in this order, so that a source
  /// need not read the others. Throws `Error` if it lacks one.
  void select(const std::vector<std::string>& columns)
    requires std::is_same_v<T, AnyTable>
  {
    links[0].select(columns);
  }
};

/// Any number of tables read on the host; the config key holds a list.
struct TableInputs : detail::InputSpec {
  TableInputs(detail::Declarations* owner, std::string name, std::string description,
              InputNotes notes = {})
      : InputSpec(owner, std::move(name), std::move(description), {}, detail::Place::Host, notes,
                  true) {}

  int size() const { return static_cast<int>(links.size()); }
  const Schema& schema(int index) const { return *links[index].schema; }
  /// The label of the module that makes a table, and the table's name there.
  const std::string& moduleLabel(int index) const { return links[index].module; }
  const std::string& productName(int index) const { return links[index].name; }
  /// As `Input::select`.
  void select(int index, const std::vector<std::string>& columns) { links[index].select(columns); }
};

namespace detail {

/// What an `Output<AnyTable>` and a `DeviceOutput<AnyTable>` are. Construct one once its type is
/// known, at the latest in `configure`.
struct AnyOutput : OutputSpec {
  /// From `beginJob` on: the columns that the table is made with. A `BatchSource`, and a module
  /// that has called `copyColumnsOf`, get only those that some module reads. Null if no module
  /// reads the table, which then need not be made.
  const Schema* columnsInUse() const { return made; }
  /// From `configure`: says that the columns which the first of `originals` has too are copies of
  /// those. One that no module reads is then left out of both tables.
  void copyColumnsOf(TableInputs& originals) { copies = &originals; }

 protected:
  AnyOutput(Declarations* owner, std::string name, std::string description, const Schema& schema,
            Place place)
      : OutputSpec(owner, std::move(name), std::move(description),
                   {.schema = &schema.convoyFlat(), .anyColumns = true}, place) {}
};

}  // namespace detail

/// A product made on the host. A module makes each of its outputs once for every event.
template <class T>
struct Output : detail::OutputSpec {
  Output(detail::Declarations* owner, std::string name, std::string description)
      : OutputSpec(owner, std::move(name), std::move(description), detail::productTypeOf<T>(),
                   detail::Place::Host) {}
};

/// `schema` must outlive it.
template <>
struct Output<AnyTable> : detail::AnyOutput {
  Output(detail::Declarations* owner, std::string name, std::string description,
         const Schema& schema)
      : AnyOutput(owner, std::move(name), std::move(description), schema, detail::Place::Host) {}
};

/// A product read by kernels: a table, or any trivially copyable type. If the host made it, it is
/// uploaded. Only a `BatchProducer` can read `AnyTable` on the device.
template <class T>
struct DeviceInput : detail::InputSpec {
  static_assert(detail::canCross<T>,
                "a product on the device is a table, or a trivially copyable type that is no "
                "pointer or C array");

  DeviceInput(detail::Declarations* owner, std::string name, std::string description,
              InputNotes notes = {})
      : InputSpec(owner, std::move(name), std::move(description), detail::productTypeOf<T>(),
                  detail::Place::Device, notes) {}

  /// The type of the connected table, from `configure` on.
  const Schema& schema() const
    requires std::is_same_v<T, AnyTable>
  {
    return *links[0].schema;
  }
};

/// Any number of products of one type, read by kernels; the config key holds a list.
template <class T>
struct DeviceInputs : detail::InputSpec {
  static_assert(detail::canCross<T>,
                "a product on the device is a table, or a trivially copyable type that is no "
                "pointer or C array");

  DeviceInputs(detail::Declarations* owner, std::string name, std::string description,
               InputNotes notes = {})
      : InputSpec(owner, std::move(name), std::move(description), detail::productTypeOf<T>(),
                  detail::Place::Device, notes, true) {}

  int size() const { return static_cast<int>(links.size()); }
};

/// A product made by kernels: a table, or any trivially copyable type. If the host reads it, it is
/// downloaded.
template <class T>
struct DeviceOutput : detail::OutputSpec {
  static_assert(detail::canCross<T>,
                "a product on the device is a table, or a trivially copyable type that is no "
                "pointer or C array");

  DeviceOutput(detail::Declarations* owner, std::string name, std::string description)
      : OutputSpec(owner, std::move(name), std::move(description), detail::productTypeOf<T>(),
                   detail::Place::Device) {}
};

/// For a `BatchProducer`. `schema` must outlive it.
template <>
struct DeviceOutput<AnyTable> : detail::AnyOutput {
  DeviceOutput(detail::Declarations* owner, std::string name, std::string description,
               const Schema& schema)
      : AnyOutput(owner, std::move(name), std::move(description), schema, detail::Place::Device) {}
};

/// A `T` for each batch slot, which one thread uses at a time: a cache or a workspace. Which events
/// share one is not fixed, so results must not depend on what it holds. In a `CudaProducer`, each
/// event in flight has its own.
template <class T>
class SlotState {
 public:
  explicit SlotState(detail::Declarations* owner)
      : index_(static_cast<int>(owner->convoyStates.size())) {
    owner->convoyStates.push_back([]() -> std::shared_ptr<void> { return std::make_shared<T>(); });
  }

 private:
  friend class Event;
  int index_;
};

}  // namespace convoy
