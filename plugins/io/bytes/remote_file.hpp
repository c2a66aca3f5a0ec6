#pragma once

#include <deque>
#include <map>

#include "io/bytes/requests.hpp"

namespace convoy::io {

/// A file on a server. It is read in *blocks*, each of which is one request. A block stays in
/// memory for as long as a `Fetch` has it. A read that finds no block makes its own, and waits for
/// it.
class RemoteFile final : public Bytes {
 public:
  RemoteFile(std::string url, std::unique_ptr<Transport> transport);
  ~RemoteFile() override;

  std::int64_t size() const override { return version().size; }
  void read(std::int64_t offset, std::span<std::byte> bytes) const override;
  /// Each `Fetch` ends with a check of the version, which covers the reads before it too.
  void checkUnchanged() const override {}
  Fetch fetch(std::vector<Extent> extents) const override;

  const Transport::Version& version() const { return requests_->version(); }

 private:
  class Fetchers;
  using Contents = Deferred<std::vector<std::byte>>;
  struct Block {
    Extent extent;
    std::shared_ptr<const Contents> contents;
  };
  struct KnownBlock {
    Extent extent;
    std::weak_ptr<const Contents> contents;
  };

  /// Appends the blocks that have the bytes of `extent`, and requests those that are missing. A new
  /// one has at least `leastBytes`, unless it meets another or the end. Needs the lock.
  void cover(Extent extent, std::int64_t leastBytes, std::vector<Block>& blocks) const;

  std::shared_ptr<Requests> requests_;
  mutable std::mutex mutex_;
  mutable std::map<std::int64_t, KnownBlock> blocksByEnd_;  ///< No two that are alive overlap.
  /// The latest blocks that reads have had to make, since a format's structure is read in many
  /// small steps.
  mutable std::deque<Block> recent_;
  std::unique_ptr<Fetchers> fetchers_;
};

}  // namespace convoy::io
