#pragma once

#include <filesystem>

#include <convoy/detail/plugin.hpp>

namespace convoy::detail {

/// A shared library, which stays loaded for good. Every function throws `Error` to say what is
/// wrong with it.
class Library {
 public:
  /// `source` is the file that Convoy has compiled it from, if it has. Messages then name that.
  explicit Library(const std::filesystem::path& path, const std::string& source = "");

  const Plugin& plugin() const;
  /// Calls a function of the library that takes nothing and returns a pointer.
  const void* call(const char* function) const;

 private:
  std::string explain(std::string_view loaderMessage) const;

  std::filesystem::path path_;
  bool compiled_;
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace convoy::detail
