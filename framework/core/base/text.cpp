#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <numeric>
#include <span>
#include <utility>

namespace convoy::detail {

namespace {

std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::string nearMiss(std::string_view given, const std::vector<std::string>& valid) {
  if (valid.empty()) return "";
  given = given.substr(0, 100);
  const std::string& nearest = std::ranges::min(
      valid, {}, [&](const std::string& name) { return editDistance(given, name); });
  // Two letters are most of a short name: 'eta' is no slip for 'pt'.
  const bool swapped = std::ranges::is_permutation(given, nearest);
  const std::size_t allowed =
      given.size() < 4 && !swapped ? given.size() / 2 : std::max<std::size_t>(2, given.size() / 3);
  return editDistance(given, nearest) <= allowed ? fmt::format("; did you mean '{}'?", nearest)
                                                 : "";
}

std::string listNames(const std::vector<std::string>& names) {
  constexpr std::size_t mostShown = 80;
  return fmt::format("{}{}",
                     fmt::join(std::span(names).first(std::min(names.size(), mostShown)), ", "),
                     names.size() > mostShown ? ", ..." : "");
}

std::string suggestion(std::string_view given, const std::vector<std::string>& valid) {
  const std::string guess = nearMiss(given, valid);
  return guess.empty() && !valid.empty() ? "; the choices are " + listNames(valid) : guess;
}

std::string formatBytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

std::string formatSeconds(double seconds) {
  if (seconds >= 3600) return fmt::format("{:.1f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return fmt::format("{:.2f} ms", seconds * 1e3);
}

std::string currentError() {
  try {
    throw;
  } catch (const std::system_error& error) {
    // This is all that `std::thread` says.
    if (error.what() != std::make_error_code(std::errc::resource_unavailable_try_again).message())
      return error.what();
    return "cannot start another thread; lower --threads, or raise the limit that 'ulimit -u' "
           "shows";
  } catch (const std::exception& error) {
    return error.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return fmt::format("an exception of type {} was thrown",
                       demangle(abi::__cxa_current_exception_type()->name()));
  }
}

bool fileBeginsWith(const std::string& file, std::string_view start) {
  std::string found(start.size(), '\0');
  return std::ifstream(file).read(found.data(), std::ssize(found)) && found == start;
}

std::string demangle(const char* name) { return boost::core::demangle(name); }

std::string shellWord(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=./:,@").find(static_cast<char>(letter)) != std::string_view::npos;
  });
  if (plain) return std::string(word);
  return "'" + boost::replace_all_copy(std::string(word), "'", R"('\'')") + "'";
}

}  // namespace convoy::detail
