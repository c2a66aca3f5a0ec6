/// Where Convoy's own files are. The build tree and an installed tree have one layout, and it is
/// found from the running library, so both can be moved.
#pragma once

#include <filesystem>

namespace convoy::detail {

/// The folder that holds `bin`, `lib` and `include`.
std::filesystem::path installationRoot();

const char* version();

}  // namespace convoy::detail
