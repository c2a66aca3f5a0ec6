/// Access to a file's bytes that bypasses the library, which serves one thread at a time.
///
/// HDF5 1.10 takes as long to tell the address of one chunk as to list them all. It does find a
/// chunk quickly in order to read it. So files are opened with a driver of our own, which can note
/// what the library asks it to read in place of reading it.
#pragma once

#include <span>

#include "hdf5/library.hpp"
#include "io/file_stamp.hpp"

namespace convoy::hdf5 {

/// Where some bytes lie in a file.
struct Extent {
  std::uint64_t address = 0;
  std::size_t size = 0;

  bool operator==(const Extent&) const = default;
};

/// A file that the library has open for reading. It lives as long as any handle into that file.
class RawFile {
 public:
  RawFile(const RawFile&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  ~RawFile();

  /// Returns the library's handle of the file. Needs the `Lock`.
  static Handle open(const std::string& path);
  /// The file that holds a dataset, which may be another than `open` opened if a link leads there.
  /// Needs the `Lock`.
  static RawFile& of(hid_t dataset);

  /// Finds the chunk that begins with that value. Returns nothing if the chunk was never written,
  /// or has skipped one of the dataset's filters. Needs the `Lock`.
  std::optional<Extent> locateChunk(hid_t dataset, hsize_t firstValue);
  /// The first node of a B-tree that the library had to read for the last such call.
  std::optional<Extent> firstNodeRead() const { return firstNodeRead_; }
  /// The addresses that the file holds count from here, which is after a block of the user's own.
  std::uint64_t baseAddress() const { return library_.base_addr; }
  /// Any thread may call this. Throws an `Error` if the file ends before the last byte.
  void read(std::uint64_t address, std::span<std::byte> bytes) const;
  const FileStamp& stamp() const { return stamp_; }

 private:
  struct Driver;
  RawFile(const char* path, const H5FD_t& library);

  const H5FD_t& library_;
  int descriptor_;
  FileStamp stamp_{descriptor_};
  Extent located_;  ///< A read into this member notes its extent here, and reads nothing.
  std::optional<Extent> firstNodeRead_;
};

/// Makes one read of those that follow each other both in the file and in memory.
class JoinedReads {
 public:
  explicit JoinedReads(const RawFile& file) : file_(file) {}

  void add(std::uint64_t address, std::span<std::byte> bytes) {
    if (address != address_ + size_ || bytes.data() != start_ + size_) {
      finish();
      address_ = address;
      start_ = bytes.data();
    }
    size_ += bytes.size();
  }
  /// The bytes are all there once this has returned.
  void finish() { file_.read(address_, {start_, std::exchange(size_, 0)}); }

 private:
  const RawFile& file_;
  std::uint64_t address_ = 0;
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace convoy::hdf5
