#pragma once

#include <memory>

namespace convoy::cuda {

/// The process's one `T`. It is never destroyed, since users' static objects call CUDA when they
/// are.
template <class T>
T& forever() {
  static T* const object = new T;
  return *object;
}

/// Calls `action` when the result is destroyed.
template <class Action>
auto onExit(Action action) {
  const auto call = [action](const void* /*anything*/) { action(); };
  return std::unique_ptr<const void, decltype(call)>("", call);
}

}  // namespace convoy::cuda
