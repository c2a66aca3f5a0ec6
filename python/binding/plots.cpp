#include "plots.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fstream>
#include <iomanip>
#include <nanobind/stl/vector.h>
#include <sstream>

#include "histogram/bins_csv.hpp"
#include "report/json.hpp"

namespace convoy::python {

namespace {

using histogram::Plot;

/// This file of a piece has the label of each histogram, a space, and its `textOf`.
constexpr const char* nameInPiece = "histograms";

/// A line with the labels, the bins as in a CSV file, and an empty line.
std::string textOf(const Plot& plot) {
  std::ostringstream text;
  text << std::quoted(plot.title) << std::quoted(plot.xLabel) << std::quoted(plot.yLabel) << '\n'
       << histogram::toCsv(plot.bins) << '\n';
  return text.str();
}

Plot readPlot(std::istream& text) {
  Plot plot;
  text >> std::quoted(plot.title) >> std::quoted(plot.xLabel) >> std::quoted(plot.yLabel) >>
      std::ws;
  plot.bins = histogram::fromCsv(text);
  return plot;
}

nb::dict describePlot(const Plot& plot) {
  nb::dict described, series;
  for (std::size_t index = 0; index < plot.bins.series.size(); ++index) {
    std::vector<double> weights, squares;
    for (int bin = 0; bin < plot.bins.size(); ++bin) {
      const histogram::Sum sum = plot.bins.scaled(bin, index);
      weights.push_back(sum.weights);
      squares.push_back(sum.squares);
    }
    series[plot.bins.series[index].name.c_str()] = nb::make_tuple(weights, squares);
  }
  described["series"] = series;
  described["edges"] = nb::make_tuple(plot.bins.xEdges, plot.bins.yEdges);
  described["labels"] = nb::make_tuple(toBytes(plot.xLabel), toBytes(plot.yLabel));
  described["title"] = toBytes(plot.title);
  described["stored"] = toBytes(textOf(plot));
  return described;
}

}  // namespace

void storeInPiece(const Plots& plots, const std::filesystem::path& folder) {
  if (plots.empty()) return;
  std::filesystem::create_directories(folder);
  detail::appendToFile(folder / nameInPiece, [&](std::ostream& file) {
    for (const auto& [label, plot] : plots) file << label << ' ' << textOf(plot);
  });
}

Plots joinPieces(std::span<const std::filesystem::path> folders, const Coverage& whole) {
  Plots total;
  for (const std::filesystem::path& folder : folders) {
    if (!std::filesystem::exists(folder / nameInPiece)) return {};
    std::ifstream file(folder / nameInPiece);
    for (std::string label; file >> label;) {
      const Plot plot = readPlot(file);
      if (const auto [known, isNew] = total.try_emplace(label, plot); !isNew)
        known->second.bins.add(plot.bins);
    }
  }
  for (auto& [label, plot] : total) {
    try {
      plot.bins.finishAs(whole);
    } catch (const Error& error) {
      throw Error(fmt::format("cannot finish the histogram '{}': {}", label, error.what()));
    }
  }
  return total;
}

nb::dict describePlots(const Plots& plots) {
  nb::dict all;
  for (const auto& [label, plot] : plots) all[label.c_str()] = describePlot(plot);
  return all;
}

nb::dict joinPlots(const nb::list& results, bool force) {
  std::vector<Plot> plots;
  std::vector<NamedCoverage> covered;
  for (const nb::handle stored : results) {
    std::istringstream text(toText(stored));
    covered.push_back({fmt::format("result {}", covered.size()),
                       plots.emplace_back(readPlot(text)).bins.covered()});
  }
  std::ranges::stable_sort(plots, {}, [](const Plot& plot) { return plot.bins.firstShard(); });
  Plot& total = plots.at(0);
  for (const Plot& plot : std::span(plots).subspan(1)) total.bins.add(plot.bins);
  total.bins.finishAs(join(covered, force ? Joining::Forced : Joining::Results));
  return describePlot(total);
}

}  // namespace convoy::python
