#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include <convoy/detail/plugin_notes.hpp>
#include <convoy/parameter.hpp>

namespace convoy {

/// What to tell a user who has given a file of `format` the ending of another, since nothing is
/// converted.
inline std::optional<std::string> misleadingEnding(const OutputFile& file,
                                                   const std::string& format) {
  // No plugin describes these.
  std::map<std::string, std::string> formats{
      {".tsv", "TSV"},   {".arrow", "Arrow"}, {".lhe", "Les Houches"}, {".yoda", "YODA"},
      {".json", "JSON"}, {".npy", "NumPy"},   {".npz", "NumPy"},       {".xlsx", "Excel"},
      {".svg", "SVG"},   {".png", "PNG"},     {".pdf", "PDF"},         {".gz", "gzip"},
      {".zst", "zstd"},  {".xz", "xz"},       {".bz2", "bzip2"}};
  for (const detail::PluginNotes& plugin : detail::pluginNotes()) {
    for (const std::string& own : plugin.endings) formats[own] = plugin.title;
  }
  std::string ending = std::filesystem::path(file.name).extension();
  std::ranges::transform(ending, ending.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const auto found = formats.find(ending);
  if (found == formats.end() || found->second == format) return std::nullopt;
  return file.name + " is written as " + format + ", and not as " + found->second +
         " as its ending suggests";
}

}  // namespace convoy
