/// The framework's way into the private parts of the public classes.
#pragma once

#include <set>

#include <convoy/batch.hpp>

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

/// The `libraryDrawsRandom` of each library in which it is set.
std::set<const bool*> flagsOfLibrariesThatDraw();

/// Thrown by `Declaration::reject`.
class Rejection : public Error {
 public:
  Rejection(std::string key, const std::string& reason) : Error(reason), key(std::move(key)) {}
  std::string key;
};

struct Access {
  static void attach(Module& module, JobServices& services, const std::string& label) {
    module.services_ = &services;
    module.label_ = label;
  }
  static const std::string& label(const Module& module) { return module.label_; }
  static JobServices& services(const Module& module);
  static Event event(Scope& scope, int index) { return {scope, index}; }
  static Claim claim(std::int64_t position, int wanted, double deadline, Heartbeat& heartbeat) {
    return {position, wanted, deadline, heartbeat};
  }
  static ScopedContext context(Event& event, DeviceScope* device, bool immediate) {
    return {event, device, immediate};
  }
  static std::int64_t position(const Event& event) { return event.scope_->position + event.index_; }
  static Task::Handle& handle(Task& task) { return task.handle_; }
  static DeviceScope& device(const ScopedContext& context) { return context.device(); }
};

}  // namespace convoy::detail
