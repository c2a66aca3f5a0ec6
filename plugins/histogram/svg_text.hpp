/// Users' text in a picture. Only "_{...}" and "^{...}" mean anything in it: they are lowered and
/// raised.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace convoy::histogram {

/// Valid XML, on one line, whatever the bytes.
std::string escaped(std::string_view text);
/// The reverse. It also turns the shifted text of format 1 back into what the user wrote.
std::string unescaped(std::string xml);

enum class Anchor : std::uint8_t { Start, Middle, End };

struct TextStyle {
  double size;
  Anchor anchor = Anchor::Start;
  const char* attributes = "";
  double room = 1e9;  ///< Text that would be wider is made smaller.
};

/// A `<text>` element, and a line break.
std::string drawText(double x, double y, std::string_view text, TextStyle style);
/// An estimate, since the viewer chooses the font.
double widthOfText(std::string_view text, double size);

}  // namespace convoy::histogram
