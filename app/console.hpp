#pragma once

#include <mutex>

#include <convoy/report.hpp>

#include "loading/log.hpp"

namespace convoy::detail {

/// Standard error, shared by messages and the progress line. Thread-safe.
class Console {
 public:
  Console();

  void print(const std::string& text);
  void error(const std::string& message) { print(name_ + ": error: " + message + "\n"); }
  /// Reports the exception that is being handled, and returns the exit status for it.
  int fail();
  /// What messages begin with. Call this before there are other threads.
  void setName(const std::string& name) { name_ = name; }
  Log log();
  /// A bar that redraws itself on a terminal, and elsewhere a plain line now and then.
  void show(const Progress& progress);

 private:
  std::mutex mutex_;
  std::string name_ = "convoy";
  bool terminal_;
  bool barShown_ = false;
  double nextShown_;
};

/// Writes to standard output. Throws `Error` if it cannot.
void printResult(const std::string& text);

}  // namespace convoy::detail
