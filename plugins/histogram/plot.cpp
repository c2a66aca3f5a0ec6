#include "histogram/plot.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>
#include <span>
#include <utility>

#include <convoy/error.hpp>

namespace convoy::histogram {

namespace {

constexpr double left = 110, right = 770, top = 64, bottom = 480;
constexpr const char* colour = "#1f5fa8";

struct Tick {
  double value;
  std::string label;  ///< Empty for a minor tick.
};

struct Axis {
  double low, high;
  bool logarithmic;
  double from, to;  ///< In the picture.

  double place(double value) const {
    value = std::clamp(value, low, high);
    const double share = logarithmic
                             ? (std::log(value) - std::log(low)) / (std::log(high) - std::log(low))
                             : (value - low) / (high - low);
    return from + share * (to - from);
  }
};

std::vector<Tick> linearTicks(const Axis& axis) {
  constexpr int mostLabels = 8, mostTicks = 100;
  const double rough = (axis.high - axis.low) / mostLabels;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double factor = rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : rough > decade ? 2 : 1;
  const double parts = factor == 2 ? 4 : 5;
  const double step = factor * decade / parts;
  const double first = std::ceil(axis.low / step - 1e-9);
  // Below a million without an exponent, and always enough to tell the labels apart.
  const double largest = std::max(std::abs(axis.low), std::abs(axis.high));
  const double needed = std::fmin(std::log10(largest / decade) + 1.001, 17);
  const int digits = largest < 1e6 || needed >= 5 ? static_cast<int>(std::fmax(needed, 10)) : 4;
  std::vector<Tick> ticks;
  for (int i = 0; i < mostTicks && (first + i) * step <= axis.high + 1e-9 * step; ++i) {
    const double value = (first + i) * step + 0.0;
    std::string label = fmt::format("{:.{}g}", value, digits);
    if (label[0] == '-') label.replace(0, 1, "−");
    ticks.push_back({value, std::fmod(first + i, parts) == 0 ? label : ""});
  }
  return ticks;
}

std::vector<Tick> logTicks(const Axis& axis) {
  const auto first = static_cast<int>(std::floor(std::log10(axis.low)));
  const auto last = static_cast<int>(std::ceil(std::log10(axis.high)));
  const int every = 1 + (last - first) / 12;
  std::vector<Tick> ticks;
  for (int power = first; power <= last; ++power) {
    const std::string label =
        power == 0   ? "1"
        : power == 1 ? "10"
                     : asSvgText(fmt::format("10^{{{}{}}}", power < 0 ? "−" : "", std::abs(power)));
    for (int digit = 1; digit < (every == 1 ? 10 : 2); ++digit) {
      const double value = digit * std::pow(10, power);
      if (value >= axis.low && value <= axis.high)
        ticks.push_back({value, digit == 1 && power % every == 0 ? label : ""});
    }
  }
  return ticks;
}

Axis verticalAxis(std::span<const Bin> bins, bool logarithmic) {
  double least = 0, most = 0, leastPositive = HUGE_VAL;
  for (const Bin& bin : bins) {
    if (!std::isfinite(std::abs(bin.sum) + bin.error())) continue;
    if (bin.sum < 0) least = std::min(least, bin.sum - bin.error());
    if (bin.sum > 0) leastPositive = std::min(leastPositive, bin.sum);
    most = std::max(most, bin.sum + bin.error());
  }
  constexpr double highest = 1e300;  // Or the span of the axis would overflow.
  least = std::max(least, -highest);
  most = std::min(most, highest);
  constexpr double headroom = 0.22;  // For the box of numbers.
  if (logarithmic && leastPositive != HUGE_VAL) {
    const double low = std::clamp(leastPositive / 2, 1 / highest, highest / 100);
    return {low, std::clamp(most * std::pow(most / low, headroom), 20 * low, highest), true, bottom,
            top};
  }
  return {1.1 * least, most > least ? most + headroom * (most - least) : 1, false, bottom, top};
}

std::string label(double x, double y, const char* anchor, int size, const std::string& text,
                  const char* more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}"{}>{}</text>)"
                     "\n",
                     x, y, anchor, size, more, text);
}

std::string drawAxes(const Axis& x, const Axis& y) {
  std::string path = fmt::format("M{} {}H{}V{}H{}Z", left, top, right, bottom, left), labels;
  const auto length = [](const Tick& tick) { return tick.label.empty() ? 6 : 12; };
  for (const Tick& tick : linearTicks(x)) {
    path += fmt::format("M{0:.1f} {1}v-{3}M{0:.1f} {2}v{3}", x.place(tick.value), bottom, top,
                        length(tick));
    if (!tick.label.empty())
      labels += label(x.place(tick.value), bottom + 26, "middle", 19, tick.label);
  }
  for (const Tick& tick : y.logarithmic ? logTicks(y) : linearTicks(y)) {
    path += fmt::format("M{1} {0:.1f}h{3}M{2} {0:.1f}h-{3}", y.place(tick.value), left, right,
                        length(tick));
    if (!tick.label.empty())
      labels += label(left - 8, y.place(tick.value) + 7, "end", 19, tick.label);
  }
  return fmt::format(R"(<path d="{}" fill="none" stroke="black" stroke-width="1.4"/>)"
                     "\n{}",
                     path, labels);
}

std::string drawBins(std::span<const Bin> bins, const Axis& x, const Axis& y) {
  std::string steps = fmt::format("M{} {:.1f}", left, y.place(0)), errors;
  for (const Bin& bin : bins) {
    const double sum = std::isfinite(bin.sum + bin.error()) ? bin.sum : 0;
    steps += fmt::format("V{:.1f}H{:.1f}", y.place(sum), x.place(bin.high));
    if (sum != 0)
      errors += fmt::format("M{:.1f} {:.1f}V{:.1f}", x.place((bin.low + bin.high) / 2),
                            y.place(sum - bin.error()), y.place(sum + bin.error()));
  }
  return fmt::format(
      R"(<path d="{0}V{1:.1f}" fill="{3}" fill-opacity="0.18" stroke="{3}" stroke-width="2"/>)"
      "\n"
      R"(<path d="{2}" fill="none" stroke="{3}" stroke-width="1.4"/>)"
      "\n",
      steps, y.place(0), errors, colour);
}

std::string drawCounts(const Bins& bins) {
  double entries = 0;
  for (const Bin& bin : bins) entries += static_cast<double>(bin.entries);
  std::string counts = fmt::format("{:.0f} entries", entries);
  if (bins.front().entries > 0) counts += fmt::format(", {} below the range", bins.front().entries);
  if (bins.back().entries > 0) counts += fmt::format(", {} above the range", bins.back().entries);
  return label(right - 22, top + 38, "end", 17, counts, R"( fill="#444")");
}

}  // namespace

std::string asSvgText(std::string_view given) {
  // A command line may have another encoding, and XML has to be valid UTF-8.
  const std::string valid = boost::locale::conv::utf_to_utf<char>(std::string(given));
  std::string_view text = valid;
  std::string escaped;
  for (bool shifted = false; !text.empty(); text.remove_prefix(1)) {
    if (!shifted && (text.starts_with("_{") || text.starts_with("^{")) &&
        text.find('}') != std::string_view::npos) {
      escaped += fmt::format(R"(<tspan baseline-shift="{}" font-size="70%">)",
                             text[0] == '_' ? "-25%" : "45%");
      text.remove_prefix(1);
      shifted = true;
    } else if (text[0] == '}' && std::exchange(shifted, false)) {
      escaped += "</tspan>";
    } else if (text.starts_with("\uFFFE") || text.starts_with("\uFFFF")) {  // XML has neither.
      text.remove_prefix(2);
    } else if (text[0] == '<' || text[0] == '>' || text[0] == '&') {
      escaped += text[0] == '<' ? "&lt;" : text[0] == '>' ? "&gt;" : "&amp;";
    } else {
      escaped += static_cast<unsigned char>(text[0]) < ' ' ? ' ' : text[0];
    }
  }
  return escaped;
}

std::string toSvg(const Plot& plot) {
  const std::span<const Bin> shown = std::span(plot.bins).subspan(1, plot.bins.size() - 2);
  const Axis x{shown.front().low, shown.back().high, false, left, right};
  const Axis y = verticalAxis(shown, plot.logY);
  // `fromSvg` relies on the order of the first lines.
  return fmt::format(
             "{} width=\"800\" height=\"560\" viewBox=\"0 0 800 560\" font-family=\"Helvetica, "
             "Arial, sans-serif\">\n"
             "<metadata>\n{}\n{}\n</metadata><rect width=\"800\" height=\"560\" fill=\"white\"/>\n",
             svgHeader, toCsv(plot.bins), plot.logY ? "logarithmic" : "linear") +
         label(left, top - 18, "start", 24, plot.title, R"( font-weight="bold")") +
         label(right, bottom + 62, "end", 22, plot.xLabel) +
         label(-top, 32, "end", 22, plot.yLabel, R"svg( transform="rotate(-90)")svg") +
         drawBins(shown, x, y) + drawAxes(x, y) + drawCounts(plot.bins) + "</svg>\n";
}

Plot fromSvg(std::istream& text) {
  const auto nextLine = [&] {
    std::string line;
    if (!std::getline(text, line)) throw Error("it is cut short");
    return line;
  };
  if (!nextLine().starts_with(svgHeader) || nextLine() != "<metadata>")
    throw Error("it is not a plot as Histogram wrote it");
  Plot plot;
  plot.bins = fromCsv(text);
  plot.logY = nextLine() == "logarithmic";
  nextLine();
  for (std::string* field : {&plot.title, &plot.xLabel, &plot.yLabel}) {
    const std::string line = nextLine();
    if (!line.starts_with("<text ") || !line.ends_with("</text>"))
      throw Error("its labels have been edited");
    const std::size_t start = line.find('>') + 1;
    *field = line.substr(start, line.rfind('<') - start);
  }
  return plot;
}

}  // namespace convoy::histogram
