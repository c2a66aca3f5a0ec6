#include "hepmc/decoder.hpp"

#include <charconv>
#include <cmath>
#include <fmt/format.h>

#include "limits.hpp"

namespace convoy::hepmc {

namespace {

/// The words of a line after its letter.
class Fields {
 public:
  explicit Fields(std::string_view line) : at_(line.data() + 1), end_(line.data() + line.size()) {}

  std::string_view word(const char* what) {
    const char* start = begin(what);
    while (at_ != end_ && *at_ > ' ') ++at_;
    return {start, at_};
  }

  template <class T>
  T number(const char* what) {
    const char* start = begin(what);
    T value{};
    const auto [stop, error] = std::from_chars(start + (*start == '+' ? 1 : 0), end_, value);
    if (error != std::errc() || (stop != end_ && *stop > ' ') ||
        !std::isfinite(static_cast<double>(value))) {
      throw Error(fmt::format("{} must be {}, not {}", what,
                              std::is_integral_v<T> ? "a whole number in range" : "a finite number",
                              text::quoted(word(what))));
    }
    at_ = stop;
    return value;
  }

  std::int64_t count(const char* what) {
    const auto value = number<std::int64_t>(what);
    if (value < 0 || value > limits::eventRows)
      throw Error(fmt::format("{} is {}; the limit is 0 to {}", what, value, limits::eventRows));
    return value;
  }

  void skip(std::int64_t words, const char* what) {
    while (words-- > 0) word(what);
  }

  bool empty() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t')) ++at_;
    return at_ == end_;
  }

 private:
  const char* begin(const char* what) {
    if (empty()) throw Error(fmt::format("the line ends before {}", what));
    return at_;
  }

  const char* at_;
  const char* end_;
};

/// The number of words after the letter if they are made of what numbers are made of, or else -1.
/// This is all the checking that a particle gets whose numbers are not needed.
int countNumericWords(std::string_view line) {
  if (line.size() > std::size_t{2} * UINT8_MAX) return -1;
  unsigned char words = 0, foreign = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {  // Without branches, so that it is vectorised.
    const auto letter = static_cast<unsigned char>(line[i]);
    const auto isNot = [](bool condition) -> unsigned char { return condition ? 0 : 1; };
    foreign |= isNot(static_cast<unsigned char>(letter - '0') < 10) &
               isNot(static_cast<unsigned char>(letter - '-') < 2) & isNot(letter == '+') &
               isNot(letter == 'e') & isNot(letter == ' ');
    words += isNot(letter == ' ') & isNot(line[i - 1] != ' ');
  }
  return foreign == 0 ? words : -1;
}

/// The E line of HepMC3 has three numbers and perhaps a position after an @; that of HepMC2 has
/// more.
Format formatByShape(std::string_view eventLine) {
  constexpr int numbers3 = 3;
  Fields fields(eventLine.substr(0, eventLine.find_first_of("@#\n")));
  for (int words = 0; words < numbers3 && !fields.empty(); ++words) fields.word("");
  return fields.empty() ? Format::HepMC3 : Format::HepMC2;
}

class Decoder {
 public:
  Decoder(Format format, const std::function<void(std::int64_t)>& numbered)
      : numbered_(numbered), version3_(format == Format::HepMC3) {}

  void readLine(std::string_view line) {
    if (line.empty() || line[0] == '#') return;
    if (line.size() > 1 && line[1] != ' ' && line[1] != '\t') refuseLine(line);
    Fields fields(line);
    switch (line[0]) {
      case 'E': readEvent(fields); break;
      case 'P': readParticle(line); break;
      case 'V':
        if (!version3_) readVertex(fields);
        break;
      case 'U': readUnits(fields); break;
      case 'W':
        if (!fields.empty()) event_.weight = fields.number<double>("the weight");
        break;
      default:
        if (std::string_view("ANTCFH").find(line[0]) == std::string_view::npos) refuseLine(line);
    }
  }

  DecodedEvent finish() {
    if (particlesLeft_ != 0 || verticesLeft_ != 0) {
      const bool vertices = verticesLeft_ != 0;
      const std::int64_t left = vertices ? verticesLeft_ : particlesLeft_;
      throw Error(fmt::format(
          "event {} has {} {} {} than it declares; the file is cut short or damaged", event_.number,
          std::abs(left), left > 0 ? "fewer" : "more", vertices ? "vertices" : "particles"));
    }
    if (inMeV_) {
      for (Particles::Row& particle : event_.particles) {
        for (double* value : {&particle.px, &particle.py, &particle.pz, &particle.energy})
          *value /= 1000;
      }
    }
    return std::move(event_);
  }

 private:
  static void refuseLine(std::string_view line) {
    if (!text::trimmed(line).empty())
      throw Error(fmt::format("{} is not a line of a HepMC event", text::quoted(line)));
  }

  void readEvent(Fields& fields) {
    if (std::exchange(begun_, true)) throw Error("an E line must have a space after its E");
    event_.number = fields.number<std::int64_t>("the event number");
    if (numbered_) numbered_(event_.number);
    if (version3_) {
      fields.count("the number of vertices");  // Most are implied by their particles.
      particlesLeft_ = fields.count("the number of particles");
      return;
    }
    fields.skip(6, "the number of vertices");
    verticesLeft_ = fields.count("the number of vertices");
    fields.skip(2, "the beam particles");
    fields.skip(fields.count("the number of random states"), "its last random state");
    if (fields.count("the number of weights") > 0)
      event_.weight = fields.number<double>("the weight");
  }

  void readVertex(Fields& fields) {
    --verticesLeft_;
    fields.skip(6, "the vertex's number of particles");
    particlesLeft_ += fields.count("the number of incoming particles");
    particlesLeft_ += fields.count("the number of outgoing particles");
  }

  void readUnits(Fields& fields) {
    const std::string_view unit = fields.word("the unit of momentum");
    if (unit != "GEV" && unit != "MEV")
      throw Error(
          fmt::format("the unit of momentum must be GEV or MEV, not {}", text::quoted(unit)));
    inMeV_ = unit == "MEV";
  }

  bool canSkip(std::string_view line) const {
    constexpr int words3 = 9, leastWords2 = 12;
    std::string_view status = line.substr(line.rfind(' ') + 1);
    if (!version3_) {
      Fields fields(line);
      fields.skip(7, "the status");
      status = fields.word("the status");
    }
    int value = 0;
    if (std::from_chars(status.begin(), status.end(), value).ptr != status.end() || value == 1 ||
        value == 0)
      return false;
    const int words = countNumericWords(line);
    return version3_ ? words == words3 : words >= leastWords2;
  }

  void readParticle(std::string_view line) {
    --particlesLeft_;
    if (canSkip(text::trimmed(line))) return;
    Fields fields(line);
    fields.number<std::int64_t>("the particle's number");
    if (version3_) fields.number<std::int64_t>("the particle's parent");
    const auto code = fields.number<std::int32_t>("the PDG code");
    const Particles::Row particle{fields.number<double>("px"), fields.number<double>("py"),
                                  fields.number<double>("pz"), fields.number<double>("the energy"),
                                  code};
    fields.number<double>("the mass");
    const auto status = fields.number<std::int64_t>("the status");
    if (!version3_) {
      for (const char* what : {"theta", "phi", "the end vertex"}) fields.number<double>(what);
      fields.skip(2 * fields.count("the number of flows"), "its last flow");
    }
    if (!fields.empty())
      throw Error(fmt::format("{} follows the end of the particle", text::quoted(fields.word(""))));
    if (status == 1) event_.particles.push_back(particle);
    if (std::ssize(event_.particles) > limits::eventRows)
      throw Error(fmt::format("more than {} particles, which is the limit", limits::eventRows));
  }

  const std::function<void(std::int64_t)>& numbered_;
  bool version3_;
  bool begun_ = false;
  bool inMeV_ = false;
  std::int64_t particlesLeft_ = 0, verticesLeft_ = 0;
  DecodedEvent event_;
};

}  // namespace

DecodedEvent decode(const EventText& text, const std::function<void(std::int64_t)>& numbered) {
  Decoder decoder(text.format == Format::Either ? formatByShape(text.lines[0].text) : text.format,
                  numbered);
  const text::Chunk* chunk = text.lines[0].chunk.get();
  const char* place = text.lines[0].text.data();
  try {
    for (const EventText::Lines& lines : text.lines) {
      for (std::string_view rest = lines.text; !rest.empty();) {
        chunk = lines.chunk.get();
        place = rest.data();
        decoder.readLine(text::takeLine(rest));
      }
    }
    return decoder.finish();
  } catch (const Error& error) {
    throw Error(chunk->locate(place) + ": " + error.what());
  }
}

}  // namespace convoy::hepmc
