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
  // Only the compiler knows where it searches, and what a new file there would hide.

  /// The sources and every header that they would include now.
  std::vector<std::string> listIncludes(bool withTheSystems) const;
  /// The text that would be compiled, which also shows what `__has_include` has found.
  std::string expand() const;

  struct Inputs {
    std::vector<std::string> own;       ///< All that went in, apart from the system's files.
    std::vector<std::string> archives;  ///< The static libraries that the linker has found.
  };
  /// Builds the library, beside which it may make other files. Throws `Error` if it fails.
  Inputs build(const std::filesystem::path& library) const;

 private:
  /// What the compiler makes of each source with that flag.
  std::vector<std::string> preprocess(const char* flag) const;

  const PluginRecipe& recipe_;
  std::vector<std::string> command_, afterSource_, linking_;
  /// The command without the recipe's part. It is empty for nvcc, which precompiles no headers.
  std::vector<std::string> headerCommand_;
};

}  // namespace convoy::detail
