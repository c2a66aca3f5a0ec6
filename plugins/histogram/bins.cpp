#include "histogram/bins.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

#include <convoy/error.hpp>

namespace convoy::histogram {

/// Years of filling, and no overflow when two are added.
constexpr std::int64_t mostEntries = INT64_MAX / 2;

std::vector<double> equalEdges(double min, double max, int bins) {
  const auto asTyped = [](double value) {
    return std::strtold(fmt::format("{}", value).c_str(), nullptr);
  };
  const long double low = asTyped(min), high = asTyped(max);
  std::vector edges{min};
  for (int index = 1; index < bins; ++index) {
    const auto edge = static_cast<double>((low * (bins - index) + high * index) / bins);
    edges.push_back(std::abs(edge) < 1e-17 * (max - min) ? 0 : edge);
  }
  edges.push_back(max);
  if (std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end())
    throw Error(fmt::format("must be above min, which is {}, by enough for {} bins", min, bins));
  return edges;
}

std::string toCsv(const Bins& bins) {
  std::string text = std::string(csvHeader) + "\n";
  for (const Bin& bin : bins)
    text += fmt::format("{},{},{},{},{},{}\n", bin.low, bin.high, bin.sum, bin.error(),
                        bin.variance, bin.entries);
  return text;
}

Bins fromCsv(std::istream& text) {
  std::string line;
  if (!std::getline(text, line) || line != csvHeader)
    throw Error("it does not begin with a histogram's header");
  Bins bins;
  while (std::getline(text, line) && !line.empty()) {
    line += ',';
    const char* at = line.data();
    const auto read = [&](auto& value) {
      const auto [stop, error] = std::from_chars(at, line.data() + line.size(), value);
      if (error != std::errc() || *stop != ',')
        throw Error(fmt::format("bin {} is damaged", bins.size()));
      at = stop + 1;
    };
    Bin bin;
    double error = 0;
    for (double* value : {&bin.low, &bin.high, &bin.sum, &error, &bin.variance}) read(*value);
    read(bin.entries);
    const bool follows = bins.empty()
                             ? bin.low == -HUGE_VAL
                             : bin.low == bins.back().high && std::abs(bin.low) <= largestEdge;
    if (!follows || !std::isless(bin.low, bin.high) || bin.entries < 0 || bin.entries > mostEntries)
      throw Error(fmt::format("bin {} is damaged", bins.size()));
    bins.push_back(bin);
  }
  if (bins.size() < 3 || !std::isinf(bins.back().high))
    throw Error("it ends before the overflow bin");
  return bins;
}

void add(Bins& total, const Bins& more) {
  if (!std::ranges::equal(total, more, {}, &Bin::low, &Bin::low))
    throw Error("its bins are not those of the first histogram");
  for (std::size_t i = 0; i < total.size(); ++i) {
    total[i].sum += more[i].sum;
    total[i].variance += more[i].variance;
    total[i].entries = std::min(total[i].entries + more[i].entries, mostEntries);
  }
}

}  // namespace convoy::histogram
