#include "histogram/files.hpp"

#include <fmt/format.h>
#include <optional>

#include <convoy/error.hpp>

#include "text/text_writer.hpp"

namespace convoy::histogram {

std::string defaultXLabel(const Column& column) {
  const ColumnNotes& notes = column.notes;
  return (notes.title.empty() ? column.name : notes.title) +
         (notes.unit.empty() ? "" : " [" + notes.unit + "]");
}

std::string defaultYLabel(const Schema& table, const Column& column, double binWidth) {
  const std::string& unit = column.notes.unit;
  return fmt::format("{} / {:.4g}{}", table.name(), binWidth, unit.empty() ? "" : " " + unit);
}

void writeFile(const std::string& path, const std::string& contents) {
  text::TextWriter writer(path);
  writer.write(contents);
  writer.close();
}

bool isHistogramFile(const std::string& path) {
  return text::fileBeginsWith(path, csvHeader) || text::fileBeginsWith(path, svgHeader);
}

bool isRootFile(const std::string& path) { return text::fileBeginsWith(path, "root"); }

void mergeFiles(const std::vector<std::string>& inputs, const std::string& output) {
  const bool svg = text::fileBeginsWith(inputs[0], svgHeader);
  std::optional<Plot> total;
  for (const std::string& input : inputs) {
    try {
      std::ifstream file(input);
      Plot plot = svg ? fromSvg(file) : Plot{"", "", "", false, fromCsv(file)};
      if (total) {
        if (plot.xLabel != total->xLabel) throw Error("its axis has another label than the first");
        add(total->bins, plot.bins);
      } else {
        total = std::move(plot);
      }
    } catch (const Error& error) {
      throw Error(fmt::format("cannot add the histogram {}: {}", input, error.what()));
    }
  }
  writeFile(output, svg ? toSvg(*total) : toCsv(total->bins));
}

}  // namespace convoy::histogram
