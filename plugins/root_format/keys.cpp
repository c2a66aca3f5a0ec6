#include "root_format/keys.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <set>

namespace convoy::root_format {

namespace {

[[noreturn]] void failAsIncomplete() {
  throw Error("it is cut short or was never closed, or is damaged");
}

/// Reads the big-endian fields of a record, one after another.
class Fields {
 public:
  /// It takes `most` bytes, or as many as the file has.
  Fields(const io::Bytes& file, std::int64_t offset, std::int64_t most) : offset_(offset) {
    if (offset < 0 || offset > file.size() || most < 0) failAsIncomplete();
    bytes_.resize(std::min(most, file.size() - offset));
    file.read(offset, std::as_writable_bytes(std::span(bytes_)));
  }

  /// In the file, of the next field.
  std::int64_t position() const { return offset_ + static_cast<std::int64_t>(used_); }

  std::string_view take(std::size_t bytes) {
    if (bytes > bytes_.size() - used_) failAsIncomplete();
    return std::string_view(bytes_).substr(std::exchange(used_, used_ + bytes), bytes);
  }
  template <class T>
  T number() {
    return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
        reinterpret_cast<const unsigned char*>(take(sizeof(T)).data()));
  }
  std::int64_t address(bool isWide) {
    return isWide ? number<std::int64_t>() : number<std::int32_t>();
  }
  std::string text() {
    const std::uint32_t length = number<std::uint8_t>();
    return std::string(take(length == UINT8_MAX ? number<std::uint32_t>() : length));
  }

 private:
  std::int64_t offset_;
  std::string bytes_;
  std::size_t used_ = 0;
};

/// A record whose version is above this has addresses of 64 bits.
constexpr int lastNarrowVersion = 1000;
constexpr int headerBytes = 64;

struct ListedKey : Key {
  explicit ListedKey(Fields& fields) {
    fields.take(4);
    const bool isWide = fields.number<std::int16_t>() > lastNarrowVersion;
    fields.take(8);
    const int keyBytes = fields.number<std::int16_t>();
    cycle = std::abs(fields.number<std::int16_t>());  // A minus protects it from a purge.
    objectAt = std::clamp<std::int64_t>(fields.address(isWide), 0, INT64_MAX / 2) + keyBytes;
    fields.address(isWide);
    typeAt = fields.position() + 1;
    type = fields.text();
    path = fields.text();
    fields.text();
  }

  std::int64_t objectAt, typeAt;
};

std::vector<ListedKey> listFolder(const io::Bytes& file, std::int64_t offset) {
  Fields folder(file, offset, headerBytes);
  const bool isWide = folder.number<std::int16_t>() > lastNarrowVersion;
  folder.take(8);
  const std::int64_t listBytes = folder.number<std::int32_t>();
  folder.take(isWide ? 20 : 12);
  const std::int64_t listAt = folder.address(isWide);
  if (listAt == 0) return {};
  Fields list(file, listAt, listBytes);
  const ListedKey ofList(list);
  std::vector<ListedKey> keys;
  for (auto count = list.number<std::int32_t>(); count > 0; --count) keys.emplace_back(list);
  return keys;
}

std::int64_t findTopFolder(const io::Bytes& file) {
  Fields header(file, 4, headerBytes);
  const bool isWide = header.number<std::int32_t>() >= 1'000'000;
  const std::int64_t begin = header.number<std::int32_t>();
  if (header.address(isWide) > file.size()) failAsIncomplete();
  // Closing a file writes the list of its free space.
  if (header.address(isWide) == 0) failAsIncomplete();
  header.take(8);
  return begin + header.number<std::int32_t>();
}

}  // namespace

Keys::Keys(const io::Bytes& file, bool allFolders) {
  std::vector<std::pair<std::string, std::int64_t>> folders{{"", findTopFolder(file)}};
  for (std::set<std::int64_t> seen; !folders.empty();) {
    const auto [prefix, offset] = folders.back();
    folders.pop_back();
    if (!seen.insert(offset).second) failAsIncomplete();
    std::vector<ListedKey> keys = listFolder(file, offset);
    std::ranges::stable_sort(keys, std::greater(), &Key::cycle);
    for (ListedKey& key : keys) {
      key.path.insert(0, prefix);
      if (!newest.emplace(key.path, key).second) {
        typesOfOlder.push_back(key.typeAt);
      } else if (allFolders && key.type.starts_with("TDirectory")) {
        folders.emplace_back(key.path + "/", key.objectAt);
      }
    }
  }
}

const Key* Keys::find(const std::string& path) const {
  const auto found = newest.find(path);
  return found != newest.end() ? &found->second : nullptr;
}

}  // namespace convoy::root_format
