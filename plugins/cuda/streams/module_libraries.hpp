#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda/wrappers/interception.hpp"

namespace convoy::cuda {

/// The library that defines a module, with all that it links but Convoy does not. These tell what
/// the module's code can do without a wrapper seeing it.
class ModuleLibraries {
 public:
  /// `address` lies in the module's library. The result lasts for good.
  static const ModuleLibraries& of(const void* address);

  /// The name of a library that can reach the GPU past the wrappers, as cuBLAS does. Empty if there
  /// is none.
  std::string_view unseenCaller() const;
  /// See `WrappedLibrary`.
  bool exposeVariables() const;
  /// Whether the calling thread may have used a `thread_local` variable of these libraries.
  bool haveUsedThreadLocals() const;
  /// The name of a library whose thread-local variables cannot be watched, as OpenMP's cannot.
  std::string_view unwatched() const { return unwatched_; }

 private:
  struct Wrapped {
    const WrappedLibrary* library;
    std::string name;
  };
  struct ThreadLocals {
    void* library;
    std::span<const std::byte> initial;  ///< Zeros follow these.
    std::size_t bytes;
    bool madeOnFirstUse;
  };

  explicit ModuleLibraries(void* first);
  void inspect(void* library);

  std::vector<Wrapped> wrapped_;
  std::vector<ThreadLocals> threadLocals_;
  std::string unwrapped_, unwatched_;
};

}  // namespace convoy::cuda
