#pragma once

#include <functional>

#include <convoy/services/coverage.hpp>

#include "io/tables/file.hpp"

namespace convoy::io {

using OpenAtPlace = std::function<std::shared_ptr<const File>(std::size_t)>;

/// Throws `Error` if a list of files may part a group of counter-events for good, by its order or
/// by a gap. `cuts` are those of each file. If all neighbours follow each other, none is opened.
void requireGroupsWhole(std::span<const Coverage::Cuts> cuts, const OpenAtPlace& open);

}  // namespace convoy::io
