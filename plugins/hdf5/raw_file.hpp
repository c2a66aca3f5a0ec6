/// Access to a file's bytes that bypasses the library, which serves one thread at a time.
///
/// HDF5 1.10 takes as long to tell the address of one chunk as to list them all. It does find a
/// chunk quickly in order to read it. So files are opened with a driver of our own, which can note
/// what the library asks it to read in place of reading it.
#pragma once

#include "hdf5/library.hpp"
#include "io/bytes/bytes.hpp"

namespace convoy::hdf5 {

/// A file that the library has open for reading. It lives as long as any handle into that file.
class RawFile {
 public:
  /// Returns the library's handle of the file with those bytes. Needs the `Lock`.
  static Handle open(const io::Address& address, std::shared_ptr<const io::Bytes> bytes);
  /// The file that holds a dataset, which may be another than `open` opened if a link leads there.
  /// Needs the `Lock`.
  static RawFile& of(hid_t dataset);

  /// Finds the chunk that begins with that value. Returns nothing if the chunk was never written,
  /// or has skipped one of the dataset's filters. Needs the `Lock`.
  std::optional<io::Extent> locateChunk(hid_t dataset, hsize_t firstValue);
  const io::Bytes& bytes() const { return *bytes_; }

 private:
  struct Driver;
  explicit RawFile(std::shared_ptr<const io::Bytes> bytes) : bytes_(std::move(bytes)) {}

  std::shared_ptr<const io::Bytes> bytes_;
  io::Extent located_;  ///< A read into this member notes its extent here, and reads nothing.
};

/// Makes one read of those that follow each other both in the file and in memory.
class JoinedReads {
 public:
  explicit JoinedReads(const io::Bytes& file) : file_(file) {}

  void add(std::int64_t address, std::span<std::byte> bytes) {
    if (address != address_ + static_cast<std::int64_t>(size_) || bytes.data() != start_ + size_) {
      finish();
      address_ = address;
      start_ = bytes.data();
    }
    size_ += bytes.size();
  }
  /// The bytes are all there once this has returned.
  void finish() {
    if (size_ > 0) file_.read(address_, {start_, std::exchange(size_, 0)});
  }

 private:
  const io::Bytes& file_;
  std::int64_t address_ = 0;
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace convoy::hdf5
