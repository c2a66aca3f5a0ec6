#pragma once

#include "hdf5/chunk_writer.hpp"
#include "hdf5/events.hpp"
#include "hdf5/sample.hpp"

namespace convoy::hdf5 {

/// Cuts events into the chunks of a file, whose bytes do not depend on how many events each
/// `append` brings. Every failure is an `Error` that names the file.
class FileWriter {
 public:
  /// `compression` is the gzip level. `workers` may be null.
  FileWriter(std::string path, const Description& description, int compression,
             WorkerPool* workers);

  void append(const Events& events);
  /// Of the events that have been appended.
  SampleTotals totals() const { return weights_.rounded(); }
  /// `sample` is what the events were taken from, if that is known.
  void close(const std::optional<SampleTotals>& sample);

 private:
  /// A dataset, and its last values, which are too few for a chunk.
  struct OpenChunk {
    OutputDataset dataset;
    std::int64_t capacity;
    Buffer values{};
    std::int64_t size = 0;

    std::size_t bytesOf(std::int64_t count) const { return count * widthOf(dataset.column.type); }
  };
  /// The values of one `append` for one dataset.
  struct NewValues {
    const void* values;
    std::int64_t count;
    std::span<const std::int64_t> offsets{};  ///< Empty if each event has one value.
    std::int64_t taken = 0;
  };
  struct Table {
    std::int64_t rows = 0;
    std::vector<std::int64_t> ends;  ///< The offsets that the latest `append` adds to the file.
  };

  template <class Action>
  void namingFile(const Action& action);
  void createGroups(const Description& description);
  std::vector<NewValues> valuesOf(const Events& events);
  std::vector<std::size_t> orderOfFullChunks(const std::vector<NewValues>& added) const;
  /// Takes values until the chunk is full or there are no more.
  void fill(OpenChunk& chunk, NewValues& added);

  std::string path_;
  Handle file_;
  std::vector<Handle> groups_;
  std::vector<OpenChunk> chunks_;  ///< Of the headers, and then each table's offsets and columns.
  std::vector<Table> tables_;
  detail::WeightSums weights_;
  bool hasBlocks_ = false;
  BufferPool pool_;
  ChunkWriter writer_;
};

}  // namespace convoy::hdf5
