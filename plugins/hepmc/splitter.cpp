#include "hepmc/splitter.hpp"

#include <fmt/format.h>

#include "limits.hpp"

namespace convoy::hepmc {

namespace {

constexpr std::string_view eventStart = "E ";
constexpr std::string_view marker = "HepMC::";

/// Looks for the first letter, which is much rarer than the ends of lines.
std::size_t findLine(std::string_view text, std::string_view start) {
  for (std::size_t at = 0; (at = text.find(start[0], at)) != std::string_view::npos; ++at) {
    if ((at == 0 || text[at - 1] == '\n') && text.substr(at).starts_with(start)) return at;
  }
  return text.size();
}

bool isFooter(std::string_view text) {
  return text.starts_with("HepMC::Asciiv3-END_EVENT_LISTING") ||
         text.starts_with("HepMC::IO_GenEvent-END_EVENT_LISTING");
}

}  // namespace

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
      if (const Next found = reader_.next(chunk_); found != Next::Event) return found;
      rest_ = chunk_->text;
      fileOpen_ = true;
    } else if (format_ != Format::None && rest_.starts_with(eventStart)) {
      const std::string_view line = text::takeLine(rest_);
      event_.lines.push_back({chunk_, {line.data(), line.size() + 1}});
    } else {
      readHeaderLine();
    }
  }
}

void Splitter::extendEvent() {
  const std::string_view lines =
      rest_.substr(0, findLine(rest_.substr(0, findLine(rest_, eventStart)), marker));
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

}  // namespace convoy::hepmc
