/// The HDF5 library with owned handles and exceptions.
#pragma once

#include <array>
#include <hdf5.h>
#include <mutex>
#include <optional>
#include <utility>

#include <convoy/schema.hpp>

namespace convoy::hdf5 {

/// The version of the layout in docs/formats.md.
inline constexpr std::int64_t formatVersion = 1;

/// The datasets of the `io::Header`. A file lacks the last if all its events are in block 0.
inline constexpr std::array headerPaths{"events/run", "events/number", "events/weight",
                                        "events/luminosity_block"};

/// To be held over all calls of the library, which is not thread-safe in every build.
class Lock {
 public:
  Lock();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

/// Throws an `Error` with the library's cause if `status` is negative.
hid_t check(hid_t status);

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }
  /// Unlike the destructor, reports a failure to write what was cached.
  void close();

 private:
  hid_t id_ = -1;
};

Handle typeOf(ColumnType type);
/// Nothing if no column holds such values.
std::optional<ColumnType> columnTypeOf(hid_t stored);

/// Options for opening a file. They turn off the library's cache of chunks, since chunks are read
/// and written whole.
Handle fileAccess();
/// Keeps the library's cache of a file's structure to what that many open datasets need. By itself
/// it grows with the file.
void limitMetadataCache(hid_t file, std::size_t datasets);

/// A group whose members keep their order.
Handle makeGroup(hid_t parent, const std::string& name);
Handle openGroup(hid_t parent, const std::string& path);
std::vector<std::string> membersOf(hid_t group);

// A link cannot have every name that a table or a column can. One that has another than its link
// keeps its own in an attribute.

/// A link for each of the members of one group. It is the member's name wherever that will do.
std::vector<std::string> linksFor(std::vector<std::string> names);
void setName(hid_t member, const std::string& link, const std::string& name);
std::string nameOf(hid_t member, const std::string& link);

void setAttribute(hid_t object, const char* name, const std::string& text);
void setAttribute(hid_t object, const char* name, std::int64_t number);
void setAttribute(hid_t object, const char* name, double number);
/// Empty, or 0, if there is none.
std::string textAttribute(hid_t object, const char* name);
std::int64_t numberAttribute(hid_t object, const char* name);
std::optional<double> realAttribute(hid_t object, const char* name);

}  // namespace convoy::hdf5
