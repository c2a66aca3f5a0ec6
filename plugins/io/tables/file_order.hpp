#pragma once

#include <functional>

#include <convoy/services/coverage.hpp>

#include "io/tables/file.hpp"

namespace convoy::io {

/// Throws `Error` if two files of a list have parts of one group of counter-events, and do not
/// follow each other. `cuts` are those of each file. Only neighbours that lie apart are opened.
void requireGroupsWhole(std::span<const Coverage::Cuts> cuts,
                        const std::function<std::shared_ptr<const File>(std::size_t)>& open);

}  // namespace convoy::io
