#include "hepmc/decoder.hpp"

#include <algorithm>

#include "hepmc/fields.hpp"

namespace convoy::hepmc {

namespace {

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
bool isVersion3(std::string_view eventLine) {
  constexpr int numbers3 = 3;
  Fields fields(eventLine.substr(0, eventLine.find_first_of("@#\n")));
  for (int words = 0; words < numbers3 && !fields.empty(); ++words) fields.word("");
  return fields.empty();
}

class Decoder {
 public:
  Decoder(const EventText& text, bool withRecord)
      : text_(text), version3_(isVersion3(text.lines[0].text)) {
    if (version3_ && text.weightNames != nullptr) event_.weightNames = *text.weightNames;
    if (withRecord) record_.emplace();
  }

  void readLine(std::string_view line) {
    if (continuesNames(line) || line.empty() || line[0] == '#') return;
    if (line.size() > 1 && line[1] != ' ' && line[1] != '\t') refuseLine(line);
    Fields fields(line);
    switch (line[0]) {
      case 'E': readEvent(fields); break;
      case 'P': readParticle(line); break;
      case 'V':
        if (!version3_) readVertex(fields);
        if (version3_ && record_) record_->readVertex3(line);
        break;
      case 'U': readUnits(fields); break;
      case 'W':
        if (line.data() != text_.namesOfLaterWeights) event_.weights = fields.rest();
        break;
      case 'N':
        event_.weightNames = line;
        inQuotes_ = hasOpenQuote(line);
        break;
      case 'C': event_.crossSection = fields.rest(); break;
      case 'A':
        if (constexpr std::string_view lead = "A 0 GenCrossSection "; line.starts_with(lead))
          event_.crossSection = Fields(line.substr(lead.size() - 1)).rest();
        break;
      default:
        if (std::string_view("TFH").find(line[0]) == std::string_view::npos) refuseLine(line);
    }
  }

  DecodedEvent finish() {
    // Some generators count too few vertices, and the library reads them all the same.
    if (particlesLeft_ != 0 || verticesLeft_ > 0) {
      const bool vertices = verticesLeft_ > 0;
      const std::int64_t left = vertices ? verticesLeft_ : particlesLeft_;
      throw Error(fmt::format(
          "event {} has {} {} {} than it declares; the file is cut short or damaged", event_.number,
          std::abs(left), left > 0 ? "fewer" : "more", vertices ? "vertices" : "particles"));
    }
    if (record_) event_.record = record_->finish();
    if (inMeV_) {
      convertToGeV(event_.particles);
      convertToGeV(event_.record);
    }
    return std::move(event_);
  }

 private:
  static void convertToGeV(auto& particles) {
    for (auto& particle : particles) {
      for (double* value : {&particle.px, &particle.py, &particle.pz, &particle.energy})
        *value /= 1000;
    }
  }

  static void refuseLine(std::string_view line) {
    if (!text::trimmed(line).empty())
      throw Error(fmt::format("{} is not a line of a HepMC event", text::quoted(line)));
  }

  static bool hasOpenQuote(std::string_view line) { return std::ranges::count(line, '"') % 2 != 0; }

  /// A name that has come from a Les Houches file may have line breaks inside its quotes.
  bool continuesNames(std::string_view line) {
    if (!inQuotes_) return false;
    inQuotes_ = !line.starts_with("U ") && !isNumberedLine(line, "VP");
    if (!inQuotes_) return false;
    (event_.weightNames += ' ') += line;
    inQuotes_ = !hasOpenQuote(line);
    return true;
  }

  void readEvent(Fields& fields) {
    if (std::exchange(begun_, true)) throw Error("an E line must have a space after its E");
    event_.number = fields.number<std::int64_t>("the event number");
    if (version3_) {
      fields.count("the number of vertices");  // Most are implied by their particles.
      particlesLeft_ = fields.count("the number of particles");
      return;
    }
    fields.skip(6, "the number of vertices");
    verticesLeft_ = fields.count("the number of vertices");
    fields.skip(2, "the beam particles");
    fields.skip(fields.count("the number of random states"), "its last random state");
    const std::int64_t weights = fields.count("the number of weights");
    for (std::int64_t i = 0; i < weights && (i == 0 || !fields.empty()); ++i)
      event_.weights.push_back(fields.word("the weight"));
  }

  void readVertex(Fields& fields) {
    if (record_) record_->beginVertex2(Fields(fields).number<std::int64_t>("the vertex's number"));
    const std::string_view barcode = fields.word("the vertex's number");
    if (--verticesLeft_ < 0 && barcode == firstVertex_)
      throw Error(fmt::format("event {} has vertex {} twice; an E line is missing above it",
                              event_.number, barcode));
    if (firstVertex_.empty()) firstVertex_ = barcode;
    fields.skip(5, "the vertex's number of particles");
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

  bool mayBeFinal(std::string_view line) const {
    std::string_view status = line.substr(line.rfind(' ') + 1);
    if (!version3_) {
      Fields fields(line);
      fields.skip(7, "the status");
      status = fields.word("the status");
    }
    return numberIn<int>(status).value_or(1) == 1;
  }

  bool looksWhole(std::string_view line) const {
    constexpr int words3 = 9, leastWords2 = 12;
    const int words = countNumericWords(line);
    return version3_ ? words == words3 : words >= leastWords2;
  }

  void readParticle(std::string_view line) {
    --particlesLeft_;
    line = text::trimmed(line);
    const bool used = record_ || mayBeFinal(line);
    if (!used && looksWhole(line)) return;
    Fields fields(line);
    const auto number = fields.number<std::int64_t>("the particle's number");
    const auto origin = version3_ ? fields.number<std::int64_t>("the particle's parent") : 0;
    const auto code = fields.number<std::int32_t>("the PDG code");
    const Particles::Row particle{
        fields.number<double>("px", used), fields.number<double>("py", used),
        fields.number<double>("pz", used), fields.number<double>("the energy", used), code};
    fields.number<double>("the mass", false);
    const auto status = fields.number<std::int32_t>("the status");
    const Record::Row whole{particle.px, particle.py, particle.pz, particle.energy,
                            code,        status,      -1};
    if (version3_ && record_) record_->addParticle(number, whole, origin);
    if (!version3_) {
      for (const char* what : {"theta", "phi"}) fields.number<double>(what, false);
      const auto endVertex = fields.number<std::int64_t>("the end vertex");
      if (record_) record_->addParticle2(number, whole, endVertex);
      fields.skip(2 * fields.count("the number of flows"), "its last flow");
    }
    if (!fields.empty())
      throw Error(fmt::format("{} follows the end of the particle", text::quoted(fields.word(""))));
    if (status == 1) event_.particles.push_back(particle);
    if (used && ++particlesKept_ > limits::eventRows)
      throw Error(fmt::format("more than {} particles, which is the limit", limits::eventRows));
  }

  const EventText& text_;
  bool version3_;
  bool begun_ = false;
  bool inMeV_ = false;
  bool inQuotes_ = false;
  std::string_view firstVertex_;
  std::int64_t particlesLeft_ = 0, verticesLeft_ = 0, particlesKept_ = 0;
  std::optional<RecordBuilder> record_;
  DecodedEvent event_;
};

}  // namespace

std::optional<std::int64_t> numberOf(const EventText& text) {
  const std::string_view line = text.lines[0].text;
  Fields fields(line.substr(0, line.find('\n')));
  return fields.empty() ? std::nullopt : numberIn<std::int64_t>(fields.word(""));
}

DecodedEvent decode(const EventText& text, bool withRecord) {
  Decoder decoder(text, withRecord);
  const char* place = text.lines[0].text.data();
  try {
    for (const EventText::Lines& lines : text.lines) {
      for (std::string_view rest = lines.text; !rest.empty();) {
        place = rest.data();
        decoder.readLine(text::takeLine(rest));
      }
    }
    return decoder.finish();
  } catch (const Error& error) {
    throw Error(text.locate(place) + ": " + error.what());
  }
}

}  // namespace convoy::hepmc
