/// Convoy's plugins that rest on a large library. They may not be built, and are loaded only by a
/// job that uses them.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>

namespace convoy::detail {

struct OptionalPlugin {
  std::string_view name;    ///< Of its library, and for `scripts/add-plugin`.
  std::string_view format;  ///< What users call its files.
  std::string_view magic;   ///< What those begin with.
  std::string_view source, writer;

  bool isBuilt() const;
  /// Throws an `Error` that says how to get the plugin, if it is not built.
  std::filesystem::path library() const;
  bool isFormatOf(const std::string& file) const;
};

inline constexpr std::array optionalPlugins{
    OptionalPlugin{"root", "ROOT", "root", "RootSource", "RootWriter"},
    OptionalPlugin{"parquet", "Parquet", "PAR1", "ParquetSource", "ParquetWriter"}};

bool fileBeginsWith(const std::string& file, std::string_view start);

}  // namespace convoy::detail
