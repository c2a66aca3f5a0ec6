#include "histogram/axes.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "histogram/svg_text.hpp"

namespace convoy::histogram {

namespace {

constexpr double numberSize = 19;

struct Tick {
  double value;
  std::string label;  ///< Empty for a minor tick.

  int length() const { return label.empty() ? 6 : 12; }
};

struct Ticks {
  std::vector<Tick> all;
  std::string factor{};  ///< What the labels have to be multiplied by, if anything.
};

std::string withMinus(std::string number) {
  return number.starts_with('-') ? number.replace(0, 1, "−") : number;
}
std::string powerOfTen(int power) { return "10^{" + withMinus(std::to_string(power)) + "}"; }
int decadeOf(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

Ticks linearTicks(const Axis& axis) {
  constexpr int mostTicks = 100;
  const double largest = std::max(std::abs(axis.low), std::abs(axis.high)),
               span = axis.high - axis.low;
  if (!(span > 1e-300)) return {};
  // Long numbers need more room.
  const double room = std::abs(axis.to - axis.from),
               labels = std::min(
                   8.0, room / (largest > 1e3 * span ? 12 * std::log10(largest / span) + 70 : 32));
  const bool integers = axis.kind == Axis::Kind::Integers;
  const double rough = integers ? std::max(span / (span < 16 ? 16 : labels), 1.0) : span / labels;
  const double decade = std::pow(10, decadeOf(rough));
  const double factor = rough > 5 * decade       ? 10
                        : rough > 2 * decade     ? 5
                        : rough > 1.001 * decade ? 2
                                                 : 1;
  const double parts = std::min(factor == 2 ? 4.0 : 5.0, integers ? factor * decade : HUGE_VAL);
  const double step = factor * decade / parts, first = std::ceil(axis.low / step - 1e-9);

  const bool plain = largest >= 1e-3 && largest < (largest > 1e3 * span ? 1e12 : 1e5);
  const int power = plain ? 0 : static_cast<int>(3 * std::floor(decadeOf(largest) / 3.0));
  const int decimals = std::clamp(power - decadeOf(factor * decade), 0, 17);
  Ticks ticks{{}, power != 0 ? "×" + powerOfTen(power) : ""};
  for (int i = 0; i < mostTicks && (first + i) * step <= axis.high + 1e-9 * step; ++i) {
    const double value = (first + i) * step + 0.0;
    const std::string label =
        value == 0 ? "0" : withMinus(fmt::format("{:.{}f}", value / std::pow(10, power), decimals));
    ticks.all.push_back({value, std::fmod(first + i, parts) == 0 ? label : ""});
  }
  return ticks;
}

Ticks logTicks(const Axis& axis) {
  const int first = decadeOf(axis.low), last = decadeOf(axis.high) + 1,
            every = 1 + (last - first) / 12;
  Ticks ticks;
  for (int power = first; power <= last; ++power) {
    const std::string label = power == 0 ? "1" : power == 1 ? "10" : powerOfTen(power);
    for (int digit = 1; digit < (every == 1 ? 10 : 2); ++digit) {
      const double value = digit * std::pow(10, power);
      if (value >= axis.low && value <= axis.high)
        ticks.all.push_back({value, digit == 1 && power % every == 0 ? label : ""});
    }
  }
  return ticks;
}

Ticks ticksOf(const Axis& axis) {
  return axis.kind == Axis::Kind::Logarithmic ? logTicks(axis) : linearTicks(axis);
}

std::string drawNumber(double x, double y, const std::string& text, Anchor anchor) {
  return text.empty() ? "" : drawText(x, y, text, {numberSize, anchor});
}

std::string drawLines(const std::string& path) {
  return fmt::format(R"(<path d="{}" fill="none" stroke="black" stroke-width="1.4"/>)"
                     "\n",
                     path);
}

}  // namespace

Axis Axis::ofBins(const std::vector<double>& edges, bool integers, double from, double to) {
  const double low = std::ceil(edges.front()) - 0.5, high = std::ceil(edges.back()) - 0.5;
  if (integers && low < high) return {low, high, Kind::Integers, from, to};
  return {edges.front(), edges.back(), Kind::Linear, from, to};
}

Axis Axis::ofSums(const std::vector<Sum>& sums, bool logarithmic, double headroom, double from,
                  double to) {
  double least = 0, most = 0, leastPositive = HUGE_VAL;
  for (const Sum& sum : sums) {
    if (!std::isfinite(std::abs(sum.weights) + sum.error())) continue;
    if (sum.weights < 0) least = std::min(least, sum.weights - sum.error());
    if (sum.weights > 0) leastPositive = std::min(leastPositive, sum.weights);
    most = std::max(most, sum.weights + sum.error());
  }
  constexpr double highest = 1e300;  // Or the span of the axis would overflow.
  least = std::max(least, -highest);
  most = std::min(most, highest);
  if (logarithmic && leastPositive != HUGE_VAL) {
    const double low = std::clamp(leastPositive / 2, 1 / highest, highest / 100);
    return {low, std::clamp(most * std::pow(most / low, headroom), 20 * low, highest),
            Kind::Logarithmic, from, to};
  }
  return {1.1 * least, most > least ? most + headroom * (most - least) : 1, Kind::Linear, from, to};
}

double Axis::place(double value) const {
  value = std::isnan(value) ? low : std::clamp(value, low, high);
  const double share = kind == Kind::Logarithmic
                           ? (std::log(value) - std::log(low)) / (std::log(high) - std::log(low))
                           : (value - low) / (high - low);
  return from + share * (to - from);
}

std::string drawFrame(const Axis& x, const Axis& y, bool numbersBelow) {
  const double left = x.from, right = x.to, bottom = y.from, top = y.to;
  std::string path = fmt::format("M{} {}H{}V{}H{}Z", left, top, right, bottom, left), numbers;
  const Ticks across = ticksOf(x), up = ticksOf(y);
  for (const Tick& tick : across.all) {
    path += fmt::format("M{0:.1f} {1}v-{3}M{0:.1f} {2}v{3}", x.place(tick.value), bottom, top,
                        tick.length());
    if (numbersBelow)
      numbers += drawNumber(x.place(tick.value), bottom + 26, tick.label, Anchor::Middle);
  }
  for (const Tick& tick : up.all) {
    path += fmt::format("M{1} {0:.1f}h{3}M{2} {0:.1f}h-{3}", y.place(tick.value), left, right,
                        tick.length());
    numbers += drawNumber(left - 8, y.place(tick.value) + 7, tick.label, Anchor::End);
  }
  if (numbersBelow) numbers += drawNumber(right + 2, bottom + 52, across.factor, Anchor::Start);
  return drawLines(path) + numbers + drawNumber(left - 8, top - 16, up.factor, Anchor::End);
}

std::string drawScale(const Axis& axis, double x) {
  std::string path, numbers;
  const Ticks ticks = ticksOf(axis);
  for (const Tick& tick : ticks.all) {
    path += fmt::format("M{} {:.1f}h-{}", x, axis.place(tick.value), tick.length() / 2);
    numbers += drawNumber(x + 6, axis.place(tick.value) + 7, tick.label, Anchor::Start);
  }
  return drawLines(path) + numbers + drawNumber(x + 6, axis.to - 16, ticks.factor, Anchor::Start);
}

}  // namespace convoy::histogram
