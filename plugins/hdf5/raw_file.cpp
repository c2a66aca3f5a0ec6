#include "hdf5/raw_file.hpp"

#include <cerrno>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <system_error>
#include <unistd.h>

#include <convoy/error.hpp>

namespace convoy::hdf5 {

namespace {

[[noreturn]] void throwSystemError() { throw Error(std::generic_category().message(errno)); }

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
  explicit Driver(const char* path) : H5FD_t{}, file(path, *this) {}

  static Driver& of(H5FD_t* base) { return *static_cast<Driver*>(base); }
  static const Driver& of(const H5FD_t* base) { return *static_cast<const Driver*>(base); }

  static H5FD_t* open(const char* path, unsigned /*flags*/, hid_t /*access*/, haddr_t /*most*/) {
    Driver* driver = nullptr;
    asStatus([&] { driver = new Driver(path); });
    return driver;
  }

  static herr_t close(H5FD_t* base) {
    delete &of(base);
    return 0;
  }

  static herr_t read(H5FD_t* base, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t address,
                     std::size_t size, void* bytes) {
    RawFile& file = of(base).file;
    if (kind == H5FD_MEM_BTREE && !file.firstNodeRead_) file.firstNodeRead_ = {address, size};
    if (bytes != &file.located_)
      return asStatus([&] { file.read(address, {static_cast<std::byte*>(bytes), size}); });
    file.located_ = {address, size};
    return 0;
  }

  /// A file system that has no locks is no reason to refuse a file.
  static herr_t lock(H5FD_t* base, hbool_t /*forWriting*/) {
    return asStatus([&] {
      if (flock(of(base).file.descriptor_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error(
            "another program has it open for writing; close it there, or if it is complete, set "
            "HDF5_USE_FILE_LOCKING=FALSE");
    });
  }

  /// The members are set by name, since each release of the library has added some.
  static hid_t registerClass() {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED;  // The first number that is not the library's own.
#endif
    driver.name = "convoy";
    driver.maxaddr = INT64_MAX;
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.open = open;
    driver.close = close;
    driver.read = read;
    driver.lock = lock;
    driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t, const void*) { return -1; };
    driver.get_eoa = [](const H5FD_t* base, H5FD_mem_t) { return of(base).endOfAddresses; };
    driver.set_eoa = [](H5FD_t* base, H5FD_mem_t, haddr_t end) {
      of(base).endOfAddresses = end;
      return 0;
    };
    driver.get_eof = [](const H5FD_t* base, H5FD_mem_t) {
      return static_cast<haddr_t>(lseek(of(base).file.descriptor_, 0, SEEK_END));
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

RawFile::RawFile(const char* path, const H5FD_t& library)
    : library_(library), descriptor_(::open(path, O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throwSystemError();
}

RawFile::~RawFile() { ::close(descriptor_); }

Handle RawFile::open(const std::string& path) {
  static const hid_t driver = Driver::registerClass();
  const Handle access = fileAccess();
  check(H5Pset_driver(access, driver, nullptr));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

RawFile& RawFile::of(hid_t dataset) {
  void* file = nullptr;
  check(H5Fget_vfd_handle(Handle(H5Iget_file_id(dataset)), H5P_DEFAULT, &file));
  return *static_cast<RawFile*>(file);
}

std::optional<Extent> RawFile::locateChunk(hid_t dataset, hsize_t firstValue) {
  std::uint32_t skippedFilters = 0;
  located_ = {};
  firstNodeRead_.reset();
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

void RawFile::read(std::uint64_t address, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(address));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throwSystemError();
    if (got == 0) throw Error(fmt::format("the file is truncated, and has no byte {}", address));
    address += got;
    bytes = bytes.subspan(got);
  }
}

}  // namespace convoy::hdf5
