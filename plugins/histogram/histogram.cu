#include <convoy/batch.hpp>

#include "expressions/keys.hpp"
#include "histogram/bins_csv.hpp"
#include "histogram/files.hpp"
#include "histogram/grouping.hpp"
#include "histogram/keys.hpp"
#include "histogram/labels.hpp"
#include "histogram/plot_maker.hpp"
#include "histogram/row_weights.hpp"
#include "histogram/shared_root_file.hpp"
#include "histogram/totals.hpp"
#include "io/endings.hpp"

namespace convoy::histogram {

using expressions::underKey;

class Histogram : public Reducer, public PlotMaker {
 public:
  struct Partial {
    std::vector<BatchCounts> series;
    Candidates candidates;
  };

  Histogram() { weight_.takesNumbersAsText = variations_.takesNumbersAsText = true; }

  void deliverTo(std::function<void(const Plot&)> receiver) override {
    receiver_ = std::move(receiver);
    file_.byDefault.emplace();
  }

  void configure() override {
    checkFiles();
    oneRowAnEvent_ = table_.schema().notes().oneRow;
    configureAxes();
    scaling_.configure();
    // A histogram that takes over for the next piece is connected already.
    if ((*weight_ || !variations_->empty()) && rowWeights_.size() == 0) addRowWeights();
  }

  void beginJob() override {
    using enum InputFacts::Weights;
    const InputFacts& facts = inputFactsOf(*this);
    if (scaling_.normalises() && facts.lacksTotals)
      ScalingKeys::refuseUnknownTotals(*facts.lacksTotals);
    groups_ = facts.weights != None && !facts.lacksNumber && findsCounterEvents_->value_or(true);
    keysTellFiles_ = facts.keysTellFiles;
    if (isRoot()) rootFile_ = SharedRootFile::join((*file_)->path);
    totals_.assign(1 + variations_->size(), Totals(binning().bins()));
  }

  void reduce(const EventBatch& batch, Partial& partial) const {
    const auto [rows, offsets] = batch.read(table_);
    const auto weights = rowWeights_.size() == 0 ? rows : batch.read(rowWeights_, 0).rows;
    partial.series.resize(1 + variations_->size());
    int column = 0;
    for (BatchCounts& counts : partial.series) {
      const bool isNominal = &counts == &partial.series.front();
      if (isNominal && !*weight_) {
        counts.weighByEvent(batch, offsets);
      } else {
        counts.weighByRow(batch, offsets, static_cast<const double*>(weights.data(column++)),
                          isNominal);
      }
      counts.count(rows, binning());
    }
    if (!groups_) return;
    partial.candidates.find(batch, offsets, keysTellFiles_);
    partial.candidates.locate(partial.series[0].binning);
  }
  void reduce(const EventBatch& batch, BatchContext& gpu, Partial& partial) const {
    const auto [rows, offsets] = gpu.read(table_);
    partial.series.resize(1);
    partial.series[0].weighByEvent(batch, offsets);
    partial.series[0].count(rows, binning(), gpu);
    if (!groups_) return;
    partial.candidates.find(batch, offsets, keysTellFiles_);
    partial.candidates.download(rows, binning(), gpu);
  }
  void add(const Partial& partial) {
    for (std::size_t index = 0; index < totals_.size(); ++index)
      totals_[index].add(partial.series[index]);
    grouping_.add(partial.candidates, partial.series, totals_);
  }

  void endJob() override {
    const EndGroups ends = grouping_.finish(totals_);
    Plot plot = makePlot();
    checkSums(plot.bins);
    const InputFacts& facts = inputFactsOf(*this);
    plot.bins.coverage = facts.coverage;
    plot.bins.ends = {{std::nullopt, ends}};
    // A small piece of a sound sample may have weights that cancel.
    if (!facts.inPieces) plot.bins.finishAs(facts.coverage);
    if (isRoot()) {
      rootFile_->add((*file_)->path, configLabel(), plot);
    } else if (*file_) {
      writeFile((*file_)->path, toCsv(plot.bins));
    }
    if (receiver_) receiver_(plot);
    if (*plot_) writeFile((*plot_)->path, toSvg(plot));
  }

  static bool wrote(const std::string& path) { return isHistogramFile(path); }
  static void merge(const MergeRequest& request) { mergeFiles(request); }
  static constexpr const char* convoySharedEnding = ".root";

 private:
  bool isRoot() const { return *file_ && (*file_)->name.ends_with(convoySharedEnding); }
  Binning binning() const { return {x_.binned(), y_.binned()}; }

  void checkFiles() const {
    if (*file_) {
      if (const auto warning = misleadingEnding(**file_, isRoot() ? "ROOT" : "CSV")) warn(*warning);
    }
    if (isRoot()) underKey(file_, [] { RootHistograms::load(); });
    if (*plot_ && !(*plot_)->name.ends_with(".svg") &&
        (*plot_)->name.find('.', (*plot_)->name.rfind('/') + 1) != std::string::npos) {
      plot_.reject("is drawn as SVG, so its name must end in .svg");
    }
  }

  void configureAxes() {
    const auto typeOf = [&](const auto& key, const std::string& column) {
      if (table_.schema().find(column) == nullptr &&
          column.find_first_of("()*/+") != std::string::npos)
        key.reject("names a column; a Define makes one of an expression");
      return underKey(
          key, [&] { return table_.schema().columns()[table_.schema().column(column)].type; });
    };
    x_.configure(typeOf(xColumn_, *xColumn_));
    if (*yColumn_) {
      y_.configure(typeOf(yColumn_, **yColumn_));
      if ((x_.edges().size() - 1) * (y_.edges().size() - 1) > mostBins)
        yColumn_.reject("a histogram may have " + std::to_string(mostBins) + " bins in all");
    } else if (y_.areSet()) {
      yColumn_.reject("is required where the bins in y are given");
    }
    table_.select(*yColumn_ ? std::vector{*xColumn_, **yColumn_} : std::vector{*xColumn_});
  }

  void addRowWeights() {
    constexpr std::size_t mostSums = std::size_t{20} * mostBins;
    if (variations_->size() * binning().bins() > mostSums)
      variations_.reject("may have " + std::to_string(mostSums) + " bins in all");
    RowWeights& helper = RowWeights::addFor(rowWeights_, configLabel(), table_);
    const auto addWeight = [&] {
      if (helper.addColumn(**weight_, "weight") < 1) return;
      const std::string cause =
          "a histogram applies the event's weight by itself, so its key 'weight' must give only a "
          "factor, such as a scale factor. The source's keys choose the event's weight";
      // The totals would be those of other weights.
      if (scaling_.normalises()) throw Error(cause);
      helper.refuseWeightedEvents(cause);
    };
    if (*weight_) underKey(weight_, addWeight);
    for (const auto& variation : *variations_) {
      const auto add = [&] {
        if (!isVariationName(variation.first))
          throw Error("a variation's name has only letters, digits and '_'");
        if (helper.addColumn(variation.second, "variation " + variation.first)) return;
        helper.refuseWeightedEvents(
            "variation " + variation.first +
            " has to give the whole weight, and leaves out the event's; write event.weight * (" +
            variation.second + ")");
      };
      underKey(variations_, add, variation.first);
    }
    helper.connect(rowWeights_);
  }

  Plot makePlot() const {
    Bins bins{x_.edges(),
              y_.edges(),
              totals_[0].entries(),
              {{"", totals_[0].sums()}},
              scaling_.scalingFor(sampleTotals())};
    for (const auto& [name, expression] : *variations_)
      bins.series.push_back({name, totals_[bins.series.size()].sums()});

    // A file's collections have names such as Jet, and the products of table types are in lower
    // case.
    const std::string& product = table_.productName();
    const bool isCollection = table_.moduleLabel() == "source" &&
                              std::isupper(static_cast<unsigned char>(product[0])) != 0;
    const std::vector<Column>& columns = table_.schema().columns();
    const auto labelOf = [&](const Column& column) {
      return labelOfColumn(column, isCollection ? product : "");
    };
    const std::string sums =
        labelOfSums(bins, oneRowAnEvent_, x_.isInteger(), columns[0].notes.unit);
    return {std::move(bins),
            *title_,
            xLabel_->value_or(labelOf(columns[0])),
            yLabel_->value_or(*yColumn_ ? labelOf(columns[1]) : sums),
            *yColumn_ ? sums : "",
            *logY_,
            x_.isInteger(),
            y_.isInteger()};
  }

  void checkSums(const Bins& bins) const {
    if (const std::int64_t values = totals_[0].notNumbers(); values > 0)
      warn(std::to_string(values) + " values were NaN, and are counted in the overflow");
    for (const Series& series : bins.series) {
      if (!std::ranges::all_of(series.sums, [](Sum sum) { return std::isfinite(sum.weights); }))
        throw Error("the weights are too large to be added");
    }
  }

  Input<AnyTable> table_{this, "table",
                         "The table whose rows are counted, each with its event's weight"};
  NamedTables rowWeights_{this, [this] {
                            OrderedMapping all(variations_->begin(), variations_->end());
                            all.emplace_back("", weight_->value_or(""));
                            return expressions::labelsIn("", all);
                          }};
  Parameter<std::string> xColumn_{this, "column", required, "The column to bin"};
  AxisKeys x_{this, ""};
  Parameter<std::optional<std::string>> yColumn_{this, "y_column", std::nullopt,
                                                 "The column of a second dimension"};
  AxisKeys y_{this, "y_"};
  Parameter<std::optional<std::string>> weight_{
      this, "weight", std::nullopt, "An expression by which the event's weight is multiplied"};
  Parameter<std::map<std::string, std::string>> variations_{
      this, "variations", {}, "Further sets of sums, each with an expression for its whole weight"};
  Parameter<std::optional<bool>> findsCounterEvents_{
      this, "counter_events", std::nullopt,
      "Whether neighbouring events of one number are a group, as at NLO; true if not set"};
  ScalingKeys scaling_{this};
  Parameter<std::optional<OutputFile>> file_{
      this, "file", required, "The file of the bins: CSV, or ROOT if it ends in .root"};
  Parameter<std::optional<OutputFile>> plot_{this, "plot", std::nullopt,
                                             "The SVG file of the plot"};
  Parameter<std::string> title_{
      this, "title", "", "Above the plot; in all labels, _{...} is lowered and ^{...} raised"};
  Parameter<std::optional<std::string>> xLabel_{this, "x_label", std::nullopt,
                                                "The column's title and unit if not set"};
  Parameter<std::optional<std::string>> yLabel_{this, "y_label", std::nullopt,
                                                "What is counted and the bins' width if not set"};
  Parameter<bool> logY_{this, "log_y", false, "Whether the axis of the sums is logarithmic"};

  std::function<void(const Plot&)> receiver_;
  bool oneRowAnEvent_ = false;
  std::vector<Totals> totals_;  ///< The nominal weights, and then the variations.
  bool groups_ = false, keysTellFiles_ = false;
  Grouping grouping_;
  std::shared_ptr<SharedRootFile> rootFile_;
};
CONVOY_MODULE(Histogram, "Bins one or two columns of any table, and writes the bins and a plot");

}  // namespace convoy::histogram
