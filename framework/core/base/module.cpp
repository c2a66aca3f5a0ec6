/// The parts of the public headers that are not templates.
#include <fmt/format.h>
#include <mutex>

#include <convoy/detail/event_streams.hpp>
#include <convoy/detail/plugin.hpp>

#include "base/access.hpp"
#include "base/clock.hpp"

namespace convoy {

Module::~Module() = default;

void Module::warn(const std::string& message) const {
  detail::Access::services(*this).warn(fmt::format("{}: {}", label_, message));
}

const Schema& Module::tableType(const std::string& name) const {
  return detail::Access::services(*this).tableType(name);
}

const std::string& Module::resolvedConfig() const {
  return detail::Access::services(*this).resolvedConfig();
}

const std::optional<SampleTotals>& Module::sampleTotals() const {
  return detail::inputFactsOf(*this).coverage.sample;
}

bool Source::jobDrawsRandom() const { return detail::Access::services(*this).drawsRandom(); }

bool Claim::overdue() const { return detail::now() > deadline_; }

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

InputFacts& inputFactsOf(const Module& module) { return Access::services(module).inputFacts(); }

JobServices& Access::services(const Module& module) {
  if (module.services_ == nullptr)
    throw Error("a module's constructor cannot use the job; do this in configure");
  return *module.services_;
}

WorkerPool& workersOf(const Module& module) { return Access::services(module).workers(); }

void Plugin::add(ModuleType type) { modules.push_back(std::move(type)); }

void Link::select(const std::vector<std::string>& columns) {
  std::vector<Column> chosen;
  chosen.reserve(columns.size());
  for (const std::string& name : columns) chosen.push_back(schema->columns()[schema->column(name)]);
  selection = std::make_shared<Schema>(schema->name(), std::move(chosen));
  schema = selection.get();
}

Declaration::Declaration(std::string name, std::string description)
    : name(std::move(name)), description(std::move(description)) {}

Declaration::~Declaration() = default;

void Declaration::reject(const std::string& reason, const std::string& entry) const {
  throw Rejection(entry.empty() ? name : name + "." + entry, reason);
}

ParameterSpec::ParameterSpec(Declarations* owner, std::string name, std::string description)
    : Declaration(std::move(name), std::move(description)) {
  owner->convoyParameters.push_back(this);
}

ParameterSpec::~ParameterSpec() = default;

InputSpec::InputSpec(Declarations* owner, std::string name, std::string description,
                     ProductType type, Place place, InputNotes notes, bool list)
    : Declaration(std::move(name), std::move(description)),
      type(type),
      place(place),
      optional(notes.optional),
      list(list) {
  owner->convoyInputs.push_back(this);
}

InputSpec::~InputSpec() = default;

OutputSpec::OutputSpec(Declarations* owner, std::string name, std::string description,
                       ProductType type, Place place)
    : Declaration(std::move(name), std::move(description)),
      type(type),
      place(place),
      index(static_cast<int>(owner->convoyOutputs.size())) {
  owner->convoyOutputs.push_back(this);
}

void refuseSize(std::int64_t size) {
  throw Error(fmt::format("a size of {} is outside 0 to {}", size, mostRows));
}

void refuseUnread(const OutputSpec& output) {
  throw Error(fmt::format("no module reads '{}', so it has no columns to make", output.name));
}

void refuseAbsent(const InputSpec& input) {
  throw Error(
      fmt::format("the event lacks the optional input '{}'; ask event.has first", input.name));
}

WrapperLinks& wrapperLinks() {
  static constinit WrapperLinks links;
  return links;
}

// Of the producer and the answer, whichever arrives second releases the batch.
bool Rendezvous::await(Scope& scope) {
  scope_ = &scope;
  scope.addHold();
  if (arrivals_.fetch_add(1) == 0) return true;
  scope.dropHold();
  return false;
}

void Rendezvous::wake() {
  if (arrivals_.fetch_add(1) == 1) scope_->dropHold();
}

}  // namespace detail

}  // namespace convoy
