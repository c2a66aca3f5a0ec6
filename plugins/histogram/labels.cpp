#include "histogram/labels.hpp"

#include <fmt/format.h>

namespace convoy::histogram {

namespace {

std::string symbolOf(const std::string& column) {
  static const std::map<std::string, std::string> symbols{
      {"pt", "p_{T}"}, {"px", "p_{x}"}, {"py", "p_{y}"}, {"pz", "p_{z}"},
      {"et", "E_{T}"}, {"ht", "H_{T}"}, {"mt", "m_{T}"}, {"met", "p_{T}^{miss}"},
      {"eta", "η"},    {"phi", "φ"},    {"theta", "θ"}};
  const auto found = symbols.find(column);
  return found != symbols.end() ? found->second : column;
}

/// Not set unless all bins have it, but for rounding.
std::optional<double> commonWidth(const std::vector<double>& edges) {
  const double width = (edges.back() - edges.front()) / static_cast<double>(edges.size() - 1);
  for (std::size_t bin = 1; bin < edges.size(); ++bin) {
    if (std::abs(edges[bin] - edges[bin - 1] - width) > 1e-4 * width) return std::nullopt;
  }
  return width;
}

/// Four digits, with a power of ten where C would write an "e".
std::string shortNumber(double value) {
  std::string text = fmt::format("{:.4g}", value);
  const std::size_t mark = text.find('e');
  if (mark == std::string::npos) return text;
  const int power = std::stoi(text.substr(mark + 1));
  return fmt::format("{}×10^{{{}{}}}", text.substr(0, mark), power < 0 ? "−" : "", std::abs(power));
}

}  // namespace

std::string labelOfColumn(const Column& column, const std::string& collection) {
  const ColumnNotes& notes = column.notes;
  const std::string name = (collection.empty() ? "" : collection + " ") + symbolOf(column.name);
  return (notes.title.empty() ? name : notes.title) +
         (notes.unit.empty() ? "" : " [" + notes.unit + "]");
}

std::string labelOfSums(const Bins& bins, bool oneRowAnEvent, bool integers,
                        const std::string& unit) {
  const bool inPicobarns = bins.scaling.crossSection && !bins.scaling.luminosity;
  const std::string what = inPicobarns ? "σ [pb]" : oneRowAnEvent ? "Events" : "Entries";
  if (!bins.isFlat()) return bins.scaling.perWidth ? what + " / unit area" : what;
  if (bins.scaling.perWidth) return what + " / " + (unit.empty() ? "unit" : unit);
  const std::optional<double> width = commonWidth(bins.xEdges);
  if (!width) return what + " / bin";
  if (*width == 1 || (integers && *width < 1)) return unit.empty() ? what : what + " / " + unit;
  return what + " / " + shortNumber(*width) + (unit.empty() ? "" : " " + unit);
}

bool nameSameQuantity(const std::string& label, const std::string& other) {
  const auto isSuccessor = [](const std::string& later, const std::string& earlier) {
    const std::string column = earlier.substr(0, earlier.find(' '));
    return (" " + later).ends_with(" " + symbolOf(column) + earlier.substr(column.size()));
  };
  return label == other || isSuccessor(label, other) || isSuccessor(other, label);
}

}  // namespace convoy::histogram
