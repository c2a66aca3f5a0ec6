#include "loading/library.hpp"

#include <boost/core/demangle.hpp>
#include <dlfcn.h>
#include <fmt/format.h>

#include "loading/library_files.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

Library::Library(const fs::path& path, const std::string& source)
    : path_(fs::absolute(path)),
      compiled_(!source.empty()),
      name_(compiled_ ? source : path.string()) {
  // The loader has a lock of its own, but ThreadSanitizer cannot see it.
  const std::scoped_lock lock(loadingMutex());
  if (!fs::exists(path)) throw Error(fmt::format("plugin {} does not exist", name_));
  if (fs::is_regular_file(path) && isCutShort(path))
    throw Error(fmt::format("plugin {} is cut short; build or copy it again", name_));
  handle_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_NODELETE);
  if (handle_ == nullptr) throw Error(fmt::format("plugin {} {}", name_, explain(dlerror())));
}

std::string Library::explain(std::string_view loaderMessage) const {
  const auto skip = [&](std::string_view start) {
    const bool found = loaderMessage.starts_with(start);
    if (found) loaderMessage.remove_prefix(start.size());
    return found;
  };
  if (!skip(path_.string() + ": ") || !skip("undefined symbol: ")) {
    const bool lacksLibrary = loaderMessage.find("cannot open shared object") != std::string::npos;
    return fmt::format("cannot be loaded as a shared library: {}{}", loaderMessage,
                       lacksLibrary ? "; add that library's folder to LD_LIBRARY_PATH" : "");
  }
  const std::string symbol(loaderMessage.substr(0, loaderMessage.find(',')));
  return fmt::format(
      "uses '{}', which is defined nowhere; {}", boost::core::demangle(symbol.c_str()),
      compiled_ ? "name the file or the library that has it, as in plugins = [{ sources = "
                  "[\"a.cu\", \"b.cu\"], libraries = [\"cublas\"] }]"
                : "link it with the library that has it, or rebuild it for this Convoy");
}

const Plugin& Library::plugin() const {
  // The lookup also searches the libraries that this one links, among them Convoy's own.
  Dl_info place{};
  const void* entry = dlsym(handle_, "convoyPlugin");
  if (entry == nullptr || dladdr(entry, &place) == 0 || !fs::equivalent(place.dli_fname, path_)) {
    throw Error(name_ +
                (compiled_
                     ? " is not a Convoy plugin; include <convoy/producer.hpp>, or list it "
                       "under the sources of the plugin that uses it"
                     : " is a library but not a Convoy plugin; build it with convoy_add_plugin"));
  }
  const void* contents = call("convoyPlugin");
  if (const int abi = *static_cast<const int*>(contents); abi != abiVersion) {
    throw Error(fmt::format(
        "plugin {} was built for ABI version {} and this Convoy has version {}; rebuild it", name_,
        abi, abiVersion));
  }
  return *static_cast<const Plugin*>(contents);
}

const void* Library::call(const char* function) const {
  void* address = dlsym(handle_, function);
  if (address == nullptr) throw Error(fmt::format("plugin {} has no {}", name_, function));
  return reinterpret_cast<const void* (*)()>(address)();
}

}  // namespace convoy::detail
