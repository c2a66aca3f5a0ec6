/// The files behind shared libraries.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>

namespace convoy::detail {

/// Whether it is a library that lacks its end. The loader would take it, and crash later.
bool isCutShort(const std::filesystem::path& file);

/// The file of a loaded library, and those of all that it links, apart from the system's.
std::set<std::filesystem::path> filesOfLibrary(const std::filesystem::path& library);

/// Throws `Error` if one of those files has changed since this was first called for it. The loader
/// knows a library by its name, and would go on with the old code.
void requireUnchangedSinceLoading(const std::filesystem::path& library);

/// To be held while loading. A forked child finds it free.
std::recursive_mutex& loadingMutex();

}  // namespace convoy::detail
