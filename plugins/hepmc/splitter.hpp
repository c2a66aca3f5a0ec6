#pragma once

#include "text/text_reader.hpp"

namespace convoy::hepmc {

enum class Format : std::uint8_t {
  None,
  HepMC2,
  HepMC3,
  Either,  ///< The listing's header lies above the slice, so each E line has to tell.
};

/// The lines of one event, from its E line on, where they lie in the reader's chunks.
struct EventText {
  struct Lines {
    std::shared_ptr<const text::Chunk> chunk;
    std::string_view text;
  };
  std::vector<Lines> lines;
  Format format = Format::None;
  bool lacksFooter = false;  ///< It is the last of a listing that has no end.
};

/// Finds where events begin and end, without reading what is in them.
class Splitter {
 public:
  explicit Splitter(std::span<const InputFile> files, WorkerPool* workers = nullptr);
  /// Gives the events whose E line begins in the slice. It checks the text from the first of those,
  /// or from the top for slice 0, up to the first E line beyond the slice.
  Splitter(const text::Slice& slice, WorkerPool* workers);

  /// Throws `Error`, with file and line, for what belongs to no event and no header.
  Next next(EventText& event);
  std::optional<double> progress() const {
    return chunk_ != nullptr ? chunk_->progress : std::nullopt;
  }

 private:
  Next readChunk();
  /// The part of `rest_` above the next line that starts an event or is a header or footer.
  std::string_view linesBeforeBoundary() const;
  void seekFirstEvent();
  void readHeaderLine();
  /// Takes all of the chunk that belongs to the open event.
  void extendEvent();
  void endFile();

  text::TextReader reader_;
  std::shared_ptr<const text::Chunk> chunk_;
  std::string_view rest_;  ///< Of the chunk.
  bool seeking_ = false;   ///< The text so far belongs to an earlier slice.
  bool pastSlice_ = false;
  bool fileOpen_ = false;
  bool sawListing_ = false;
  Format format_ = Format::None;  ///< Of the listing that is open.
  EventText event_;
  std::size_t eventBytes_ = 0;
};

/// About how many events the file has, going by its first. Not set if those cannot be read.
std::optional<std::int64_t> estimateEvents(const text::PlainFile& file);

}  // namespace convoy::hepmc
