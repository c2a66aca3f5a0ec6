#pragma once

#include <string>
#include <vector>

#include <convoy/error.hpp>

namespace convoy::detail {

struct Location {
  std::string file;  ///< Empty for the command line.
  int line = 0;
};

/// Collects mistakes, so that the user sees all of them at once.
class Problems {
 public:
  void add(const Location& where, const std::string& message) {
    found_.emplace_back(where, message);
  }
  std::size_t count() const { return found_.size(); }
  /// Throws a `ConfigError` with a line for each, by file and line.
  void throwIfAny() const;

 private:
  std::vector<std::pair<Location, std::string>> found_;
};

}  // namespace convoy::detail
