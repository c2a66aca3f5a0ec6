/// Runs the compiler that Convoy was built with, on the files of a plugin.
#pragma once

#include "loading/source_plugin.hpp"

namespace convoy::detail {

class Compiler {
 public:
  /// The recipe's paths are absolute. It has to outlive the compiler.
  explicit Compiler(const PluginRecipe& recipe);

  /// All that decides what is built, apart from the contents of files.
  std::vector<std::string> settings() const;
  /// Builds the library, beside which it may make other files. Returns those that went into it,
  /// apart from the system's. Throws `Error` if it fails.
  std::vector<std::string> build(const std::filesystem::path& library) const;

 private:
  const PluginRecipe& recipe_;
  std::vector<std::string> command_, afterSource_, linking_;
  /// The command without the recipe's part. It is empty for nvcc, which precompiles no headers.
  std::vector<std::string> headerCommand_;
};

}  // namespace convoy::detail
