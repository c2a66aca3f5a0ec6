#pragma once

#include <cstdlib>
#include <string>

namespace convoy::detail {

/// A variable of the environment, or `otherwise` if that is not set or is empty.
inline std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

}  // namespace convoy::detail
