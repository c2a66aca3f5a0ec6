#include "cuda/streams/module_libraries.hpp"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <future>
#include <link.h>
#include <map>

#include "cuda/streams/lifetimes.hpp"

namespace convoy::cuda {

namespace {

// In glibc, a library's handle is its link map.
link_map* libraryAt(const void* address) {
  Dl_info unused{};
  void* library = nullptr;
  dladdr1(address, &unused, &library, RTLD_DL_LINKMAP);
  return static_cast<link_map*>(library);
}

template <class T>
const T* loaded(const link_map& library, std::uintptr_t address) {
  return reinterpret_cast<const T*>(library.l_addr + address);  // NOLINT(*-no-int-to-ptr)
}

std::vector<ElfW(Xword)> dynamicEntries(const link_map& library, ElfW(Sxword) tag) {
  std::vector<ElfW(Xword)> values;
  for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) values.push_back(entry->d_un.d_val);
  }
  return values;
}

std::span<const ElfW(Phdr)> segmentsOf(const link_map& library) {
  std::pair<const link_map*, std::span<const ElfW(Phdr)>> search(&library, {});
  dl_iterate_phdr(
      [](dl_phdr_info* one, std::size_t /*bytes*/, void* data) {
        auto& [wanted, segments] = *static_cast<decltype(search)*>(data);
        if (one->dlpi_name == wanted->l_name) segments = {one->dlpi_phdr, one->dlpi_phnum};
        return 0;
      },
      &search);
  return search.second;
}

/// Adds the library and all that it links, unless they are in `known`.
void addWithLinked(link_map* library, std::vector<link_map*>& known) {
  if (library == nullptr || std::ranges::count(known, library) > 0) return;
  known.push_back(library);
  // The loader has made this address absolute.
  const char* names =
      loaded<char>(*library, dynamicEntries(*library, DT_STRTAB).at(0) - library->l_addr);
  for (const auto name : dynamicEntries(*library, DT_NEEDED))
    addWithLinked(static_cast<link_map*>(dlopen(names + name, RTLD_LAZY | RTLD_NOLOAD)), known);
}

/// Code that uses CUDA has the name of the runtime or of the driver among its constants, whether it
/// links one of them or opens it. The part of cuDNN that users link names only its other parts.
bool usesCuda(const link_map& library) {
  return std::ranges::any_of(segmentsOf(library), [&](const ElfW(Phdr) & segment) {
    constexpr std::string_view name = "libcud";
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 &&
           memmem(loaded<char>(library, segment.p_vaddr), segment.p_filesz, name.data(),
                  name.size()) != nullptr;
  });
}

const WrappedLibrary* wrappersOf(const link_map* library) {
  const auto* one = static_cast<const WrappedLibrary*>(detail::wrapperLinks().libraries.load());
  while (one != nullptr && libraryAt(one) != library) one = one->next;
  return one != nullptr && one->version == interceptionVersion ? one : nullptr;
}

/// Null if the loader has not yet made them for the calling thread.
const std::byte* threadLocalsOf(void* library) {
  void* variables = nullptr;
  dlinfo(library, RTLD_DI_TLS_DATA, static_cast<void*>(&variables));
  return static_cast<const std::byte*>(variables);
}

}  // namespace

const ModuleLibraries& ModuleLibraries::of(const void* address) {
  struct Known {
    std::mutex mutex;
    std::map<link_map*, ModuleLibraries> all;
  };
  auto& known = forever<Known>();
  link_map* library = libraryAt(address);
  const std::scoped_lock lock(known.mutex);
  if (!known.all.contains(library)) known.all.emplace(library, ModuleLibraries(library));
  return known.all.at(library);
}

ModuleLibraries::ModuleLibraries(void* first) {
  std::vector<link_map*> libraries;
  addWithLinked(libraryAt(reinterpret_cast<const void*>(&libraryAt)), libraries);
  const std::size_t convoys = libraries.size();
  addWithLinked(static_cast<link_map*>(first), libraries);
  for (link_map* library : std::span(libraries).subspan(convoys)) inspect(library);
}

void ModuleLibraries::inspect(void* library) {
  const auto& map = *static_cast<const link_map*>(library);
  const std::string path = *map.l_name != '\0' ? map.l_name : "the program";
  const std::string name = path.substr(path.rfind('/') + 1);
  if (const WrappedLibrary* wrappers = wrappersOf(&map)) {
    wrapped_.push_back({wrappers, name});
  } else if (unwrapped_.empty() && usesCuda(map)) {
    unwrapped_ = name;
  }
  for (const ElfW(Phdr) & segment : segmentsOf(map)) {
    // CUDA's static runtime has one aligned page of them, which only its own code uses.
    if (segment.p_type != PT_TLS || (segment.p_align == 4096 && segment.p_memsz == 4096)) continue;
    const bool onFirstUse =
        std::async(std::launch::async, threadLocalsOf, library).get() == nullptr;
    threadLocals_.push_back({library,
                             {loaded<std::byte>(map, segment.p_vaddr), segment.p_filesz},
                             segment.p_memsz,
                             onFirstUse});
    // Such a library reaches its variables without the loader, which so cannot tell where they are.
    for (const auto flags : dynamicEntries(map, DT_FLAGS)) {
      if ((flags & DF_STATIC_TLS) != 0) unwatched_ = name;
    }
  }
}

std::string_view ModuleLibraries::unseenCaller() const {
  for (const auto& [library, name] : wrapped_) {
    if (library->reachesDriver.load(std::memory_order_relaxed)) return name;
  }
  return unwrapped_;
}

bool ModuleLibraries::exposeVariables() const {
  return std::ranges::any_of(
      wrapped_, [](const Wrapped& one) { return one.library->exposesVariables.load(); });
}

bool ModuleLibraries::haveUsedThreadLocals() const {
  return std::ranges::any_of(threadLocals_, [](const ThreadLocals& one) {
    const std::byte* now = threadLocalsOf(one.library);
    if (now == nullptr || one.madeOnFirstUse) return now != nullptr;
    return !std::equal(one.initial.begin(), one.initial.end(), now) ||
           std::any_of(now + one.initial.size(), now + one.bytes,
                       [](std::byte byte) { return byte != std::byte{}; });
  });
}

}  // namespace convoy::cuda
