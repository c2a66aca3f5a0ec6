#include <boost/histogram/axis/variable.hpp>
#include <boost/histogram/make_histogram.hpp>
#include <fmt/format.h>

#include <convoy/producer.hpp>

#include "histogram/plot.hpp"
#include "text/text_writer.hpp"

namespace convoy::histogram {

namespace bh = boost::histogram;

/// Boost's weighted sum, with a count of the entries.
struct Sums {
  double sum = 0, variance = 0;
  std::int64_t entries = 0;

  Sums& operator++() { return *this += bh::weight(1.0); }
  Sums& operator+=(const bh::weight_type<double>& weight) {
    sum += weight.value;
    variance += weight.value * weight.value;
    ++entries;
    return *this;
  }
};

namespace {

/// Worked out from the limits as they were typed, so that 0.1 to 0.9 in 8 bins has an edge at 0.3
/// and not just above it.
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
  return edges;
}

void writeFile(const std::string& path, const std::string& contents) {
  text::TextWriter writer(path);
  writer.write(contents);
  writer.close();
}

}  // namespace

class Histogram : public Sink {
 public:
  void configure() override {
    try {
      column_ = table_.schema().column(*columnName_);
    } catch (const Error& error) {
      columnName_.reject(error.what());
    }
    edges_ = equalEdges(*min_, *max_, *bins_);
    if (std::ranges::adjacent_find(edges_, std::greater_equal()) != edges_.end()) {
      max_.reject(
          fmt::format("must be above min, which is {}, by enough for {} bins", *min_, *bins_));
    }
    if (*plot_ && !(*plot_)->name.ends_with(".svg") &&
        (*plot_)->name.find('.', (*plot_)->name.rfind('/') + 1) != std::string::npos) {
      plot_.reject("is drawn as SVG, so its name must end in .svg");
    }
  }

  void beginJob() override { histogram_ = Filled(std::tuple(Axis(edges_))); }

  void write(const Event& event) {
    const AnyTable::ConstView table = event.read(table_);
    const bh::weight_type<double> weight{event.weight()};
    table.visit(column_, [&](const auto* values) {
      for (int row = 0; row < table.size(); ++row) {
        const auto value = static_cast<double>(values[row]);
        notNumbers_ += std::isnan(value) ? 1 : 0;
        histogram_(value, weight);
      }
    });
  }

  void endJob() override {
    if (notNumbers_ > 0)
      warn(fmt::format("{} values were NaN, and are counted in the overflow", notNumbers_));
    Bins bins;
    for (int index = -1; index <= *bins_; ++index) {
      const Sums& sums = histogram_.at(index);
      bins.push_back({histogram_.axis().value(index), histogram_.axis().value(index + 1), sums.sum,
                      sums.variance, sums.entries});
    }
    writeFile(file_->path, toCsv(bins));
    if (!*plot_) return;
    const Column& column = table_.schema().columns()[column_];
    const std::string& unit = column.notes.unit;
    const std::string x = (column.notes.title.empty() ? column.name : column.notes.title) +
                          (unit.empty() ? "" : " [" + unit + "]");
    const std::string y = fmt::format("{} / {:.4g}{}", table_.schema().name(),
                                      (*max_ - *min_) / *bins_, unit.empty() ? "" : " " + unit);
    writeFile((*plot_)->path, toSvg({asSvgText(*title_), asSvgText(xLabel_->value_or(x)),
                                     asSvgText(yLabel_->value_or(y)), *logY_, bins}));
  }

  static bool wrote(const std::string& path) {
    return text::fileBeginsWith(path, csvHeader) || text::fileBeginsWith(path, svgHeader);
  }

  static void merge(const std::vector<std::string>& inputs, const std::string& output) {
    const bool svg = text::fileBeginsWith(inputs[0], svgHeader);
    std::optional<Plot> total;
    for (const std::string& input : inputs) {
      try {
        std::ifstream file(input);
        const Plot plot = svg ? fromSvg(file) : Plot{"", "", "", false, fromCsv(file)};
        if (total) {
          if (plot.xLabel != total->xLabel)
            throw Error("its axis has another label than the first");
          add(total->bins, plot.bins);
        } else {
          total = plot;
        }
      } catch (const Error& error) {
        throw Error(fmt::format("cannot add the histogram {}: {}", input, error.what()));
      }
    }
    writeFile(output, svg ? toSvg(*total) : toCsv(total->bins));
  }

 private:
  /// Boost's regular axis rounds, and can put a value that lies on an edge into the bin below.
  using Axis = bh::axis::variable<double, bh::axis::null_type>;
  using Filled = bh::histogram<std::tuple<Axis>, bh::dense_storage<Sums>>;

  Input<AnyTable> table_{this, "table",
                         "The table whose rows are counted, each with its event's weight"};
  Parameter<std::string> columnName_{this, "column", required, "The column to bin"};
  Parameter<int> bins_{this, "bins", 50, "The number of equal bins", {.atLeast = 1, .atMost = 1e6}};
  Parameter<double> min_{
      this, "min", required, "The lower edge of the first bin", {.atLeast = -largestEdge}};
  Parameter<double> max_{
      this, "max", required, "The upper edge of the last bin", {.atMost = largestEdge}};
  Parameter<OutputFile> file_{this, "file", required, "The CSV file of the bins"};
  Parameter<std::optional<OutputFile>> plot_{this, "plot", std::nullopt,
                                             "The SVG file of the plot"};
  Parameter<std::string> title_{
      this, "title", "", "Above the plot; in all labels, _{...} is lowered and ^{...} raised"};
  Parameter<std::optional<std::string>> xLabel_{this, "x_label", std::nullopt,
                                                "The column's title and unit if not set"};
  Parameter<std::optional<std::string>> yLabel_{this, "y_label", std::nullopt,
                                                "The table's type and the bins' width if not set"};
  Parameter<bool> logY_{this, "log_y", false, "Whether the vertical axis is logarithmic"};

  int column_ = 0;
  std::vector<double> edges_;
  Filled histogram_;
  std::int64_t notNumbers_ = 0;
};
CONVOY_MODULE(Histogram, "Bins a column of any table, and writes the bins and a plot");

}  // namespace convoy::histogram
