#include <cfloat>

#include <convoy/batch.hpp>

#include "endings.hpp"
#include "histogram/counter_events.hpp"
#include "histogram/files.hpp"
#include "histogram/root_histograms.hpp"
#include "histogram/totals.hpp"

namespace convoy::histogram {

class Histogram : public Reducer {
 public:
  struct Partial {
    BatchCounts counts;
    CounterEventFinder counterEvents;
  };

  void configure() override {
    if (const auto doubt = misleadingEnding(*file_, isRoot() ? "ROOT" : "CSV")) warn(*doubt);
    try {
      if (isRoot()) RootHistograms::load();
    } catch (const Error& error) {
      file_.reject(error.what());
    }
    try {
      table_.select({*columnName_});
    } catch (const Error& error) {
      columnName_.reject(error.what());
    }
    try {
      edges_ = equalEdges(*min_, *max_, *bins_);
    } catch (const Error& error) {
      max_.reject(error.what());
    }
    // The float that a user writes as 0.7 is below the double of that name, and is on the edge all
    // the same.
    thresholds_ = edges_;
    for (double& edge : thresholds_) {
      if (column().type == ColumnType::Float && std::abs(edge) <= FLT_MAX)
        edge = static_cast<float>(edge);
    }
    if (std::ranges::adjacent_find(thresholds_) != thresholds_.end()) thresholds_ = edges_;
    if (*plot_ && !(*plot_)->name.ends_with(".svg") &&
        (*plot_)->name.find('.', (*plot_)->name.rfind('/') + 1) != std::string::npos) {
      plot_.reject("is drawn as SVG, so its name must end in .svg");
    }
  }

  void beginJob() override { totals_.emplace(edges_, thresholds_); }

  void reduce(const EventBatch& batch, Partial& partial) const {
    partial.counts.count(batch, batch.read(table_), thresholds_);
    partial.counterEvents = CounterEventFinder(batch);
  }
  void reduce(const EventBatch& batch, BatchContext& gpu, Partial& partial) const {
    partial.counts.count(batch, gpu.read(table_), thresholds_, gpu);
    partial.counterEvents = CounterEventFinder(batch);
  }
  void add(const Partial& partial) {
    totals_->add(partial.counts, column().type);
    counterEvents_.add(partial.counterEvents);
  }

  void endJob() override {
    if (totals_->notNumbers() > 0)
      warn(std::to_string(totals_->notNumbers()) +
           " values were NaN, and are counted in the overflow");
    if (counterEvents_.found())
      warn(
          "neighbouring events have the same number and different weights, as the counter-events "
          "of "
          "an NLO sample do; the sums are right, but the errors take the events as independent");
    Bins bins = totals_->bins();
    const std::string x = xLabel_->value_or(defaultXLabel(column()));
    const std::string y =
        yLabel_->value_or(defaultYLabel(table_.schema(), column(), (*max_ - *min_) / *bins_));
    if (isRoot()) {
      RootHistograms::load().write(file_->path, configLabel(), {*title_, x, y, *logY_, bins});
    } else {
      writeFile(file_->path, toCsv(bins));
    }
    if (!*plot_) return;
    writeFile((*plot_)->path,
              toSvg({asSvgText(*title_), asSvgText(x), asSvgText(y), *logY_, std::move(bins)}));
  }

  static bool wrote(const std::string& path) {
    return isRootFile(path) ? RootHistograms::load().holdsOnlyHistograms(path)
                            : isHistogramFile(path);
  }
  static void merge(const MergeRequest& request) {
    isRootFile(request.inputs[0]) ? RootHistograms::load().merge(request)
                                  : mergeFiles(request.inputs, request.output);
  }
  static constexpr const char* convoySharedEnding = ".root";

 private:
  bool isRoot() const { return file_->name.ends_with(convoySharedEnding); }
  const Column& column() const { return table_.schema().columns()[0]; }

  Input<AnyTable> table_{this, "table",
                         "The table whose rows are counted, each with its event's weight"};
  Parameter<std::string> columnName_{this, "column", required, "The column to bin"};
  Parameter<int> bins_{this, "bins", 50, "The number of equal bins", {.atLeast = 1, .atMost = 1e6}};
  Parameter<double> min_{
      this, "min", required, "The lower edge of the first bin", {.atLeast = -largestEdge}};
  Parameter<double> max_{
      this, "max", required, "The upper edge of the last bin", {.atMost = largestEdge}};
  Parameter<OutputFile> file_{this, "file", required,
                              "The file of the bins: CSV, or ROOT if it ends in .root"};
  Parameter<std::optional<OutputFile>> plot_{this, "plot", std::nullopt,
                                             "The SVG file of the plot"};
  Parameter<std::string> title_{
      this, "title", "", "Above the plot; in all labels, _{...} is lowered and ^{...} raised"};
  Parameter<std::optional<std::string>> xLabel_{this, "x_label", std::nullopt,
                                                "The column's title and unit if not set"};
  Parameter<std::optional<std::string>> yLabel_{this, "y_label", std::nullopt,
                                                "The table's type and the bins' width if not set"};
  Parameter<bool> logY_{this, "log_y", false, "Whether the vertical axis is logarithmic"};

  std::vector<double> edges_, thresholds_;
  std::optional<Totals> totals_;
  CounterEventFinder counterEvents_;
};
CONVOY_MODULE(Histogram, "Bins a column of any table, and writes the bins and a plot");

}  // namespace convoy::histogram
