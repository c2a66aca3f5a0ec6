#pragma once

#include "io/event_keys.hpp"
#include "io/tables/ledger.hpp"
#include "io/tables/read_ahead.hpp"
#include "io/tables/segment.hpp"

namespace convoy::io {

/// A file that a source is reading, from first event to last. One thread calls it at a time.
class OpenFile {
 public:
  struct Job {
    const Catalog& catalog;
    const Selection &selection, &identity;
    WorkerPool& workers;
    /// Once a batch has asked what identifies its events, that is fetched and unpacked ahead too.
    const std::atomic<bool>& usesIdentity;
    bool needsKeys;  ///< Whether the job draws random numbers.
  };

  /// Consecutive events, which a batch has taken.
  struct Claimed {
    Segment rows, identity;
    std::exception_ptr whyNoIdentity;   ///< Set if the file lacks one of those branches.
    std::uint64_t keyOfFile = 0;        ///< See `EventKeys::file`.
    std::vector<std::uint64_t> keys{};  ///< Of each event, unless all have that one.
    std::vector<Fetch> fetches{};       ///< Keeps the bytes of a remote file.
  };

  /// Throws `Error` if it does not fit the catalog.
  OpenFile(const Job& job, const std::shared_ptr<const File>& file, Origins origins, bool isRemote);

  std::int64_t position() const { return position_; }
  std::int64_t events() const { return binding_->file->events; }
  int leastBatch() const { return reader_->leastBatch(); }

  /// Has the bytes of a remote file fetched from the present position on, unless they already are.
  void beginFetching();
  /// Takes up to `wanted` events. Not set if the bytes of the next have not arrived yet.
  std::optional<Claimed> claim(std::int64_t wanted);
  void skip(std::int64_t events);
  /// Counts the events that were claimed since the last call or skip. `index` is the file's place.
  void countIn(Ledger& ledger, std::size_t index);

 private:
  std::vector<std::uint64_t> findKeys(std::int64_t count);

  const Job& job_;
  bool isRemote_;
  std::shared_ptr<const Binding> binding_, identityBinding_;
  std::unique_ptr<BranchReader> reader_, identityReader_;
  std::exception_ptr whyNoIdentity_;
  std::optional<ReadAhead> ahead_;
  std::int64_t position_ = 0;  ///< Of the next event.
  std::int64_t counted_ = 0;   ///< The position up to which `countIn` has gone.

  // Only for the keys.
  std::unique_ptr<BranchReader> keysReader_;
  OriginCursor origins_;
  OriginCursor originsOfRepeats_;  ///< It keeps step with `repeats_`.
  EventKeys repeats_;  ///< It knows no file, and so gives only what a repeated number adds.
};

}  // namespace convoy::io
