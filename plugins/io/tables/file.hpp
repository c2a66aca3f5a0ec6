/// What ROOT's trees and Parquet's tables have in common: a flat list of *branches*, each with a
/// number or a list of numbers for every event.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include <convoy/schema.hpp>

#include "io/file_stamp.hpp"

namespace convoy::io {

struct Branch {
  enum class Shape : std::uint8_t {
    Scalar,
    Fixed,   ///< A list that has the same length in every event.
    Jagged,  ///< A list of any length.
    Other,   ///< It cannot be read.
  };

  std::string name;  ///< With a dot before the name of a member.
  Shape shape = Shape::Other;
  ColumnType type = ColumnType::Double;
  std::string otherType{};  ///< What the file calls the type, if it cannot be read.
  /// Identifies the counter, if the file takes the lengths of these lists from one.
  const void* lengthsFrom = nullptr;

  /// "float", "a list of float", or the other type.
  std::string describeType() const;
};

/// One branch of consecutive events.
struct Values {
  std::vector<std::int64_t> offsets;  ///< Into the values, from 0 on. Empty for a scalar.
  std::vector<std::byte> bytes;       ///< What follows the values has no meaning.

  std::int64_t offsetOf(std::int64_t event) const {
    return offsets.empty() ? event : offsets[event];
  }
  /// Gives `bytes` that size, for new contents. It takes a margin, since a buffer that grows for
  /// each slightly larger chunk leaves a trail of free blocks which no later one fits.
  void makeRoom(std::size_t size) {
    if (size > bytes.capacity()) (bytes = std::vector<std::byte>()).reserve(size + size / 4);
    bytes.resize(size);
  }
};

/// The events of a branch that are unpacked together, such as those of a basket.
struct Chunk {
  /// A reader cuts what is larger into several chunks, if its format allows.
  static constexpr std::int64_t usualBytes = 16 << 20;

  std::int64_t first;
  std::int64_t end;
  /// Overwrites all of its argument, or throws. Any thread may call it while the `File` lives.
  std::function<void(Values&)> unpack;
  bool followsPrevious = false;  ///< It must not be unpacked until the chunk before it is.
  /// May be set as a faster form of `unpack`, for a branch with a counter. It sets only the bytes,
  /// and returns the number of values.
  std::function<std::int64_t(Values&)> unpackWithoutOffsets{};
};

/// Gives the chunk that holds an event, without reading it. After the first call, each is for the
/// event at which the last chunk ended.
using ChunkFinder = std::function<Chunk(std::int64_t event)>;

/// An open input file. Only `Chunk::unpack` and `checkUnchanged` are called from several threads.
class File {
 public:
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File();

  /// `branch` is the index of one that can be read.
  virtual ChunkFinder chunksOf(int branch) const = 0;
  void checkUnchanged() const { stamp_.check(); }

  const std::string path;
  std::int64_t events = 0;
  std::vector<Branch> branches;
  std::optional<std::string> metadata;  ///< What Convoy's writers store beside the events.

 protected:
  /// Throws `Error` unless the file begins with the `magic` bytes of that `format`.
  File(std::string path, std::string_view magic, const std::string& format);

  int descriptor() const { return descriptor_; }
  /// Throws `Error` unless the file has all of these bytes.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;

 private:
  int descriptor_;
  FileStamp stamp_;
};

/// A file that is being written. Its functions throw on any failure.
class FileWriter {
 public:
  struct NewBranch : Branch {
    std::string counter;  ///< For a list: the name for its length, which its table's columns share.
  };

  virtual ~FileWriter() = default;
  /// `values` has each branch of the `events`, which make one cluster or row group.
  virtual void write(std::int64_t events, std::span<const Values> values) = 0;
  virtual void close(const std::string& metadata) = 0;
};

/// Returns what `action` returns. An exception of any library becomes an `Error` after `lead`.
template <class Action>
auto withErrorsAfter(const std::string& lead, const Action& action) {
  try {
    return action();
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();  // ROOT adds a trace of its calls.
    throw Error(lead + ": " + std::string(cause.substr(0, cause.find("\nAt:"))));
  }
}

/// Throws `Error` for a length that no sound file has, before anything is allocated for it.
void checkListLength(std::int64_t length);

}  // namespace convoy::io
