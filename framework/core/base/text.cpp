#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <boost/core/demangle.hpp>
#include <cxxabi.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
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

std::string formatBytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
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
                       boost::core::demangle(abi::__cxa_current_exception_type()->name()));
  }
}

}  // namespace convoy::detail
