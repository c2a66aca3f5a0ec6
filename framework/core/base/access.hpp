/// The framework's way into the private parts of the public classes.
#pragma once

#include <convoy/batch.hpp>

namespace convoy::detail {

struct Access {
  static void attach(Module& module, JobServices& services, const std::string& label) {
    module.services_ = &services;
    module.label_ = label;
  }
  static const std::string& label(const Module& module) { return module.label_; }
  static JobServices* services(const Module& module) { return module.services_; }
  static Event event(Scope& scope, int index) { return {scope, index}; }
  static Claim claim(std::int64_t position, int wanted, double deadline, Heartbeat& heartbeat) {
    return {position, wanted, deadline, heartbeat};
  }
  static ScopedContext context(Event& event, DeviceScope* device, bool reportsCalls) {
    return {event, device, reportsCalls};
  }
  static std::int64_t position(const Event& event) { return event.scope_->position + event.index_; }
  static Task::Handle& handle(Task& task) { return task.handle_; }
  static DeviceScope& device(const ScopedContext& context) { return context.device(); }
};

}  // namespace convoy::detail
