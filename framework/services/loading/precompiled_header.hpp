#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace convoy::detail {

/// GCC's precompiled form of producer.hpp, in the user's cache. With it, a small plugin compiles in
/// less than half the time. GCC passes it over unless it fits, and is what the file includes first.
class PrecompiledHeader {
 public:
  /// `command` is the compiler with Convoy's flags.
  explicit PrecompiledHeader(const std::vector<std::string>& command);

  bool exists() const;
  /// Has `compile` turn the header into the other file, and removes what earlier headers have left.
  void make(const std::function<void(const std::filesystem::path& header,
                                     const std::filesystem::path& compiled)>& compile) const;
  /// It has to come before Convoy's own on the include path.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

}  // namespace convoy::detail
