#pragma once

#include <cstddef>

namespace convoy::text {

/// Whether a reused buffer is far larger than its contents. Unless such a one is shrunk, every
/// buffer ends up with the size of the largest thing that any has held.
template <class Buffer>
bool isOversized(const Buffer& buffer) {
  constexpr std::size_t harmless = 1024;
  return buffer.capacity() > 4 * buffer.size() + harmless;
}

template <class Buffer>
void shrinkIfOversized(Buffer& buffer) {
  if (isOversized(buffer)) buffer.shrink_to_fit();
}

}  // namespace convoy::text
