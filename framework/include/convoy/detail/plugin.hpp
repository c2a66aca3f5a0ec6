/// How a shared library offers its contents to the framework.
#pragma once

#include <convoy/detail/module_type.hpp>

namespace convoy::detail {

class Device;

/// Raise this with any change to a layout or a virtual function in the installed headers, or to the
/// parameters of a kernel's twin.
inline constexpr int abiVersion = 7;

struct DeviceType {
  const char* name;
  /// At least 1. Both functions throw `Error` to say why there is no such device.
  int (*count)();
  std::unique_ptr<Device> (*open)(int ordinal);
};

struct Plugin {
  void add(ModuleType type);

  int abi = abiVersion;  ///< First in every version.
  std::vector<ModuleType> modules;
  std::vector<DeviceType> devices;
};

/// Hidden, so that each library and executable has its own. Filled while it loads, and then
/// constant.
[[gnu::visibility("hidden")]] inline Plugin& thisPlugin() {
  static Plugin plugin;
  return plugin;
}

template <class M>
[[gnu::cold, gnu::visibility("hidden")]] bool registerModule(const char* name,
                                                             const char* description) noexcept {
  thisPlugin().add(describeModule<M>(name, description));
  return true;
}

}  // namespace convoy::detail

/// The one symbol that the framework looks up.
#define CONVOY_DETAIL_ENTRY_POINT                                                          \
  extern "C" [[gnu::used, gnu::visibility("default")]] inline const void* convoyPlugin() { \
    return &::convoy::detail::thisPlugin();                                                \
  }
