#pragma once

#include <boost/core/demangle.hpp>
#include <string>

namespace convoy::cuda {

/// A kernel's own name, without its scope and its arguments, which for CUB's run to a page.
inline std::string shortName(const std::string& symbol) {
  std::string name;
  int depth = 0;
  for (const char letter : boost::core::demangle(symbol.c_str())) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace convoy::cuda
