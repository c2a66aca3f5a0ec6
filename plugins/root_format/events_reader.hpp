#pragma once

#include "io/tables/chunked_file.hpp"

namespace convoy::root_format {

/// A TTree or an RNTuple. The last two functions are those of `io::ChunkedFile`.
class EventsReader {
 public:
  EventsReader() = default;
  EventsReader(const EventsReader&) = delete;
  EventsReader& operator=(const EventsReader&) = delete;
  virtual ~EventsReader() = default;

  virtual std::int64_t events() const = 0;
  virtual const std::vector<io::Branch>& branches() const = 0;
  virtual io::ChunkFinder chunksOf(int branch) const = 0;
  virtual void addExtents(int branch, std::int64_t first, std::int64_t end,
                          std::vector<io::Extent>& extents) const = 0;
};

}  // namespace convoy::root_format
