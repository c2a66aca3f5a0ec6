/// Linked into a user's library with --wrap, so that all its calls of CUDA's runtime come here.
/// They go on to the CUDA plugin if that is loaded, and otherwise straight to the runtime.
#include <string_view>

#include "cuda/wrappers/interception.hpp"

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace convoy::cuda {

#define CONVOY_CALL(symbol, declaration, name, perThread) \
  extern "C" decltype(declaration) __real_##symbol;
#include "runtime_calls.inc"
#undef CONVOY_CALL

namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): CUDA's calls have no context
constinit WrappedLibrary thisLibrary{.getKernel = __real_cudaGetKernel,
                                     .getLastError = __real_cudaGetLastError};

// The library is linked so that it is never unloaded, and so it stays on the list.
[[gnu::constructor]] void enlistThisLibrary() {
  void* next = nullptr;
  while (!detail::wrapperLinks().libraries.compare_exchange_weak(next, &thisLibrary))
    thisLibrary.next = static_cast<WrappedLibrary*>(next);
}

template <Symbol Called, auto* Real>
struct Wrapper;

template <Symbol Called, class... Arguments, cudaError_t (*Real)(Arguments...)>
struct Wrapper<Called, Real> {
  static cudaError_t call(Arguments... arguments) {
    const auto* handlers = static_cast<const Handlers*>(threadHandlers());
    if (handlers == nullptr || handlers->version != interceptionVersion) return Real(arguments...);
    return reinterpret_cast<Handler<Arguments...>*>(
        handlers->calls[static_cast<std::size_t>(Called)])(thisLibrary, Real, arguments...);
  }
};

/// Thrust, CUB and libcu++ define empty objects, such as `thrust::seq`, in every file.
bool isNvidias(std::string_view variable) {
  return variable.find("6thrust") != std::string_view::npos ||
         variable.find("4cuda") != std::string_view::npos ||
         variable.find("3cub") != std::string_view::npos;
}

}  // namespace

// An indirect function gives a template's instance a C name, without spelling out its parameters.
#define CONVOY_CALL(symbol, declaration, name, perThread)       \
  extern "C" decltype(declaration)* convoyResolve##symbol() {   \
    return &Wrapper<Symbol::Of##symbol, __real_##symbol>::call; \
  }                                                             \
  extern "C" [[gnu::ifunc("convoyResolve" #symbol)]] decltype(declaration) __wrap_##symbol;
#include "runtime_calls.inc"
#undef CONVOY_CALL

extern "C" {

// These two are called while the library loads, which may be before the CUDA plugin does.

void __real___cudaRegisterVar(void**, char*, char*, const char*, int, std::size_t, int, int);
void __wrap___cudaRegisterVar(void** code, char* onHost, char* onDevice, const char* name,
                              int external, std::size_t bytes, int constant, int global) {
  if (constant == 0 && !isNvidias(name)) thisLibrary.hasVariables = true;
  __real___cudaRegisterVar(code, onHost, onDevice, name, external, bytes, constant, global);
}

void __real___cudaRegisterManagedVar(void**, void**, char*, const char*, int, std::size_t, int,
                                     int);
void __wrap___cudaRegisterManagedVar(void** code, void** onHost, char* onDevice, const char* name,
                                     int external, std::size_t bytes, int constant, int global) {
  thisLibrary.exposesVariables = true;
  __real___cudaRegisterManagedVar(code, onHost, onDevice, name, external, bytes, constant, global);
}

}  // extern "C"

}  // namespace convoy::cuda

#pragma GCC diagnostic pop
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming, *-macro-parentheses)
