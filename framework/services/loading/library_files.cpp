#include "loading/library_files.hpp"

#include <cstring>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fstream>
#include <link.h>
#include <map>
#include <pthread.h>
#include <vector>

#include "loading/source_plugin.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

std::vector<const char*> neededBy(const link_map& library) {
  const char* names = nullptr;
  std::vector<const char*> needed;
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader has put an address there
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
  }
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) needed.push_back(names + entry->d_un.d_val);
  }
  return needed;
}

void addFiles(const char* name, std::set<fs::path>& files) {
  void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  const link_map* library = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&library)) != 0)
    return;
  const std::string_view file = library->l_name;
  const bool isSystems = file.starts_with("/lib") || file.starts_with("/usr/lib");
  if ((!isSystems || files.empty()) && files.insert(fs::path(file)).second) {
    for (const char* needed : neededBy(*library)) addFiles(needed, files);
  }
  dlclose(handle);
}

}  // namespace

bool isCutShort(const fs::path& file) {
  ElfW(Ehdr) header{};
  const std::uintmax_t size = fs::file_size(file);
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  // Linkers put the list of sections last.
  const std::uintmax_t end = header.e_shoff + std::uintmax_t{header.e_shnum} * header.e_shentsize;
  return std::memcmp(header.e_ident, ELFMAG, std::min<std::uintmax_t>(size, SELFMAG)) == 0 &&
         size < std::max<std::uintmax_t>(end, sizeof header);
}

std::set<fs::path> filesOfLibrary(const fs::path& library) {
  std::set<fs::path> files;
  addFiles(fs::absolute(library).c_str(), files);
  return files;
}

void requireUnchangedSinceLoading(const fs::path& library) {
  static std::map<fs::path, fs::file_time_type> whenLoaded;
  const std::scoped_lock lock(loadingMutex());
  for (const fs::path& file : filesOfLibrary(library)) {
    // The name of a library in the cache follows from its code.
    if (file.filename().string().starts_with(compiledPrefix)) continue;
    std::error_code gone;
    const fs::file_time_type time = fs::last_write_time(file, gone);
    if (gone || whenLoaded.try_emplace(file, time).first->second == time) continue;
    throw Error(fmt::format(
        "{} has changed since this process loaded it, and cannot be loaded again; start a new "
        "process, or restart the notebook's kernel",
        file.string()));
  }
}

std::recursive_mutex& loadingMutex() {
  static std::recursive_mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&mutex); });
  return mutex;
}

}  // namespace convoy::detail
