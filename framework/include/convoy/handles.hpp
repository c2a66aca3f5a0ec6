/// What `produce` holds in place of device memory. A handle can be passed to a kernel, which gets a
/// view or a pointer, but it cannot be indexed. It is valid for its own event only.
#pragma once

#include <convoy/table.hpp>

namespace convoy {

/// A number of rows that perhaps only the device knows. It serves as the size of a `forEach` or of
/// a new table, and as an `int` argument of a kernel; `co_await gpu.fetch` brings it to the host.
class Size {
 public:
  Size(std::int64_t rows) : bound_(rows) {}
  Size(int bound, detail::Counter* counter) : bound_(bound), counter_(counter) {}

  /// The most that it can be.
  std::int64_t bound() const { return bound_; }
  detail::Counter* convoyCounter() const { return counter_; }

 private:
  std::int64_t bound_;
  detail::Counter* counter_ = nullptr;
};

/// A table on the device. `View` is the most that a kernel may do with it.
template <class View>
class DeviceTable {
 public:
  explicit DeviceTable(const detail::TableRef& table) : table_(table.copy()) {}

  Size size() const { return {table_.capacity, table_.counter}; }
  int capacity() const { return table_.capacity; }

  /// A view for raw CUDA calls. The host may pass it and its pointers on, and must not use them.
  View raw() const { return View::Table::template convoyView<View>(table_); }
  const detail::TableRef& convoyRef() const { return table_; }

 private:
  detail::TableRef table_;
};

/// An array on the device. A kernel takes it as a `T*` or a `const T*`.
template <class T>
class DeviceArray {
 public:
  /// Wraps device memory. The context's `scratch` and `upload` are the usual ways to get some.
  DeviceArray(T* data, int size) : data_(data), size_(size) {}

  int size() const { return size_; }
  /// The address, for raw CUDA calls.
  T* raw() const { return data_; }

  template <class Index>
  T& operator[](Index /*index*/) const {
    static_assert(sizeof(Index) == 0,
                  "device memory cannot be indexed in produce: pass it to a kernel, or co_await "
                  "gpu.fetch(it)");
    return *data_;
  }

 private:
  T* data_;
  int size_;
};

}  // namespace convoy
