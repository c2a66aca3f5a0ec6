#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace convoy::detail {

enum class Level : std::uint8_t { Info, Warning };

/// Where a job's messages go. Called from any thread.
using Log = std::function<void(Level, const std::string&)>;

}  // namespace convoy::detail
