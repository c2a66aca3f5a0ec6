/// What a format has to supply so that `TableSource`, `TableWriter` and `joinFiles` work on it.
#pragma once

#include "io/bytes/bytes.hpp"
#include "io/tables/metadata.hpp"

namespace convoy::io {

/// Some branches of consecutive events of one file. Any thread may read them, and gets an `Error`
/// with the file and the branch if that fails. `branch` is a place among those of the
/// `BranchReader`, and `from` an event's place in the file.
class Stretch {
 public:
  struct Target {
    std::size_t branch;
    void* values;  ///< It has room for as many as `countValues` gives, of the branch's own type.
  };

  virtual ~Stretch() = default;

  /// Sets all offsets but the first, which is given, for `offsets.size() - 1` events.
  virtual void readOffsets(std::size_t branch, std::int64_t from,
                           std::span<std::int64_t> offsets) const = 0;
  virtual std::int64_t countValues(std::size_t branch, std::int64_t from,
                                   std::int64_t events) const = 0;
  virtual void readValues(std::span<const Target> targets, std::int64_t from,
                          std::int64_t events) const = 0;
};

/// Goes through some branches of one file, in rising order of events. One thread calls it at a
/// time.
class BranchReader {
 public:
  virtual ~BranchReader() = default;

  /// Reads nothing itself. It may have workers begin on later events, up to `horizon`.
  virtual std::unique_ptr<const Stretch> take(std::int64_t first, std::int64_t end,
                                              std::int64_t horizon) = 0;
  /// The bytes that reading those events will need. Another thread may call this meanwhile.
  virtual void addExtents(std::int64_t first, std::int64_t end,
                          std::vector<Extent>& extents) const = 0;

  /// How many of the `wanted` events from `first` on a batch had best take.
  virtual std::int64_t fitBatch(std::int64_t /*first*/, std::int64_t wanted) const {
    return wanted;
  }
  /// See `BatchSource::leastBatch`.
  virtual int leastBatch() const { return 1; }
};

/// An open input file, which its readers keep alive.
class File : public std::enable_shared_from_this<File> {
 public:
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  virtual ~File() = default;

  /// `chosen` are readable branches of this file. `workers` may be null.
  virtual std::unique_ptr<BranchReader> read(std::vector<const Branch*> chosen,
                                             WorkerPool* workers) const = 0;
  /// Throws an `Error` that names the file, if it has been written to. Call it after reading.
  void checkUnchanged() const;
  /// Null if there is none. It looks at each in turn, so a `BranchIndex` serves many names better.
  const Branch* findBranch(std::string_view branch) const;

  const std::string name;
  const std::shared_ptr<const Bytes> bytes;
  std::int64_t events = 0;
  std::vector<Branch> branches;
  Metadata metadata;

 protected:
  explicit File(const Address& address) : name(address.name), bytes(openBytes(address)) {}

  /// Throws `Error` unless the file begins as those of the format with that title do.
  void requireFormat(const std::string& title) const;
};

/// One branch of consecutive events, which lies elsewhere.
struct BranchView {
  Offsets offsets;  ///< From 0 on. Empty for a scalar.
  const void* values;
};

/// A file that is being written. Its functions throw on any failure.
class FileWriter {
 public:
  virtual ~FileWriter() = default;

  /// The branches are in the order of `nameBranches`.
  virtual void append(std::int64_t events, std::span<const BranchView> branches) = 0;
  virtual void close(const Metadata& metadata) = 0;
};

struct Format {
  const char* title;  ///< As in the plugin's notes.
  /// Opens a file that a writer of this format has written.
  std::shared_ptr<const File> (*open)(const Address& address);
  /// `metadata` lacks only its totals. `workers` may be null.
  std::unique_ptr<FileWriter> (*create)(const std::string& path,
                                        const std::vector<Branch>& branches,
                                        const Metadata& metadata, WorkerPool* workers);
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

/// The same for reading a branch. If the file has changed, that is given as the cause.
template <class Action>
auto namingBranch(const File& file, const std::string& branch, const Action& action) {
  try {
    return action();
  } catch (const std::exception&) {
    file.checkUnchanged();
    withErrorsAfter("cannot read branch '" + branch + "' of " + file.name, [] { throw; });
    throw;
  }
}

/// Throws `Error` for a length that no sound file has, before anything is allocated for it.
void checkListLength(std::int64_t length);
/// A file may hold any byte where C++ allows a bool only 0 and 1.
void normaliseBools(std::span<std::byte> flags);

}  // namespace convoy::io
