#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace convoy::io {

/// Lends large buffers to any thread, so that the system need not map and clear their pages again
/// and again. Copies of a pool share the buffers, and a loan may outlive every copy.
template <class T>
class Pool {
 public:
  /// The object is as its last user left it, and returns to the pool with its last pointer.
  std::shared_ptr<T> take() const {
    const auto giveBack = [stock = stock_](T* object) {
      const std::scoped_lock lock(stock->mutex);
      stock->unused.emplace_back(object);
    };
    return {stock_->take().release(), giveBack};
  }

 private:
  struct Stock {
    std::unique_ptr<T> take() {
      const std::scoped_lock lock(mutex);
      if (unused.empty()) {
        // With room for every object, giving one back cannot fail.
        if (++made > unused.capacity()) unused.reserve(2 * made);
        return std::make_unique<T>();
      }
      std::unique_ptr<T> object = std::move(unused.back());
      unused.pop_back();
      return object;
    }

    std::mutex mutex;
    std::vector<std::unique_ptr<T>> unused;
    std::size_t made = 0;
  };

  std::shared_ptr<Stock> stock_ = std::make_shared<Stock>();
};

}  // namespace convoy::io
