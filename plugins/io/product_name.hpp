#pragma once

#include <cctype>

#include <convoy/schema.hpp>

namespace convoy {

/// "pixel_cells" for the table type "PixelCells".
inline std::string productNameOf(const Schema& schema) {
  std::string name;
  for (const unsigned char letter : schema.name()) {
    if (std::isupper(letter) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

}  // namespace convoy
