#include "histogram/svg_text.hpp"

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <fmt/format.h>
#include <utility>
#include <vector>

namespace convoy::histogram {

namespace {

constexpr double shiftedSize = 0.7;

/// Text on one baseline.
struct Run {
  std::string_view text;
  double lowered = 0;  ///< As a share of the font's size.
};

std::vector<Run> runsOf(std::string_view text) {
  std::vector<Run> runs;
  for (;;) {
    const std::size_t mark = std::min(text.find("_{"), text.find("^{")), end = text.find('}', mark);
    if (end == std::string_view::npos) break;
    if (mark > 0) runs.push_back({text.substr(0, mark)});
    if (end > mark + 2)
      runs.push_back({text.substr(mark + 2, end - mark - 2), text[mark] == '_' ? 0.22 : -0.4});
    text.remove_prefix(end + 1);
  }
  if (!text.empty()) runs.push_back({text});
  return runs;
}

}  // namespace

std::string escaped(std::string_view text) {
  // A command line may have another encoding, and XML has to be valid UTF-8.
  std::string xml = boost::locale::conv::utf_to_utf<char>(std::string(text));
  for (char& letter : xml) letter = static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", ""}, {"\uFFFF", ""}})
    boost::replace_all(xml, from, to);
  return xml;
}

std::string unescaped(std::string xml) {
  using Pair = std::pair<const char*, const char*>;
  for (const auto& [from, to] : {Pair(R"(<tspan baseline-shift="-25%" font-size="70%">)", "_{"),
                                 {R"(<tspan baseline-shift="45%" font-size="70%">)", "^{"},
                                 {"</tspan>", "}"},
                                 {"&lt;", "<"},
                                 {"&gt;", ">"},
                                 {"&amp;", "&"}})
    boost::replace_all(xml, from, to);
  return xml;
}

double widthOfText(std::string_view text, double size) {
  double width = 0;
  for (const Run& run : runsOf(text)) {
    for (const char byte : run.text) {
      const bool narrow =
          std::string_view(" .,:;/|!()[]fijlrt").find(byte) != std::string_view::npos;
      const double share = (byte & 0xC0) == 0x80                                 ? 0
                           : narrow                                              ? 0.3
                           : std::isupper(static_cast<unsigned char>(byte)) != 0 ? 0.7
                                                                                 : 0.58;
      width += share * size * (run.lowered != 0 ? shiftedSize : 1);
    }
  }
  return width;
}

// CairoSVG knows neither baseline-shift nor relative font sizes, and anchors each <tspan> by
// itself. So shifted text is moved by dy, and is placed by its start.
std::string drawText(double x, double y, std::string_view text, TextStyle style) {
  if (const double width = widthOfText(text, style.size); width > style.room)
    style.size = std::max(std::floor(style.size * style.room / width), 6.0);
  const std::vector<Run> runs = runsOf(text);
  auto anchor = static_cast<std::size_t>(style.anchor);
  if (runs.size() > 1)
    x -= widthOfText(text, style.size) * static_cast<double>(std::exchange(anchor, 0)) / 2;
  std::string inside;
  double baseline = 0;
  for (const Run& run : runs) {
    const double step = (run.lowered - baseline) * style.size;
    baseline = run.lowered;
    inside +=
        step == 0 && run.lowered == 0
            ? escaped(run.text)
            : fmt::format(R"(<tspan dy="{:.1f}" font-size="{:.1f}">{}</tspan>)", step,
                          style.size * (run.lowered != 0 ? shiftedSize : 1), escaped(run.text));
  }
  constexpr std::array anchors{"start", "middle", "end"};
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" font-size="{}"{}>{}</text>)"
                     "\n",
                     x, y, anchors.at(anchor), style.size, style.attributes, inside);
}

}  // namespace convoy::histogram
