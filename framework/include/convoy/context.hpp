#pragma once

#include <span>

#include <convoy/detail/launch.hpp>
#include <convoy/event.hpp>
#include <convoy/task.hpp>

namespace convoy {

namespace detail {

CONVOY_KERNEL void zeroByte(int i, unsigned char* bytes) { bytes[i] = 0; }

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

/// A producer's access to the device for one event. Calls run on the device in the order in which
/// they are made, and after whatever made the inputs. They are recorded, and enqueued together with
/// those of the batch's other events.
class ScopedContext {
 public:
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;

  template <class T>
  DeviceTable<typename T::ConstView> read(const DeviceInput<T>& input) const {
    return DeviceTable<typename T::ConstView>(event_->cellOf(input.links[0].product));
  }

  /// Makes a table of `rows` uninitialised rows.
  template <class T>
  DeviceTable<typename T::View> create(const DeviceOutput<T>& output, Size rows) {
    detail::TableRef& table = event_->scope_->makeTable(output, event_->index_, rows.bound(), 0,
                                                        T::convoyWidths().bytes());
    table.counter = rows.convoyCounter();
    return DeviceTable<typename T::View>(table);
  }

  /// Makes an empty table, which kernels fill through an `AppendView`.
  template <class T>
  DeviceTable<typename T::AppendView> reserve(const DeviceOutput<T>& output,
                                              std::int64_t capacity) {
    detail::TableRef& table =
        event_->scope_->makeTable(output, event_->index_, capacity, 1, T::convoyWidths().bytes());
    const detail::Counter empty{0, device_->overflowAlarm(output)};
    table.counter = static_cast<detail::Counter*>(stage(&empty, sizeof empty));
    return DeviceTable<typename T::AppendView>(table);
  }

  /// Uninitialised working memory, which lasts until the event's kernels have run.
  template <class T>
  DeviceArray<T> scratch(std::int64_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);
    return {static_cast<T*>(device_->scratch(count, sizeof(T))), static_cast<int>(count)};
  }

  /// Working memory of zero bytes throughout.
  template <class T>
  DeviceArray<T> zeros(std::int64_t count) {
    const DeviceArray<T> array = scratch<T>(count);
    const int bytes = detail::checkedSize(count * static_cast<std::int64_t>(sizeof(T)));
    forEach<detail::zeroByte>(bytes,
                              DeviceArray(reinterpret_cast<unsigned char*>(array.raw()), bytes));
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

  /// A kernel argument with which to fail this event, giving `message` as the cause.
  Check check(const char* message) { return Check(device_->alarm(message)); }

  /// Runs `Kernel(i, arguments...)` for each `i` below `size`, in any order.
  template <auto Kernel, class... Given>
  void forEach(Size size, const Given&... arguments) {
    static_assert(std::is_same_v<typename detail::Signature<decltype(Kernel)>::First, int>,
                  "a forEach kernel takes the element's index, an int, first");
    const int bound = detail::checkedSize(size.bound());
    const int blocks = (bound + detail::forEachElements - 1) / detail::forEachElements;
    record<Kernel>({blocks, detail::forEachThreads, 0}, bound, size.convoyCounter(), arguments...);
  }

  /// Runs `Kernel(block, arguments...)` in every thread of `grid`.
  template <auto Kernel, class... Given>
  void launch(const Grid& grid, const Given&... arguments) {
    static_assert(std::is_same_v<typename detail::Signature<decltype(Kernel)>::First, Block>,
                  "a launch kernel takes a convoy::Block first");
    record<Kernel>(grid, grid.blocks, nullptr, arguments...);
  }

  /// `co_await` gives a `ConstView` on the host of the table as the calls so far leave it.
  template <class View, class T = typename View::Table>
  detail::Fetched<typename T::ConstView> fetch(const DeviceTable<View>& table) {
    return {device_->fetch({table.convoyRef(), T::convoyWidths()}),
            [](const detail::TableRef& copy) {
              return T::template convoyView<typename T::ConstView>(copy);
            }};
  }

  /// `co_await` gives a `std::span` on the host.
  template <class T>
  detail::Fetched<std::span<const T>> fetch(const DeviceArray<T>& array) {
    // Copied as one column of the widest words that the type is made of.
    constexpr std::size_t width = alignof(T) < 8 ? alignof(T) : 8;
    constexpr std::int64_t wordsEach = sizeof(T) / width;
    const int words = detail::checkedSize(array.size() * wordsEach);
    auto* data = static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(array.raw())));
    return {device_->fetch({{data, nullptr, words, words}, detail::Widths{}.plus(width)}),
            [](const detail::TableRef& copy) {
              return std::span(reinterpret_cast<const T*>(copy.data), copy.capacity / wordsEach);
            }};
  }

  /// `co_await` gives an `int`.
  detail::Fetched<int> fetch(Size size) {
    const int bound = detail::checkedSize(size.bound());
    return {device_->fetch({{nullptr, size.convoyCounter(), bound, 0}, {}}),
            [](const detail::TableRef& copy) { return copy.capacity; }};
  }

  /// The `cudaStream_t`, for a `CudaProducer`'s own CUDA calls. Do not keep it, and do not wait for
  /// it. From here on the event's calls are enqueued at once and not merged, to keep their order.
  CUstream_st* stream() {
    immediate_ = true;
    return device_->stream();
  }

 private:
  friend struct detail::Access;
  friend struct detail::Sweep;

  ScopedContext(Event& event, detail::DeviceScope* device, bool immediate)
      : event_(&event), device_(device), immediate_(immediate) {}

  void* stage(const void* data, std::size_t bytes) {
    void* onDevice = device_->stage(data, bytes);
    if (immediate_) device_->submit();
    return onDevice;
  }

  template <auto Kernel, class... Given>
  void record(const Grid& grid, int extent, const detail::Counter* counter,
              const Given&... arguments) {
    using Signature = detail::Signature<decltype(Kernel)>;
    static_assert(Signature::count == sizeof...(Given),
                  "the number of arguments is not the number that the kernel takes");
    using Stored = typename Signature::template Stored<Given...>;
    if (grid.blocks == 0) return;
    const Stored stored{arguments...};
    void* room = device_->record(detail::kernelInfo<Kernel, Stored>(), grid);
    const int firstBlock = static_cast<detail::EntryHeader*>(room)->firstBlock;
    new (room) detail::Entry<Stored>{{firstBlock, extent, counter}, stored};
    if (immediate_) device_->submit();
  }

  Event* event_;
  detail::DeviceScope* device_;
  bool immediate_;
};

}  // namespace convoy
