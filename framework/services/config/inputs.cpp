#include "config/inputs.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>
#include <fstream>

#include <convoy/error.hpp>
#include <convoy/services/plugin_notes.hpp>
#include <convoy/services/url_reader.hpp>

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view afterScheme = "://";
constexpr std::size_t startBytes = 64;

/// In lower case. Empty if the text is no URL.
std::string schemeOf(std::string_view given) {
  const std::size_t end = given.find(afterScheme);
  const std::string scheme(given.substr(0, end));
  const bool valid = end != std::string::npos && boost::all(scheme, boost::is_alnum());
  return valid ? boost::to_lower_copy(scheme) : "";
}

/// Where the host begins in what follows a URL's scheme.
std::size_t findHost(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  if (authority.find('@') != std::string::npos) return authority.rfind('@') + 1;
  // What is no port is the start of a password that has one of those three characters unescaped.
  const std::size_t colon = authority.rfind(':');
  const bool inPassword = colon != std::string::npos && !authority.ends_with(']') &&
                          authority.find_first_not_of("0123456789", colon + 1) != std::string::npos;
  return inPassword ? rest.rfind('@') + 1 : 0;
}

UrlReader::Glance glanceAt(const InputPlace& input, std::size_t bytes) {
  const UrlReader& reader = urlReaderFor(input.url);
  try {
    return reader.glanceAt(input.url, bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", input.name, error.what()));
  }
}

}  // namespace

std::string InputPlace::start() const {
  if (!url.empty()) return glanceAt(*this, startBytes).start;
  std::string bytes(startBytes, '\0');
  bytes.resize(std::ifstream(name).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::string InputPlace::version() const {
  if (!url.empty()) return glanceAt(*this, 0).version;
  if (!fs::exists(name)) throw Error(name + " has been deleted");
  const auto changed = std::chrono::file_clock::to_sys(fs::last_write_time(name));
  return fmt::format("{} bytes, changed at {} ns", fs::file_size(name),
                     std::chrono::nanoseconds(changed.time_since_epoch()).count());
}

bool isRemoteUrl(std::string_view given) {
  const std::string scheme = schemeOf(given);
  return !scheme.empty() && scheme != "file";
}

void refuseUrlWithOneSlash(std::string_view given) {
  for (const PluginNotes& plugin : pluginNotes()) {
    for (const std::string& scheme : plugin.schemes) {
      if (!boost::istarts_with(given, scheme + ":/")) continue;
      throw Error(scheme +
                  ":/... lacks the second slash of a URL; in Python, give a URL as a str, "
                  "and not as a Path");
    }
  }
}

std::string pathInFileUrl(const std::string& given) {
  if (schemeOf(given) != "file") return given;
  std::string path = given.substr(given.find(afterScheme) + afterScheme.size());
  if (path.starts_with("localhost/")) path.erase(0, path.find('/'));
  for (std::size_t at = 0; (at = path.find('%', at)) != std::string::npos; ++at) {
    const std::string digits = path.substr(at + 1, 2);
    if (digits.size() == 2 && digits != "00" && boost::all(digits, boost::is_xdigit()))
      path.replace(at, 3, boost::algorithm::unhex(digits));
  }
  return path;
}

std::string nameOfUrl(std::string_view url) {
  const std::size_t start = url.find(afterScheme) + afterScheme.size();
  const std::string_view rest = url.substr(start + findHost(url.substr(start)));
  const std::size_t query = rest.find_first_of("?#");
  return fmt::format("{}{}{}", url.substr(0, start), rest.substr(0, query),
                     query != std::string::npos ? "?..." : "");
}

}  // namespace convoy::detail

namespace convoy {

std::string withoutSecrets(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; (at = text.find(detail::afterScheme)) != std::string::npos;) {
    // A URL in quotes goes on to the closing one, since a token may have a space in it.
    const std::size_t before = text.find_last_of(" \t\n'\"", at);
    const char opening = before != std::string::npos ? text[before] : ' ';
    const std::size_t end =
        std::min(opening == '\'' || opening == '"' ? text.find(opening, at)
                                                   : text.find_first_of(" \t\n", at),
                 text.size());
    // A message goes on after a URL with one of these.
    const std::size_t own = text.find_last_not_of(":;,", end - 1) + 1;
    shown += detail::nameOfUrl(text.substr(0, own));
    text.remove_prefix(own);
  }
  return shown += text;
}

const UrlReader& urlReaderFor(const std::string& url) {
  std::vector<std::string> known{"file"};
  for (const PluginNotes& plugin : pluginNotes()) {
    if (std::ranges::count(plugin.schemes, detail::schemeOf(url)) > 0)
      return *static_cast<const UrlReader*>(callOptionalPlugin(plugin.name, "convoyUrlReader"));
    std::ranges::copy(plugin.schemes, std::back_inserter(known));
  }
  throw Error(fmt::format("cannot read {}; Convoy reads URLs that begin with {}://",
                          detail::nameOfUrl(url), fmt::join(known, "://, ")));
}

}  // namespace convoy
