#include "hdf5/virtual_dataset.hpp"

#include <boost/algorithm/string.hpp>
#include <filesystem>
#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::hdf5 {

namespace fs = std::filesystem;

namespace {

/// Calls one of the library's functions that give a name, and its length if they have no buffer.
template <class Get>
std::string nameFrom(const Get& get) {
  std::string name(check(get(nullptr, 0)), '\0');
  check(get(name.data(), name.size() + 1));
  return name;
}

/// Where the library looks for a source file, in its order.
std::vector<fs::path> placesOf(fs::path source, const fs::path& ownFolder) {
  std::vector<fs::path> places;
  if (source.is_absolute()) places.push_back(std::exchange(source, source.filename()));
  std::vector<std::string> folders;
  if (const char* prefixes = std::getenv("HDF5_VDS_PREFIX"))
    boost::split(folders, prefixes, boost::is_any_of(":"));
  for (const std::string& folder : folders)
    places.push_back(boost::replace_all_copy(folder, "${ORIGIN}", ownFolder.string()) / source);
  places.insert(places.end(), {ownFolder / source, source});
  return places;
}

/// Negative if there is none.
hid_t openSourceFile(const Handle& own, const std::string& name) {
  if (name == ".") return H5Freopen(own);
  const fs::path ownName =
      nameFrom([&](char* text, std::size_t size) { return H5Fget_name(own, text, size); });
  const Handle access(H5Fget_access_plist(own));
  for (const fs::path& place : placesOf(name, ownName.parent_path())) {
    if (const hid_t file = H5Fopen(place.c_str(), H5F_ACC_RDONLY, access); file >= 0) return file;
  }
  return -1;
}

void checkSources(hid_t dataset, const std::string& path, int depth) {
  constexpr int mostDepth = 8;
  const Handle options(H5Dget_create_plist(dataset));
  if (H5Pget_layout(options) != H5D_VIRTUAL) return;
  if (depth > mostDepth)
    throw Error(path + " is a virtual dataset whose sources go round in a loop");
  std::size_t count = 0;
  check(H5Pget_virtual_count(options, &count));
  const Handle own(H5Iget_file_id(dataset));
  for (std::size_t index = 0; index < count; ++index) {
    const auto nameOfSource = [&](const auto get) {
      const std::string name =
          nameFrom([&](char* text, std::size_t size) { return get(options, index, text, size); });
      return boost::replace_all_copy(name, "%%", "%");
    };
    const std::string file = nameOfSource(H5Pget_virtual_filename),
                      name = nameOfSource(H5Pget_virtual_dsetname);
    const hid_t opened = openSourceFile(own, file);
    const hid_t source = opened >= 0 ? H5Dopen2(Handle(opened), name.c_str(), H5P_DEFAULT) : -1;
    if (source < 0)
      throw Error(fmt::format("{} is a virtual dataset, and its source {} in {} cannot be opened",
                              path, name, file));
    checkSources(Handle(source), path, depth + 1);
  }
}

}  // namespace

void checkSourcesExist(hid_t dataset, const std::string& path) { checkSources(dataset, path, 0); }

}  // namespace convoy::hdf5
