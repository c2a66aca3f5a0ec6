#pragma once

#include <span>

#include <convoy/detail/launch.hpp>
#include <convoy/event.hpp>
#include <convoy/task.hpp>

namespace convoy {

namespace detail {

/// Suspends the event until the copy has arrived.
template <class Result>
struct [[nodiscard("nothing is fetched unless this is co_awaited")]] Fetched {
  const TableRef* copy;
  Result (*open)(const TableRef&);

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> /*producer*/) const noexcept {}
  Result await_resume() const { return open(*copy); }
};

}  // namespace detail

/// The calls that a module can make on the device. They run there in the order in which they are
/// made, and after whatever made the inputs. They are recorded first, and enqueued later.
class DeviceContext {
 public:
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;

  /// Uninitialised working memory, which lasts until the module's kernels have run.
  template <class T>
  DeviceArray<T> scratch(std::int64_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 256,
                  "gpu.scratch takes a trivially copyable type that is aligned to 256 at most");
    // An element is at least as large as its alignment, so one more leaves room to align them.
    const int spare = alignof(T) > 16 ? 1 : 0;
    const auto room = reinterpret_cast<std::uintptr_t>(
        device_->scratch(detail::checkedSize(count) + spare, sizeof(T)));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows this pointer
    return {reinterpret_cast<T*>((room + alignof(T) - 1) / alignof(T) * alignof(T)),
            static_cast<int>(count)};
  }

  /// Working memory of zero bytes throughout.
  template <class T>
  DeviceArray<T> zeros(std::int64_t count) {
    const DeviceArray<T> array = scratch<T>(count);
    device_->zero(array.raw(), detail::checkedSize(count * static_cast<std::int64_t>(sizeof(T))));
    endCall();
    return array;
  }

  /// A device copy of a contiguous container, which may be changed or destroyed at once.
  template <class Container>
  auto upload(const Container& values) {
    const std::span all(values);
    using T = typename decltype(all)::value_type;
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);
    const int size = detail::checkedSize(static_cast<std::int64_t>(all.size()));
    return DeviceArray<T>(static_cast<T*>(stage(all.data(), all.size_bytes())), size);
  }

  /// One argument made of several. The kernel gets `Struct{members...}`, in which each handle has
  /// become the pointer, view or `int` that it stands for.
  template <class Struct, class... Given>
  detail::Bundle<Struct, Given...> bundle(const Given&... members) const {
    return detail::Bundle<Struct, Given...>(members...);
  }

  /// Runs `Kernel(i, arguments...)` for each `i` below `size`, in any order.
  template <auto Kernel, class... Given>
  void forEach(Size size, const Given&... arguments) {
    static_assert(detail::isForEach<Kernel>,
                  "a forEach kernel takes the element's index, an int, first");
    record<Kernel>({detail::checkedSize(size.bound()), detail::forEachThreads, 0},
                   size.convoyCounter(), arguments...);
  }

  /// Runs `Kernel(block, arguments...)` in every thread of `grid`.
  template <auto Kernel, class... Given>
  void launch(const Grid& grid, const Given&... arguments) {
    static_assert(std::is_same_v<typename detail::Signature<decltype(Kernel)>::First, Block>,
                  "a launch kernel takes a convoy::Block first");
    record<Kernel>(grid, nullptr, arguments...);
  }

  /// The `cudaStream_t`, for the CUDA calls of a `CudaProducer` or a `CudaBatchProducer`. No other
  /// batch uses it meanwhile. Do not keep it. A wait for it holds up a worker. From here on this
  /// context enqueues its calls at once and does not merge them, to keep their order.
  CUstream_st* stream() {
    reportsCalls_ = true;
    return device_->stream();
  }

 protected:
  DeviceContext(detail::DeviceScope* device, bool reportsCalls)
      : device_(device), reportsCalls_(reportsCalls) {}
  ~DeviceContext() = default;

  detail::DeviceScope& device() const { return *device_; }

  void* stage(const void* data, std::size_t bytes) {
    void* onDevice = device_->stage(data, bytes);
    endCall();
    return onDevice;
  }
  void endCall() {
    if (reportsCalls_) device_->afterCall();
  }

  template <class T>
  static auto handleOf(const detail::TableRef& product) {
    if constexpr (Table<T>) {
      return DeviceTable<typename T::ConstView>(product);
    } else {
      return DeviceArray(detail::Scope::objectAt<const T>(product),
                         product.data != nullptr ? 1 : 0);
    }
  }

  /// An array is copied as one column of the widest words that its type is made of.
  template <class T>
  const detail::TableRef* fetchArray(const DeviceArray<T>& array) {
    const int words = detail::checkedSize(array.size() * detail::wordsIn<T>);
    auto* data = static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(array.raw())));
    return device_->fetch({data, nullptr, words, words}, detail::plainSchema(detail::wordBytes<T>));
  }

 private:
  friend struct detail::EventLoop;

  template <auto Kernel, class... Given>
  void record(const Grid& grid, const detail::Counter* counter, const Given&... arguments) {
    using Signature = detail::Signature<decltype(Kernel)>;
    static_assert(Signature::count == sizeof...(Given),
                  "the number of arguments is not the number that the kernel takes");
    using Stored = typename Signature::template Stored<Given...>;
    if (grid.blocks == 0) return;
    const auto addEntry = [&](const auto&... values) {
      void* entry = device_->record(detail::kernelInfo<Kernel, Stored>(), grid, counter);
      new (&static_cast<detail::Entry<Stored>*>(entry)->arguments) Stored{values...};
    };
    // An entry must never be left half made. Making it in place is faster, where that is safe.
    if constexpr (std::is_nothrow_constructible_v<Stored, const Given&...>) {
      addEntry(arguments...);
    } else {
      addEntry(Stored{arguments...});
    }
    endCall();
  }

  detail::DeviceScope* device_;
  bool reportsCalls_;
};

/// A module's access to the device for one event. Its launches are merged with those of the batch's
/// other events.
class ScopedContext : public DeviceContext {
 public:
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;

  /// A kernel takes a table as its `ConstView`, and any other product as a `const T*`.
  template <class T>
  auto read(const DeviceInput<T>& input) const {
    return handleOf<T>(event_->refOf(input.links[0]));
  }

  template <class T>
  auto read(const DeviceInputs<T>& inputs, int index) const {
    return handleOf<T>(event_->refOf(inputs.links[index]));
  }

  /// Makes an uninitialised product that is not a table. A kernel takes it as a `T*`.
  template <detail::Object T>
  DeviceArray<T> create(const DeviceOutput<T>& output) {
    return {event_->scope_->makeObject<T>(output, event_->index_,
                                          [](void* room) { return static_cast<T*>(room); }),
            1};
  }

  /// Makes a table of `rows` uninitialised rows.
  template <Table T>
  DeviceTable<typename T::View> create(const DeviceOutput<T>& output, Size rows) {
    return DeviceTable<typename T::View>(event_->scope_->makeTable(
        output, event_->index_, rows.bound(), T::convoyWidths().bytes(), rows.convoyCounter()));
  }

  /// Makes an empty table, which kernels fill through an `AppendView`.
  template <class T>
  DeviceTable<typename T::AppendView> reserve(const DeviceOutput<T>& output,
                                              std::int64_t capacity) {
    const detail::TableRef table = event_->scope_->makeTable(
        output, event_->index_, capacity, T::convoyWidths().bytes(), device().counterOf(output), 1);
    endCall();
    return DeviceTable<typename T::AppendView>(table);
  }

  /// A kernel argument with which to fail this event, giving `message` as the cause.
  Check check(const char* message) { return Check(device().alarm(message)); }

  /// The event's own `cudaStream_t`, for a `CudaProducer`. Its calls are merged with those of the
  /// batch's other events, and a wait for it suspends the event. Events therefore run side by side,
  /// and must not share memory that they write to.
  CUstream_st* mergedStream() { return device().mergedStream(); }

  /// `co_await` gives a `ConstView` on the host of the table as the calls so far leave it.
  template <class View, class T = typename View::Table>
  detail::Fetched<typename T::ConstView> fetch(const DeviceTable<View>& table) {
    return {device().fetch(table.convoyRef(), T::schema()), [](const detail::TableRef& copy) {
              return T::template convoyView<typename T::ConstView>(copy);
            }};
  }

  /// `co_await` gives a `std::span` on the host.
  template <class T>
  detail::Fetched<std::span<const T>> fetch(const DeviceArray<T>& array) {
    return {fetchArray(array), [](const detail::TableRef& copy) {
              return std::span(reinterpret_cast<const T*>(copy.data),
                               copy.capacity / detail::wordsIn<T>);
            }};
  }

  /// `co_await` gives an `int`.
  detail::Fetched<int> fetch(Size size) {
    const detail::TableRef rows{nullptr, size.convoyCounter(), detail::checkedSize(size.bound())};
    return {device().fetch(rows, detail::plainSchema(0)),
            [](const detail::TableRef& copy) { return copy.capacity; }};
  }

 private:
  friend struct detail::Access;
  friend struct detail::EventLoop;

  ScopedContext(Event& event, detail::DeviceScope* device, bool reportsCalls)
      : DeviceContext(device, reportsCalls), event_(&event) {}

  Event* event_;
};

}  // namespace convoy
