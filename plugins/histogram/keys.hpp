/// The groups of a histogram's keys that are read together.
#pragma once

#include <algorithm>
#include <cfloat>
#include <charconv>

#include <convoy/module.hpp>

#include "expressions/keys.hpp"
#include "histogram/binning.hpp"
#include "histogram/bins.hpp"

namespace convoy::histogram {

/// The bins of one axis. `prefix` is empty for x.
class AxisKeys {
 public:
  AxisKeys(Module* owner, const std::string& prefix)
      : bins_(owner, prefix + "bins", prefix.empty() ? std::optional(usualBins) : std::nullopt,
              "The number of equal bins", {.atLeast = 1, .atMost = mostBins}),
        min_(owner, prefix + "min", std::nullopt, "The lower edge of the first of those",
             {.atLeast = -largestEdge}),
        max_(owner, prefix + "max", std::nullopt, "The upper edge of the last of those",
             {.atMost = largestEdge}),
        listed_(owner, prefix + "edges", {}, "The edges of all bins, in place of those three",
                {.atLeast = -largestEdge, .atMost = largestEdge}) {}

  bool areSet() const {
    return *min_ || *max_ || !listed_->empty() || bins_->value_or(usualBins) != usualBins;
  }

  void configure(ColumnType type) {
    edges_ = listed_->empty() ? equalBins() : listedBins();
    // The float that a user writes as 0.7 is below the double of that name, and is on the edge all
    // the same.
    bounds_ = edges_;
    for (double& edge : bounds_) {
      if (type == ColumnType::Float && std::abs(edge) <= FLT_MAX) edge = static_cast<float>(edge);
    }
    if (std::ranges::adjacent_find(bounds_) != bounds_.end()) bounds_ = edges_;
    bounds_.insert(bounds_.begin(), -HUGE_VAL);
    bounds_.push_back(NAN);
    type_ = type;
  }

  const std::vector<double>& edges() const { return edges_; }
  BinnedColumn binned() const {
    if (edges_.empty()) return {};
    const auto edges = static_cast<int>(edges_.size());
    return {nullptr, type_, bounds_.data(), edges, (edges - 1) / (edges_.back() - edges_.front())};
  }
  bool isInteger() const { return !expressions::isReal(type_); }

 private:
  static constexpr int usualBins = 50;

  std::vector<double> equalBins() const {
    for (const auto* limit : {&min_, &max_}) {
      if (!**limit)
        limit->reject("is required, unless " + listed_.name + " lists the edges of the bins");
    }
    return expressions::underKey(
        max_, [&] { return equalEdges(**min_, **max_, bins_->value_or(usualBins)); });
  }

  std::vector<double> listedBins() const {
    if (*min_ || *max_ || bins_->value_or(usualBins) != usualBins)
      listed_.reject("cannot be given together with " + bins_.name + ", " + min_.name + " or " +
                     max_.name);
    if (listed_->size() < 2 ||
        std::ranges::adjacent_find(*listed_, std::greater_equal()) != listed_->end())
      listed_.reject("must be two or more numbers, each above the one before");
    return *listed_;
  }

  Parameter<std::optional<int>> bins_;
  Parameter<std::optional<double>> min_, max_;
  Parameter<std::vector<double>> listed_;
  std::vector<double> edges_, bounds_;
  ColumnType type_ = ColumnType::Double;
};

class ScalingKeys {
 public:
  explicit ScalingKeys(Module* owner)
      : crossSection_(
            owner, "cross_section", std::nullopt,
            R"(What the whole sample is scaled to: a number of pb, or "sample" for the input's own)"),
        luminosity_(owner, "luminosity", std::nullopt,
                    "In 1/pb; turns the cross-section into expected events", {.above = 0}),
        perWidth_(owner, "per_bin_width", std::nullopt, "Whether to divide each bin by its width") {
    crossSection_.takesNumbersAsText = true;
  }

  void configure() {
    scaling_.perWidth = perWidth_->value_or(false);
    scaling_.luminosity = *luminosity_;
    if (!*crossSection_ && !*luminosity_) return;
    const std::string text = crossSection_->value_or("sample");
    double& value = scaling_.crossSection.emplace(0);
    scaling_.crossSectionIsSamples = text == "sample";
    const char* end = text.data() + text.size();
    if (text != "sample" &&
        (std::from_chars(text.data(), end, value).ptr != end || !std::isnormal(value) || value < 0))
      crossSection_.reject(R"(must be a number of pb above 0, or "sample")");
  }

  bool normalises() const { return scaling_.crossSection.has_value(); }

  [[noreturn]] static void refuseUnknownTotals(const std::string& input) {
    throw Error("the histogram cannot be scaled, since " + input +
                " is a skim that does not know its sum of weights; read it as Convoy wrote it, "
                "with the weights it was made with, or give the source sum_w");
  }

  /// Throws `Error` if the totals are needed and unknown.
  Scaling scalingFor(const std::optional<SampleTotals>& sample) const {
    Scaling scaling = scaling_;
    if (!scaling.crossSection) return scaling;
    if (!sample) refuseUnknownTotals("the input");
    scaling.takeTotalsOf(*sample);
    return scaling;
  }

 private:
  Parameter<std::optional<std::string>> crossSection_;
  Parameter<std::optional<double>> luminosity_;
  Parameter<std::optional<bool>> perWidth_;
  Scaling scaling_;
};

}  // namespace convoy::histogram
