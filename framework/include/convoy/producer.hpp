/// The one header that a module of any kind needs.
#pragma once

#include <convoy/detail/plugin.hpp>

CONVOY_DETAIL_ENTRY_POINT

/// Offers the class `Type` to configs under its own name. Write it once, in the class's namespace.
#define CONVOY_MODULE(Type, description)                      \
  [[maybe_unused]] static const bool convoyRegistered##Type = \
      ::convoy::detail::registerModule<Type>(#Type, description)
