#include "hepmc/splitter.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

#include "limits.hpp"

namespace convoy::hepmc {

namespace {

constexpr std::string_view eventStart = "E ";
constexpr std::string_view marker = "HepMC::";

/// The offsets of lines in a chunk, in rising order.
using LineOffsets = std::vector<std::size_t>;

/// Looks for the first letter, which is much rarer than the ends of lines.
LineOffsets findLines(std::string_view text, std::string_view start) {
  LineOffsets found;
  for (std::size_t at = 0; (at = text.find(start[0], at)) != std::string_view::npos; ++at) {
    if ((at == 0 || text[at - 1] == '\n') && text.substr(at).starts_with(start))
      found.push_back(at);
  }
  return found;
}

/// Notes the lines at which an event ends, so that the splitter need not search the text.
void findBoundaries(text::Chunk& chunk) {
  LineOffsets boundaries;
  std::ranges::merge(findLines(chunk.text, eventStart), findLines(chunk.text, marker),
                     std::back_inserter(boundaries));
  chunk.prepared = std::move(boundaries);
}

bool isFooter(std::string_view text) {
  return text.starts_with("HepMC::Asciiv3-END_EVENT_LISTING") ||
         text.starts_with("HepMC::IO_GenEvent-END_EVENT_LISTING");
}

}  // namespace

Splitter::Splitter(std::span<const InputFile> files, WorkerPool* workers)
    : reader_(files, workers, findBoundaries) {}

Splitter::Splitter(const text::Slice& slice, WorkerPool* workers)
    : reader_(slice, workers, findBoundaries),
      seeking_(slice.index > 0),
      sawListing_(seeking_),
      format_(seeking_ ? Format::Either : Format::None) {}

Next Splitter::next(EventText& event) {
  for (;;) {
    const bool inEvent = !event_.lines.empty();
    if (inEvent && !rest_.empty()) extendEvent();
    const bool atEnd = rest_.empty() && fileOpen_ && chunk_->endsFile;
    if (inEvent && (atEnd || !rest_.empty())) {
      event_.format = format_;
      event_.lacksFooter = !rest_.starts_with(eventStart) && !isFooter(rest_);
      std::swap(event, event_);
      event_.lines.clear();
      eventBytes_ = 0;
      return Next::Event;
    }
    if (atEnd) {
      endFile();
    } else if (rest_.empty()) {
      if (const Next found = readChunk(); found != Next::Event) return found;
    } else if (format_ != Format::None && rest_.starts_with(eventStart)) {
      if (pastSlice_) return Next::End;
      const std::string_view line = text::takeLine(rest_);
      event_.lines.push_back({chunk_, {line.data(), line.size() + 1}});
    } else {
      readHeaderLine();
    }
  }
}

Next Splitter::readChunk() {
  pastSlice_ |= chunk_ != nullptr && chunk_->endsSlice;
  if (seeking_ && pastSlice_) return Next::End;
  if (const Next found = reader_.next(chunk_); found != Next::Event) return found;
  rest_ = chunk_->text;
  fileOpen_ = true;
  if (seeking_) seekFirstEvent();
  return Next::Event;
}

std::string_view Splitter::linesBeforeBoundary() const {
  const auto& boundaries = std::any_cast<const LineOffsets&>(chunk_->prepared);
  const std::size_t offset = chunk_->text.size() - rest_.size();
  const auto next = std::ranges::lower_bound(boundaries, offset);
  return next == boundaries.end() ? rest_ : rest_.substr(0, *next - offset);
}

void Splitter::seekFirstEvent() {
  for (;; text::takeLine(rest_)) {
    rest_.remove_prefix(linesBeforeBoundary().size());
    if (rest_.empty() || rest_.starts_with(eventStart)) break;
  }
  seeking_ = rest_.empty();
}

void Splitter::extendEvent() {
  const std::string_view lines = linesBeforeBoundary();
  event_.lines.push_back({chunk_, lines});
  rest_.remove_prefix(lines.size());
  eventBytes_ += lines.size();
  if (eventBytes_ > limits::eventTextBytes) {
    const EventText::Lines& first = event_.lines[0];
    throw Error(fmt::format("{}: the event is larger than {} MiB, which is the limit",
                            first.chunk->locate(first.text.begin()), limits::eventTextBytes >> 20));
  }
}

void Splitter::readHeaderLine() {
  const char* place = rest_.data();
  const std::string_view line = text::trimmed(text::withoutByteOrderMark(text::takeLine(rest_)));
  const auto refuse = [&](const std::string& cause) {
    throw Error(chunk_->locate(place) + ": " + cause);
  };
  if (line.empty() || line[0] == '#' || line.starts_with("HepMC::Version")) return;
  if (isFooter(line)) {
    format_ = Format::None;
  } else if (line == "HepMC::Asciiv3-START_EVENT_LISTING" ||
             line == "HepMC::IO_GenEvent-START_EVENT_LISTING") {
    format_ = line.starts_with("HepMC::Asciiv3") ? Format::HepMC3 : Format::HepMC2;
    sawListing_ = true;
  } else if (line.starts_with("<LesHouchesEvents") ||
             (line.starts_with("<?xml") &&
              rest_.find("<LesHouchesEvents") != std::string_view::npos)) {
    refuse(
        "this is a Les Houches event file, not HepMC; shower it with a generator that writes "
        "HepMC");
  } else if (format_ == Format::None) {
    refuse(
        fmt::format("expected the header of HepMC3 or HepMC2 text, such as "
                    "HepMC::Asciiv3-START_EVENT_LISTING, not {}",
                    text::quoted(line)));
  } else if (std::string_view("WNTA").find(line[0]) ==
             std::string_view::npos) {  // These describe the run.
    refuse(fmt::format("expected the E line of an event, not {}", text::quoted(line)));
  }
}

void Splitter::endFile() {
  if (!sawListing_)
    throw Error(
        fmt::format("{}:1: the file is empty, or has no HepMC event listing", chunk_->file));
  fileOpen_ = sawListing_ = false;
  format_ = Format::None;
}

std::optional<std::int64_t> estimateEvents(const text::PlainFile& file) {
  // The sample grows if events are so large that the least one holds too few.
  constexpr std::int64_t leastBytes = 1 << 20, mostBytes = 16 << 20, leastEvents = 4;
  const auto buffer = std::make_shared<std::string>();
  std::int64_t bytes = 0, events = 0;
  while (bytes < std::min(file.size(), events < leastEvents ? mostBytes : leastBytes)) {
    const std::int64_t end = std::min(bytes + text::PlainFile::blockBytes, file.size());
    const text::Chunk block = file.load(std::exchange(bytes, end), end, buffer);
    if (block.error) return std::nullopt;
    events += std::ssize(findLines(block.text, eventStart));
  }
  if (events == 0) return std::nullopt;
  return std::llround(static_cast<double>(events) * static_cast<double>(file.size()) /
                      static_cast<double>(bytes));
}

}  // namespace convoy::hepmc
