#pragma once

#include "io/text/text_reader.hpp"

namespace convoy::hepmc {

/// The lines of one event, from its E line on, where they lie in the reader's chunks.
struct EventText {
  struct Lines {
    std::shared_ptr<const text::Chunk> chunk;
    std::string_view text;
  };
  std::vector<Lines> lines;
  /// The W line of the run information above the event. Null if there is none.
  std::shared_ptr<const std::string> weightNames;
  /// Where such a line begins among `lines`, if the run information that follows the event has one.
  const char* namesOfLaterWeights = nullptr;
  bool endsListing = false;
  bool lacksFooter = false;  ///< It is the last of a listing that has no end.

  /// "file:line" of a place in `lines`.
  std::string locate(const char* place) const;
};

/// Finds where events begin and end, without reading what is in them.
class Splitter {
 public:
  explicit Splitter(std::span<const io::Address> files, WorkerPool* workers = nullptr);
  /// Gives the events whose E line begins in the slice. It checks the text from the first of those,
  /// or from the top for slice 0, up to the first E line beyond the slice. A later slice starts
  /// with the `weightNames` that it is given.
  Splitter(const text::Slice& slice, WorkerPool* workers,
           std::shared_ptr<const std::string> weightNames = nullptr);

  /// Passes over banners, comments and other text between events. Throws `Error`, with file and
  /// line, for a particle outside an event, and for a file that is not HepMC.
  Next next(EventText& event);
  /// Of the file that the last event came from.
  std::size_t fileIndex() const { return fileIndex_; }
  /// As `EventText::weightNames`, for the event that comes next.
  const std::shared_ptr<const std::string>& weightNames() const { return weightNames_; }
  std::optional<double> progress() const {
    return chunk_ != nullptr ? chunk_->progress : std::nullopt;
  }

 private:
  Next readChunk();
  /// The part of `rest_` above the next line that starts an event or is a header or footer.
  std::string_view linesBeforeBoundary() const;
  void seekFirstEvent();
  bool atEvent() const;
  void readLineBetweenEvents();
  void noteStrayText(const char* place, std::string_view line);
  /// Takes all of the chunk that belongs to the open event.
  void extendEvent();
  void endEvent();
  void endFile();

  text::TextReader reader_;
  std::shared_ptr<const text::Chunk> chunk_;
  std::string_view rest_;  ///< Of the chunk.
  bool seeking_ = false;   ///< The text so far belongs to an earlier slice.
  bool pastSlice_ = false;
  bool fileOpen_ = false;
  bool sawListing_ = false;
  bool inListing_ = false;  ///< Here any line that starts like an event is taken for one.
  std::size_t fileIndex_ = 0;
  int strayLines_ = 0;        ///< Since the last event.
  std::string strayMessage_;  ///< What to say of the first of those, if no event follows.
  std::shared_ptr<const std::string> weightNames_;
  EventText event_;
  std::size_t eventBytes_ = 0;
};

/// About how many events the file has, going by its first. Not set if those cannot be read.
std::optional<std::int64_t> estimateEvents(const text::PlainFile& file);

}  // namespace convoy::hepmc
