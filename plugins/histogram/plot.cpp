#include "histogram/plot.hpp"

#include <fmt/format.h>

#include <convoy/error.hpp>

#include "histogram/bins_csv.hpp"
#include "histogram/drawing.hpp"
#include "histogram/svg_text.hpp"

namespace convoy::histogram {

std::string toSvg(const Plot& plot) {
  std::string metadata = fmt::format(
      "<metadata>\n{}\n{}{}{}\n", toCsv(plot.bins), plot.logarithmic ? "logarithmic" : "linear",
      plot.xIsInteger ? " integer_x" : "", plot.yIsInteger ? " integer_y" : "");
  for (const std::string& label : {plot.title, plot.xLabel, plot.yLabel, plot.zLabel})
    metadata += escaped(label) + "\n";
  return fmt::format("{}2\"{}", svgHeader, drawHistogram(plot).finish(metadata + "</metadata>"));
}

Plot fromSvg(std::istream& text) {
  const auto nextLine = [&] {
    std::string line;
    if (!std::getline(text, line)) throw Error("it is cut short");
    return line;
  };
  const std::string first = nextLine();
  if (!first.starts_with(svgHeader) || nextLine() != "<metadata>")
    throw Error("it is not a plot as Histogram wrote it");
  const std::string version = first.substr(svgHeader.size(), 2);
  if (version != "1\"" && version != "2\"")
    throw Error("it has the format version of a later Convoy");

  Plot plot{fromCsv(text)};
  const std::string options = nextLine();
  plot.logarithmic = options.starts_with("logarithmic");
  plot.xIsInteger = options.find("integer_x") != std::string::npos;
  plot.yIsInteger = options.find("integer_y") != std::string::npos;
  if (version[0] == '2') {
    for (std::string* label : {&plot.title, &plot.xLabel, &plot.yLabel, &plot.zLabel})
      *label = unescaped(nextLine());
    return plot;
  }
  // Format 1 has its labels only in the picture, where they come first.
  nextLine();
  for (std::string* label : {&plot.title, &plot.xLabel, &plot.yLabel}) {
    const std::string line = nextLine();
    if (!line.starts_with("<text ") || !line.ends_with("</text>"))
      throw Error("its labels have been edited");
    const std::size_t start = line.find('>') + 1;
    *label = unescaped(line.substr(start, line.rfind('<') - start));
  }
  return plot;
}

}  // namespace convoy::histogram
