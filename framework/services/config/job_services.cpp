#include "config/job_services.hpp"

#include <fmt/format.h>
#include <mutex>

namespace convoy {

void Module::warn(const std::string& message) const {
  detail::servicesOf(*this).warn(fmt::format("{}: {}", label_, message));
}

const Schema& Module::tableType(const std::string& name) const {
  return detail::servicesOf(*this).tableType(name);
}

const std::string& Module::resolvedConfig() const {
  return detail::servicesOf(*this).resolvedConfig();
}

const std::optional<SampleTotals>& Module::sampleTotals() const {
  return inputFactsOf(*this).coverage.sample;
}

bool Source::jobDrawsRandom() const { return detail::servicesOf(*this).drawsRandom(); }

InputFacts& inputFactsOf(const Module& module) { return detail::servicesOf(module).inputFacts(); }

namespace detail {

namespace {

struct LibrariesThatDraw {
  static LibrariesThatDraw& ofProcess() {
    static LibrariesThatDraw all;
    return all;
  }

  std::mutex mutex;
  std::set<const bool*> flags;
};

}  // namespace

bool noteThatLibraryDrawsRandom(bool& flag) noexcept {
  auto& [mutex, flags] = LibrariesThatDraw::ofProcess();
  const std::scoped_lock lock(mutex);
  flags.insert(&flag);
  return flag = true;
}

std::set<const bool*> flagsOfLibrariesThatDraw() {
  auto& [mutex, flags] = LibrariesThatDraw::ofProcess();
  const std::scoped_lock lock(mutex);
  return flags;
}

JobServices& servicesOf(const Module& module) {
  if (Access::services(module) == nullptr)
    throw Error("a module's constructor cannot use the job; do this in configure");
  return *Access::services(module);
}

WorkerPool& workersOf(const Module& module) { return servicesOf(module).workers(); }

void Declaration::reject(const std::string& reason, const std::string& entry) const {
  throw Rejection(entry.empty() ? name : name + "." + entry, reason);
}

}  // namespace detail

}  // namespace convoy
