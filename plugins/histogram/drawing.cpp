#include "histogram/drawing.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <ranges>

#include "histogram/axes.hpp"
#include "histogram/svg_text.hpp"

namespace convoy::histogram {

namespace {

constexpr int pictureWidth = 850, pictureHeight = 560;
constexpr double left = 110, right = 770, top = 64, bottom = 480;
constexpr double lineHeight = 26;
constexpr const char* turned = R"svg( transform="rotate(-90)")svg";
/// They can be told apart with any common form of colour blindness.
constexpr std::array<const char*, mostCurves> colours{"#1f5fa8", "#d55e00", "#009e73", "#cc79a7",
                                                      "#e69f00", "#56b4e9", "#000000", "#888888"};

/// A bin as it is drawn.
struct Step {
  Interval x;
  Sum sum;
  Interval band;  ///< What its variations span.
};

std::vector<Step> stepsOf(const Bins& bins) {
  std::vector<Step> steps;
  for (int bin = 1; bin < bins.size() - 1; ++bin) {
    const Sum sum = bins.scaled(bin);
    Step& step = steps.emplace_back(Step{bins.x(bin), {}, {}});
    if (!std::isfinite(sum.weights + sum.error())) continue;
    step = {step.x, sum, {sum.weights, sum.weights}};
    for (std::size_t variation = 1; variation < bins.series.size(); ++variation) {
      const double varied = bins.scaled(bin, variation).weights;
      step.band = {std::fmin(step.band.low, varied), std::fmax(step.band.high, varied)};
    }
  }
  return steps;
}

void addExtents(const std::vector<Step>& steps, std::vector<Sum>& sums) {
  for (const Step& step : steps)
    sums.insert(sums.end(), {step.sum, {step.band.low}, {step.band.high}});
}

std::string fillPath(const std::string& path, const char* colour, double opacity) {
  return fmt::format(R"(<path d="{}" fill="{}" fill-opacity="{}"/>)"
                     "\n",
                     path, colour, opacity);
}

std::string strokePath(const std::string& path, const char* colour, double width) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}"/>)"
                     "\n",
                     path, colour, width);
}

std::string box(double x1, double x2, double y1, double y2) {
  return fmt::format("M{0:.1f} {2:.1f}H{1:.1f}V{3:.1f}H{0:.1f}Z", x1, x2, y1, y2);
}

enum class Line : std::uint8_t { Filled, Joined, Apart };

std::string drawSteps(const std::vector<Step>& steps, const Axis& x, const Axis& y,
                      const char* colour, Line line) {
  std::string outline, errors, bands;
  for (const auto& [interval, sum, band] : steps) {
    const double from = x.placeEdge(interval.low), to = x.placeEdge(interval.high),
                 height = y.place(sum.weights);
    if (from == to) continue;
    if (outline.empty() || line == Line::Apart)
      outline += fmt::format("M{:.1f} {:.1f}", from, line == Line::Apart ? height : y.place(0));
    outline += fmt::format("V{:.1f}H{:.1f}", height, to);
    if (sum.weights != 0)
      errors += fmt::format("M{:.1f} {:.1f}V{:.1f}", (from + to) / 2,
                            y.place(sum.weights - sum.error()), y.place(sum.weights + sum.error()));
    if (band.low != band.high) bands += box(from, to, y.place(band.low), y.place(band.high));
  }
  if (line != Line::Apart && !outline.empty()) outline += fmt::format("V{:.1f}", y.place(0));
  return (line == Line::Filled ? fillPath(outline, colour, 0.15) : "") +
         fillPath(bands, colour, 0.3) + strokePath(outline, colour, 2) +
         strokePath(errors, colour, 1.4);
}

std::string drawLabels(const Plot& plot, double frameRight, double frameBottom) {
  return drawText(left, top - 18, plot.title,
                  {24, Anchor::Start, R"( font-weight="bold")", (frameRight - left) * 0.92}) +
         drawText(frameRight - 6, frameBottom + 62, plot.xLabel,
                  {22, Anchor::End, "", frameRight - left}) +
         drawText(-top, 32, plot.yLabel, {22, Anchor::End, turned, frameBottom - top});
}

std::string drawNote(double x, double y, const std::string& text) {
  return drawText(x, y, text, {17, Anchor::End, R"( fill="#444")"});
}

std::string countsOf(const Bins& bins) {
  double all = 0, outside = 0;
  for (int bin = 0; bin < bins.size(); ++bin) {
    all += static_cast<double>(bins.entries[bin]);
    if (!bins.isInRange(bin)) outside += static_cast<double>(bins.entries[bin]);
  }
  std::string counts = fmt::format("{:.0f} entries", all);
  if (!bins.isFlat())
    return outside > 0 ? counts + fmt::format(", {:.0f} outside the range", outside) : counts;
  if (bins.entries.front() > 0) counts += fmt::format(", {} below the range", bins.entries.front());
  if (bins.entries.back() > 0) counts += fmt::format(", {} above the range", bins.entries.back());
  return counts;
}

std::string describeBand(const Bins& bins) {
  return bins.series.size() == 2
             ? "Band: envelope with " + bins.series[1].name
             : fmt::format("Band: envelope of {} variations", bins.series.size() - 1);
}

Picture drawFlat(const Plot& plot) {
  const std::vector<Step> steps = stepsOf(plot.bins);
  std::vector<Sum> extents;
  addExtents(steps, extents);
  const Axis x = Axis::ofBins(plot.bins.xEdges, plot.xIsInteger, left, right);
  const Axis y = Axis::ofSums(extents, plot.logarithmic, 0.22, bottom, top);
  return {pictureHeight,
          drawLabels(plot, right, bottom) + drawSteps(steps, x, y, colours[0], Line::Filled) +
              drawFrame(x, y) + drawNote(right - 22, top + 38, countsOf(plot.bins)) +
              (plot.bins.series.size() > 1 ? drawNote(right - 22, top + 62, describeBand(plot.bins))
                                           : "")};
}

/// From pale yellow over green and blue to navy, which darkens steadily and so prints in grey too.
std::string colourAt(double share) {
  constexpr std::array<std::array<double, 3>, 4> stops{
      {{250, 240, 170}, {100, 195, 150}, {35, 120, 180}, {20, 25, 90}}};
  const double place = share * (stops.size() - 1);
  const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  std::string colour = "#";
  for (std::size_t part = 0; part < 3; ++part) {
    colour += fmt::format(
        "{:02x}", std::lround(std::lerp(stops.at(below).at(part), stops.at(below + 1).at(part),
                                        place - static_cast<double>(below))));
  }
  return colour;
}

Picture drawMap(const Plot& plot) {
  constexpr double frameRight = 670, scaleLeft = 690, scaleRight = 712;
  constexpr int shades = 64;
  const Bins& bins = plot.bins;
  std::vector<Sum> sums(bins.size());
  for (int bin = 0; bin < bins.size(); ++bin)
    sums[bin].weights = bins.isInRange(bin) ? bins.scaled(bin).weights : 0;
  const Axis x = Axis::ofBins(bins.xEdges, plot.xIsInteger, left, frameRight);
  const Axis y = Axis::ofBins(bins.yEdges, plot.yIsInteger, bottom, top);
  const Axis z = Axis::ofSums(sums, plot.logarithmic, 0, bottom, top);

  std::array<std::string, shades> paths;
  for (int bin = 0; bin < bins.size(); ++bin) {
    if (sums[bin].weights == 0) continue;
    const auto shade =
        static_cast<int>((z.place(sums[bin].weights) - bottom) / (top - bottom) * shades);
    paths.at(std::clamp(shade, 0, shades - 1)) +=
        box(x.placeEdge(bins.x(bin).low), x.placeEdge(bins.x(bin).high),
            y.placeEdge(bins.y(bin).low), y.placeEdge(bins.y(bin).high));
  }
  std::string cells;
  for (int shade = 0; shade < shades; ++shade) {
    // Each band of the scale reaches its top, so that no seams show between them.
    const std::string band =
        box(scaleLeft, scaleRight, bottom + (top - bottom) * shade / shades, top);
    cells += fillPath(paths.at(shade) + band, colourAt((shade + 0.5) / shades).c_str(), 1);
  }
  return {pictureHeight,
          drawLabels(plot, frameRight, bottom) + R"(<g shape-rendering="crispEdges">)" + cells +
              "</g>\n" + drawFrame(x, y) + drawScale(z, scaleRight) +
              drawText(-top, pictureWidth - 30, plot.zLabel, {22, Anchor::End, turned}) +
              drawNote(frameRight, top - 18, countsOf(bins))};
}

/// Bins in which the reference is 0 are left out.
std::vector<Step> ratiosOf(const std::vector<Step>& steps, const std::vector<Step>& reference) {
  std::vector<Step> ratios;
  for (std::size_t bin = 0; bin < steps.size(); ++bin) {
    const auto& [interval, sum, band] = steps[bin];
    const double factor = 1 / reference[bin].sum.weights;
    if (std::isfinite(factor * factor * sum.squares))
      ratios.push_back({interval, sum.times(factor), {band.low * factor, band.high * factor}});
  }
  return ratios;
}

/// The reference's own error is a grey band round 1, and each other curve has only its own.
std::string drawRatios(const std::vector<std::vector<Step>>& curves, const Axis& x, double from,
                       double to) {
  std::vector<std::vector<Step>> ratios;
  std::vector<double> values{1};
  for (const std::vector<Step>& curve : curves) {
    for (const Step& step : ratios.emplace_back(ratiosOf(curve, curves[0])))
      values.push_back(step.sum.weights);
  }
  // A few bins of a tail would otherwise flatten all the rest.
  std::ranges::sort(values);
  const std::size_t outliers = values.size() / 50;
  const double least = std::clamp(values[outliers], -1e100, 0.9),
               most = std::clamp(values[values.size() - 1 - outliers], 1.1, 1e100);
  const Axis y{least - 0.2 * (most - least), most + 0.2 * (most - least), Axis::Kind::Linear, from,
               to};

  std::string band;
  for (const auto& [interval, sum, varied] : ratios[0])
    band += box(x.placeEdge(interval.low), x.placeEdge(interval.high), y.place(1 - sum.error()),
                y.place(1 + sum.error()));
  std::string panel =
      fillPath(band, "#888888", 0.3) +
      strokePath(fmt::format("M{} {:.1f}H{}", left, y.place(1), right), colours[0], 1.4);
  for (std::size_t index = 1; index < ratios.size(); ++index) {
    const auto isOutside = [&](const Step& step) {
      return step.sum.weights < y.low || step.sum.weights > y.high;
    };
    std::string arrows;
    for (const Step& step : ratios[index] | std::views::filter(isOutside)) {
      arrows += fmt::format("M{:.1f} {:.1f}l-5 {}h10Z",
                            (x.placeEdge(step.x.low) + x.placeEdge(step.x.high)) / 2,
                            y.place(step.sum.weights), step.sum.weights > y.high ? 10 : -10);
    }
    std::erase_if(ratios[index], isOutside);
    panel += fillPath(arrows, colours.at(index), 1);
    panel += drawSteps(ratios[index], x, y, colours.at(index), Line::Apart);
  }
  return panel + drawFrame(x, y) +
         drawText(-(from + to) / 2, 32, "Ratio", {22, Anchor::Middle, turned});
}

bool hasBands(const std::vector<Curve>& curves) {
  return std::ranges::any_of(curves,
                             [](const Curve& curve) { return curve.bins.series.size() > 1; });
}

std::string drawLegend(const std::vector<Curve>& curves) {
  constexpr double size = 18;
  double widest = 0;
  for (const Curve& curve : curves) widest = std::max(widest, widthOfText(curve.name, size));
  const double start = std::max(right - 30 - widest, left + 60);
  std::string legend;
  for (std::size_t index = 0; index < curves.size(); ++index) {
    const double y = top + 38 + lineHeight * static_cast<double>(index);
    if (curves[index].bins.series.size() > 1)
      legend += fillPath(box(start - 40, start - 10, y - 13, y + 1), colours.at(index), 0.3);
    legend += strokePath(fmt::format("M{:.1f} {}h30m-15 -7v14", start - 40, y - 6),
                         colours.at(index), 2) +
              drawText(start, y, curves[index].name, {size, Anchor::Start, "", right - 30 - start});
  }
  if (hasBands(curves))
    legend += drawNote(right - 22, top + 38 + lineHeight * static_cast<double>(curves.size()),
                       "Bands: envelopes of variations");
  return legend;
}

}  // namespace

std::string Picture::finish(const std::string& metadata) const {
  return fmt::format(
      R"( width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="Helvetica, Arial, sans-serif" xml:space="preserve">)"
      "\n"
      R"({2}<rect width="{0}" height="{1}" fill="white"/>)"
      "\n{3}</svg>\n",
      pictureWidth, height, metadata, elements);
}

Picture drawHistogram(const Plot& plot) {
  return plot.bins.isFlat() ? drawFlat(plot) : drawMap(plot);
}

Picture drawOverlay(const std::vector<Curve>& curves, const Plot& style, bool withRatios) {
  constexpr double gap = 18, panelHeight = 140;
  std::vector<std::vector<Step>> steps;
  std::vector<Sum> extents;
  std::vector<double> range{HUGE_VAL, -HUGE_VAL};
  for (const Curve& curve : curves) {
    addExtents(steps.emplace_back(stepsOf(curve.bins)), extents);
    range = {std::min(range[0], curve.bins.xEdges.front()),
             std::max(range[1], curve.bins.xEdges.back())};
  }
  const double legendHeight =
      30 + lineHeight * static_cast<double>(curves.size() + (hasBands(curves) ? 1 : 0));
  const Axis x = Axis::ofBins(range, style.xIsInteger, left, right);
  const Axis y = Axis::ofSums(extents, style.logarithmic,
                              legendHeight / (bottom - top - legendHeight), bottom, top);
  const double below = withRatios ? gap + panelHeight : 0;

  std::string elements = drawLabels(style, right, bottom + below);
  for (std::size_t index = 0; index < curves.size(); ++index)
    elements +=
        drawSteps(steps[index], x, y, colours.at(index), index == 0 ? Line::Filled : Line::Joined);
  elements += drawFrame(x, y, !withRatios) + drawLegend(curves);
  if (withRatios) elements += drawRatios(steps, x, bottom + below, bottom + gap);
  return {pictureHeight + static_cast<int>(below), elements};
}

}  // namespace convoy::histogram
