#include "hepmc/splitter.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "hepmc/fields.hpp"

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

/// Whether the line at the start of `text` is one of HepMC's own, with that ending.
bool isMarker(std::string_view text, std::string_view ending) {
  return text.starts_with(marker) &&
         text::trimmed(text.substr(0, text.find('\n'))).ends_with(ending);
}

/// Gives the last W line below the event's particles, and leaves the rest of the event unread.
std::string_view trailingWeightLine(const EventText& event) {
  for (const EventText::Lines& lines : event.lines | std::views::reverse) {
    for (std::string_view rest = lines.text; !rest.empty();) {
      rest.remove_suffix(1);
      const std::string_view line = rest.substr(rest.rfind('\n') + 1);
      if (line.starts_with("W ")) return line;
      if (line.starts_with("P ") || line.starts_with("V ")) return {};
      rest.remove_suffix(line.size());
    }
  }
  return {};
}

/// A W line holds an event's weights, or the names of those of the next run. The name may be "0".
bool holdsNames(const EventText& event, std::string_view weightLine) {
  bool sawParticle = false;
  for (const EventText::Lines& lines : event.lines) {
    for (std::string_view rest = lines.text; !rest.empty();) {
      const std::string_view line = text::takeLine(rest);
      if (line.data() == weightLine.data()) {
        Fields fields(line);
        return sawParticle && !fields.empty() && !numberIn<double>(fields.word(""));
      }
      if (line.starts_with("W ")) return true;
      sawParticle |= line.starts_with("P ");
    }
  }
  return false;
}

}  // namespace

std::string EventText::locate(const char* place) const {
  const auto holder = std::ranges::find_if(lines, [&](const Lines& some) {
    return !std::less()(place, some.text.begin()) && std::less()(place, some.text.end());
  });
  return holder->chunk->locate(place);
}

Splitter::Splitter(std::span<const io::Address> files, WorkerPool* workers)
    : reader_(files, workers, findBoundaries) {}

Splitter::Splitter(const text::Slice& slice, WorkerPool* workers,
                   std::shared_ptr<const std::string> weightNames)
    : reader_(slice, workers, findBoundaries),
      seeking_(slice.index > 0),
      sawListing_(seeking_),
      weightNames_(seeking_ ? std::move(weightNames) : nullptr) {}

Next Splitter::next(EventText& event) {
  for (;;) {
    const bool inEvent = !event_.lines.empty();
    if (inEvent && !rest_.empty()) extendEvent();
    const bool atEnd = rest_.empty() && fileOpen_ && chunk_->endsFile;
    if (inEvent && (atEnd || !rest_.empty())) {
      endEvent();
      std::swap(event, event_);
      event_.lines.clear();
      return Next::Event;
    }
    if (atEnd) {
      endFile();
    } else if (rest_.empty()) {
      if (const Next found = readChunk(); found != Next::Event) return found;
    } else if (atEvent()) {
      // The next slice cannot tell a damaged E line from a banner, and so leaves it to this one.
      if (pastSlice_ && isNumberedLine(rest_, "E")) return Next::End;
      const std::string_view line = text::takeLine(rest_);
      event_.lines.push_back({chunk_, {line.data(), line.size() + 1}});
    } else {
      readLineBetweenEvents();
    }
  }
}

bool Splitter::atEvent() const {
  return inListing_ ? rest_.starts_with(eventStart) : isNumberedLine(rest_, "E");
}

Next Splitter::readChunk() {
  pastSlice_ |= chunk_ != nullptr && chunk_->endsSlice;
  if (seeking_ && pastSlice_) return Next::End;
  if (const Next found = reader_.next(chunk_); found != Next::Event) return found;
  rest_ = chunk_->text;
  fileOpen_ = true;
  if (chunk_->beginsFile && !seeking_) weightNames_ = nullptr;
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
    if (rest_.empty() || atEvent()) break;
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

void Splitter::endEvent() {
  event_.endsListing = !rest_.starts_with(eventStart) && !isMarker(rest_, "-COMMENT");
  event_.lacksFooter = event_.endsListing && !isMarker(rest_, "-END_EVENT_LISTING");
  event_.weightNames = weightNames_;
  event_.namesOfLaterWeights = nullptr;
  if (const std::string_view line = trailingWeightLine(event_);
      !line.empty() && holdsNames(event_, line)) {
    event_.namesOfLaterWeights = line.data();
    weightNames_ = std::make_shared<const std::string>(line);
  }
  sawListing_ = inListing_ = true;
  strayLines_ = 0;
  eventBytes_ = 0;
}

void Splitter::readLineBetweenEvents() {
  const char* place = rest_.data();
  const std::string_view line = text::trimmed(text::withoutByteOrderMark(text::takeLine(rest_)));
  const auto refuse = [&](const std::string& cause) {
    throw Error(chunk_->locate(place) + ": " + cause);
  };
  if (line.empty() || line[0] == '#' || line.starts_with("HepMC::Version")) return;
  if (line.starts_with("HepMC::IO_Ascii-START")) {
    refuse("this is the format of HepMC 1, IO_Ascii; write it anew with HepMC 2 or 3");
  } else if (isMarker(line, "-START_EVENT_LISTING")) {
    sawListing_ = inListing_ = true;
    weightNames_ = nullptr;
  } else if (line.starts_with(marker)) {
    inListing_ = false;
  } else if (line.starts_with("<LesHouchesEvents") && !sawListing_) {
    refuse(
        "this is a Les Houches event file, not HepMC; shower it with a generator that writes "
        "HepMC");
  } else if (sawListing_ && line.find('\0') != std::string_view::npos) {
    refuse("this is not text; the file is damaged, or a compressed file was joined to a plain one");
  } else if (isNumberedLine(line, "EVP")) {
    refuse(fmt::format("expected the E line of an event, not {}", text::quoted(line)));
  } else if (line.starts_with("W ") && inListing_) {
    weightNames_ = std::make_shared<const std::string>(line);
  } else if (!inListing_ || std::string_view("NTA").find(line[0]) == std::string_view::npos) {
    noteStrayText(place, line);
  }
}

void Splitter::noteStrayText(const char* place, std::string_view line) {
  // A slice would have to count all the lines above it to say where this is.
  if (strayLines_++ == 0 && !sawListing_) {
    strayMessage_ = fmt::format(
        "{}: expected the header of HepMC3 or HepMC2 text, such as "
        "HepMC::Asciiv3-START_EVENT_LISTING, not {}",
        chunk_->locate(place), text::quoted(line));
  }
  if (strayLines_ <= limits::linesBetweenEvents) return;
  if (!sawListing_) throw Error(strayMessage_);
  throw Error(fmt::format("{}: more than {} lines belong to no event, which is the limit",
                          chunk_->locate(place), limits::linesBetweenEvents));
}

void Splitter::endFile() {
  if (!sawListing_ && strayLines_ > 0) throw Error(strayMessage_);
  if (!sawListing_)
    throw Error(
        fmt::format("{}:1: the file is empty, or has no HepMC event listing", chunk_->file));
  fileOpen_ = sawListing_ = inListing_ = false;
  strayLines_ = 0;
  ++fileIndex_;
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
