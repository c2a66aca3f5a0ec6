#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include <convoy/parameter.hpp>

namespace convoy {

/// What to tell a user who has given a file of `format` the ending of another, since nothing is
/// converted.
inline std::optional<std::string> misleadingEnding(const OutputFile& file,
                                                   const std::string& format) {
  const std::map<std::string, std::string> formats{
      {".csv", "CSV"},     {".tsv", "TSV"},      {".h5", "HDF5"},         {".hdf5", "HDF5"},
      {".hdf", "HDF5"},    {".root", "ROOT"},    {".parquet", "Parquet"}, {".arrow", "Arrow"},
      {".hepmc", "HepMC"}, {".hepmc3", "HepMC"}, {".lhe", "Les Houches"}, {".yoda", "YODA"},
      {".json", "JSON"},   {".npy", "NumPy"},    {".npz", "NumPy"},       {".xlsx", "Excel"},
      {".svg", "SVG"},     {".png", "PNG"},      {".pdf", "PDF"},         {".gz", "gzip"},
      {".zst", "zstd"},    {".xz", "xz"},        {".bz2", "bzip2"}};
  std::string ending = std::filesystem::path(file.name).extension();
  std::ranges::transform(ending, ending.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const auto found = formats.find(ending);
  if (found == formats.end() || found->second == format) return std::nullopt;
  return file.name + " is written as " + format + ", and not as " + found->second +
         " as its ending suggests";
}

}  // namespace convoy
