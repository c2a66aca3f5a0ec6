#pragma once

#include <set>

#include <convoy/services/coverage.hpp>

#include "base/access.hpp"

namespace convoy::detail {

class Wiring;

/// What a module may ask of its job.
class JobServices {
 public:
  virtual void warn(const std::string& message) const = 0;
  virtual const Schema& tableType(const std::string& name) const = 0;
  virtual const std::string& resolvedConfig() const = 0;
  virtual InputFacts& inputFacts() = 0;
  virtual WorkerPool& workers() const = 0;
  virtual Wiring& wiring() const = 0;
  virtual bool drawsRandom() const = 0;

 protected:
  ~JobServices() = default;
};

/// Throws `Error` if the module is still being constructed.
JobServices& servicesOf(const Module& module);

/// The `libraryDrawsRandom` of each library in which it is set.
std::set<const bool*> flagsOfLibrariesThatDraw();

/// Thrown by `Declaration::reject`.
class Rejection : public Error {
 public:
  Rejection(std::string key, const std::string& reason) : Error(reason), key(std::move(key)) {}
  std::string key;
};

}  // namespace convoy::detail
