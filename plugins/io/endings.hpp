#pragma once

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include <convoy/parameter.hpp>
#include <convoy/services/plugin_notes.hpp>

namespace convoy {

/// The title of the format that a file's ending suggests. Empty if it suggests none.
inline std::string formatOfEnding(const std::string& file) {
  // No plugin describes these.
  std::map<std::string, std::string> formats{
      {".tsv", "TSV"},   {".arrow", "Arrow"}, {".lhe", "Les Houches"}, {".yoda", "YODA"},
      {".json", "JSON"}, {".npy", "NumPy"},   {".npz", "NumPy"},       {".xlsx", "Excel"},
      {".svg", "SVG"},   {".png", "PNG"},     {".pdf", "PDF"},         {".gz", "gzip"},
      {".zst", "zstd"},  {".xz", "xz"},       {".bz2", "bzip2"}};
  for (const PluginNotes& plugin : pluginNotes()) {
    for (const std::string& own : plugin.endings) formats[own] = plugin.title;
  }
  return formats[boost::to_lower_copy(std::filesystem::path(file).extension().string())];
}

/// What to tell a user who has given a file of `format` the ending of another, since nothing is
/// converted.
inline std::optional<std::string> misleadingEnding(const OutputFile& file,
                                                   const std::string& format) {
  const std::string suggested = formatOfEnding(file.name);
  if (suggested.empty() || suggested == format) return std::nullopt;
  return file.name + " is written as " + format + ", and not as " + suggested +
         " as its ending suggests";
}

}  // namespace convoy
