#include "report/wording.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fstream>

namespace convoy::detail {

std::string suggestion(std::string_view given, const std::vector<std::string>& valid) {
  const std::string guess = nearMiss(given, valid);
  return guess.empty() && !valid.empty() ? "; the choices are " + listNames(valid) : guess;
}

std::string formatSeconds(double seconds) {
  if (seconds >= 3600) return fmt::format("{:.1f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return fmt::format("{:.2f} ms", seconds * 1e3);
}

bool fileBeginsWith(const std::string& file, std::string_view start) {
  std::string found(start.size(), '\0');
  return std::ifstream(file).read(found.data(), std::ssize(found)) && found == start;
}

std::string shellWord(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=./:,@").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  if (plain) return std::string(word);
  return "'" + boost::replace_all_copy(std::string(word), "'", R"('\'')") + "'";
}

}  // namespace convoy::detail
