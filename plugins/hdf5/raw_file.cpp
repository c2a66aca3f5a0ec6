#include "hdf5/raw_file.hpp"

#include <cerrno>
#include <sys/file.h>

#include "io/bytes/local_file.hpp"

namespace convoy::hdf5 {

namespace {

/// The bytes of the file that `RawFile::open` is opening. The library passes a driver only a name.
std::shared_ptr<const io::Bytes>& beingOpened() {
  static std::shared_ptr<const io::Bytes> bytes;
  return bytes;
}

/// No exception may pass through the library, so this hands its message on to `check`.
template <class Action>
herr_t asStatus(const Action& action) noexcept {
  try {
    action();
    return 0;
  } catch (const std::exception& error) {
    H5Epush2(H5E_DEFAULT, "", "", 0, H5E_ERR_CLS, H5E_VFL, H5E_READERROR, "%s", error.what());
    return -1;
  }
}

}  // namespace

/// An open file as the library sees it, and the functions that the library calls on one.
struct RawFile::Driver : H5FD_t {
  explicit Driver(std::shared_ptr<const io::Bytes> bytes) : H5FD_t{}, file(std::move(bytes)) {}

  static Driver& of(H5FD_t* base) { return *static_cast<Driver*>(base); }
  static const Driver& of(const H5FD_t* base) { return *static_cast<const Driver*>(base); }

  /// The library also opens the files that links lead to, with the driver of the file that has
  /// them.
  template <bool IsRemote>
  static H5FD_t* open(const char* path, unsigned /*flags*/, hid_t /*access*/, haddr_t /*most*/) {
    Driver* driver = nullptr;
    asStatus([&] {
      if (beingOpened() == nullptr && IsRemote)
        throw Error("a remote file cannot have links to other files");
      driver = new Driver(beingOpened() != nullptr ? beingOpened() : io::openBytes({path}));
    });
    return driver;
  }

  static herr_t close(H5FD_t* base) {
    delete &of(base);
    return 0;
  }

  static herr_t read(H5FD_t* base, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                     std::size_t size, void* bytes) {
    RawFile& file = of(base).file;
    const auto offset = static_cast<std::int64_t>(address);
    if (bytes != &file.located_)
      return asStatus([&] { file.bytes().read(offset, {static_cast<std::byte*>(bytes), size}); });
    file.located_ = {offset, static_cast<std::int64_t>(size)};
    return 0;
  }

  /// A file system that has no locks is no reason to refuse a file.
  static herr_t lock(H5FD_t* base, hbool_t /*forWriting*/) {
    return asStatus([&] {
      const auto& file = static_cast<const io::LocalFile&>(of(base).file.bytes());
      if (flock(file.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(
            "another program has it open for writing; close it there, or if it is complete, set "
            "HDF5_USE_FILE_LOCKING=FALSE");
    });
  }

  /// The members are set by name, since each release of the library has added some.
  static hid_t registerClass(bool isRemote) {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED + (isRemote ? 1 : 0);  // The library's own are below.
#endif
    driver.name = isRemote ? "convoy_remote" : "convoy";
    driver.maxaddr = INT64_MAX;
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.open = isRemote ? open<true> : open<false>;
    driver.close = close;
    driver.read = read;
    driver.lock = isRemote ? nullptr : lock;
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
    driver.get_eoa = [](const H5FD_t* base, H5FD_mem_t) { return of(base).endOfAddresses; };
    driver.set_eoa = [](H5FD_t* base, H5FD_mem_t, haddr_t end) {
      of(base).endOfAddresses = end;
      return 0;
    };
    driver.get_eof = [](const H5FD_t* base, H5FD_mem_t) {
      return static_cast<haddr_t>(of(base).file.bytes().size());
    };
    driver.get_handle = [](H5FD_t* base, hid_t, void** file) {
      *file = &of(base).file;
      return 0;
    };
    return check(H5FDregister(&driver));
  }

  RawFile file;
  haddr_t endOfAddresses = 0;
};

Handle RawFile::open(const io::Address& address, std::shared_ptr<const io::Bytes> bytes) {
  static const hid_t local = Driver::registerClass(false), remote = Driver::registerClass(true);
  const Handle access = fileAccess();
  check(H5Pset_driver(access, address.isRemote() ? remote : local, nullptr));
  beingOpened() = std::move(bytes);
  const hid_t file = H5Fopen(address.name.c_str(), H5F_ACC_RDONLY, access);
  beingOpened().reset();
  return Handle(file);
}

RawFile& RawFile::of(hid_t dataset) {
  void* file = nullptr;
  check(H5Fget_vfd_handle(Handle(H5Iget_file_id(dataset)), H5P_DEFAULT, &file));
  return *static_cast<RawFile*>(file);
}

std::optional<io::Extent> RawFile::locateChunk(hid_t dataset, hsize_t firstValue) {
  std::uint32_t skippedFilters = 0;
  located_ = {};
#if H5_VERS_MAJOR >= 2
  std::size_t room = SIZE_MAX;
  const herr_t status =
      H5Dread_chunk(dataset, H5P_DEFAULT, &firstValue, &skippedFilters, &located_, &room);
#else
  const herr_t status =
      H5Dread_chunk(dataset, H5P_DEFAULT, &firstValue, &skippedFilters, &located_);
#endif
  if (status < 0 || skippedFilters != 0 || located_.size == 0) return std::nullopt;
  return located_;
}

}  // namespace convoy::hdf5
