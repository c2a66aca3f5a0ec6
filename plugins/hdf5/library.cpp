#include "hdf5/library.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include <convoy/error.hpp>

namespace convoy::hdf5 {

namespace {

std::recursive_mutex& libraryMutex() {
  // The library's exit handler crashes on a file that a full disk has kept from closing.
  [[maybe_unused]] static const herr_t noExitHandler = H5dont_atexit();
  static std::recursive_mutex mutex;
  // A forked child must not find the library in the middle of another thread's call.
  [[maybe_unused]] static const int registered = pthread_atfork(
      [] { mutex.lock(); }, [] { mutex.unlock(); }, [] { std::construct_at(&mutex); });
  return mutex;
}

Handle textType() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

void writeAttribute(hid_t object, const char* name, hid_t type, const void* value) {
  const Handle attribute(
      H5Acreate2(object, name, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

std::optional<Handle> openAttribute(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return std::nullopt;
  Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1)
    throw Error(std::string("attribute ") + name + " is not one value");
  return attribute;
}

/// The library's own types for the column types from `Int8` on.
std::array<hid_t, 10> numberTypes() {
  return {H5T_NATIVE_INT8,  H5T_NATIVE_UINT8,  H5T_NATIVE_INT16, H5T_NATIVE_UINT16,
          H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
          H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
}

}  // namespace

Lock::Lock() : lock_(libraryMutex()) { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

hid_t check(hid_t status) {
  if (status >= 0) return status;
  std::string cause = "the HDF5 library failed";
  const auto innermost = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 1;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  // The system's message comes in the middle of a dump of the call's arguments.
  constexpr std::string_view lead = "error message = '";
  if (const std::size_t at = cause.find(lead); at != std::string::npos) {
    cause.erase(0, at + lead.size());
    cause.resize(std::min(cause.find('\''), cause.size()));
  }
  throw Error(cause);
}

Handle::~Handle() {
  if (id_ < 0) return;
  const Lock lock;
  H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, -1))); }

Handle typeOf(ColumnType type) {
  if (type == ColumnType::Bool) {  // As h5py has it.
    Handle flag(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : std::array<std::int8_t, 2>{0, 1})
      check(H5Tenum_insert(flag, value == 0 ? "FALSE" : "TRUE", &value));
    return flag;
  }
  return Handle(H5Tcopy(numberTypes().at(static_cast<std::size_t>(type) - 1)));
}

std::optional<ColumnType> columnTypeOf(hid_t stored) {
  const Handle native(H5Tget_native_type(stored, H5T_DIR_ASCEND));
  const auto types = numberTypes();
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (H5Tequal(native, types[index]) > 0) return static_cast<ColumnType>(index + 1);
  }
  if (H5Tequal(native, typeOf(ColumnType::Bool)) > 0) return ColumnType::Bool;
  return std::nullopt;
}

Handle fileAccess() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_cache(access, 0, 0, 0, 0));
  return access;
}

void limitMetadataCache(hid_t file, std::size_t datasets) {
  // A dataset needs its header, and a few nodes of its index of chunks.
  constexpr std::size_t leastBytes = 128 << 10, bytesEach = 8 << 10, mostBytes = 64 << 20;
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Fget_mdc_config(file, &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size =
      std::min(leastBytes + datasets * bytesEach, mostBytes);
  check(H5Fset_mdc_config(file, &cache));
}

Handle makeGroup(hid_t parent, const std::string& name) {
  const Handle options(H5Pcreate(H5P_GROUP_CREATE));
  check(H5Pset_link_creation_order(options, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(options, false));
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, options, H5P_DEFAULT));
}

Handle openGroup(hid_t parent, const std::string& path) {
  return Handle(H5Gopen2(parent, path.c_str(), H5P_DEFAULT));
}

std::vector<std::string> linksFor(std::vector<std::string> names) {
  std::set<std::string> taken(names.begin(), names.end());
  taken.insert({"", "."});
  const auto isForbidden = [](char letter) { return letter == '/' || letter == '\0'; };
  for (std::string& link : names) {
    if (!link.empty() && link != "." && std::ranges::none_of(link, isForbidden)) continue;
    std::ranges::replace_if(link, isForbidden, '_');
    while (!taken.insert(link).second) link += '_';
  }
  return names;
}

// Text of a fixed length lies where the file's checksums cover it, and may hold any byte.
void setName(hid_t member, const std::string& link, const std::string& name) {
  if (name == link) return;
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, name.size() + 1));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  writeAttribute(member, "convoy_name", type, name.c_str());
}

std::string nameOf(hid_t member, const std::string& link) {
  const std::optional<Handle> attribute = openAttribute(member, "convoy_name");
  if (!attribute) return link;
  const Handle type(H5Aget_type(*attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0)
    return textAttribute(member, "convoy_name");
  std::string name(H5Tget_size(type), '\0');
  check(H5Aread(*attribute, type, name.data()));
  if (name.ends_with('\0')) name.pop_back();
  return name;
}

std::vector<std::string> membersOf(hid_t group) {
  unsigned order = 0;
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(group)), &order));
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/,
                          void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr,
                   collect, &names));
  return names;
}

void setAttribute(hid_t object, const char* name, const std::string& text) {
  const char* letters = text.c_str();
  writeAttribute(object, name, textType(), static_cast<const void*>(&letters));
}

void setAttribute(hid_t object, const char* name, std::int64_t number) {
  writeAttribute(object, name, H5T_NATIVE_INT64, &number);
}

void setAttribute(hid_t object, const char* name, double number) {
  writeAttribute(object, name, H5T_NATIVE_DOUBLE, &number);
}

std::string textAttribute(hid_t object, const char* name) {
  const std::optional<Handle> attribute = openAttribute(object, name);
  if (!attribute) return "";
  // The library converts neither between ASCII and UTF-8, nor between fixed and variable length.
  const Handle type(H5Aget_type(*attribute));
  if (H5Tget_class(type) != H5T_STRING)
    throw Error(std::string("attribute ") + name + " is not text");
  if (check(H5Tis_variable_str(type)) == 0) {
    std::string text(H5Tget_size(type), '\0');
    check(H5Aread(*attribute, type, text.data()));
    return text.substr(0, text.find('\0'));
  }
  char* letters = nullptr;
  check(H5Aread(*attribute, type, static_cast<void*>(&letters)));
  const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters != nullptr ? letters : "";
}

std::int64_t numberAttribute(hid_t object, const char* name) {
  std::int64_t number = 0;
  if (const std::optional<Handle> attribute = openAttribute(object, name))
    check(H5Aread(*attribute, H5T_NATIVE_INT64, &number));
  return number;
}

std::optional<double> realAttribute(hid_t object, const char* name) {
  const std::optional<Handle> attribute = openAttribute(object, name);
  if (!attribute) return std::nullopt;
  double number = 0;
  check(H5Aread(*attribute, H5T_NATIVE_DOUBLE, &number));
  return number;
}

}  // namespace convoy::hdf5
