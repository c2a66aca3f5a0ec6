#include <fmt/format.h>

#include "job/job_runner.hpp"
#include "pieces/piecewise_job.hpp"

namespace convoy {

using namespace detail;

namespace {

void setFedEvents(JobSetup& setup, std::size_t events) {
  if (setup.fedEvents.value_or(events) != events)
    throw Error(
        fmt::format("{} events are fed here, and {} were before", events, *setup.fedEvents));
  setup.fedEvents = events;
  setup.config.set(R"(source={type="FedSource"})");
}

/// What a callback has thrown comes before the error that it has caused.
void withRunner(JobSetup& setup, const std::function<void(JobRunner&)>& use) {
  setup.callbacks.warnings.clear();
  std::exception_ptr error;
  try {
    JobRunner runner(setup);
    if (runner.inputFacts().inPieces) checkPiecewise(runner);
    use(runner);
  } catch (const std::system_error&) {
    error = std::make_exception_ptr(Error(currentError()));
  } catch (...) {
    error = std::current_exception();
  }
  if (const std::exception_ptr own = setup.callbacks.endRun()) error = own;
  if (error) std::rethrow_exception(error);
}

}  // namespace

Job::Job(const std::optional<std::string>& text, const std::string& file, const Plugin& own)
    : setup_(std::make_unique<JobSetup>()) {
  setup_->config = text ? Config::parse(*text, file) : Config::read(file);
  setup_->own = &own;
}

Job::Job(Job&& other) noexcept = default;
Job::~Job() = default;

void Job::set(const std::string& assignment) { setup_->config.set(assignment); }

void Job::feedHeaders(std::vector<Header> headers) {
  setFedEvents(*setup_, headers.size());
  setup_->fedHeaders = std::move(headers);
}

void Job::addFeeder(std::size_t events, Feeder feeder) {
  setFedEvents(*setup_, events);
  setup_->feeders.push_back(std::move(feeder));
}

void Job::watchFilter(const std::string& label, const std::function<void(const Event&)>& callback) {
  addWatcher("when", label, [callback](Module& /*sink*/) { return callback; });
}

void Job::addWatcher(const std::string& key, const std::string& value, Watcher watcher) {
  const std::string label = fmt::format("watch-{}", setup_->watchers.size());
  setup_->config.setText({"modules", label, "type"}, "WatchingSink");
  setup_->config.setText({"modules", label, key}, value);
  setup_->watchers[label] = std::move(watcher);
}

void Job::beforeEachRun(std::function<void()> action) {
  setup_->beforeEachRun.push_back(std::move(action));
}

void Job::onMessage(std::function<void(Level, const std::string&)> callback) {
  setup_->callbacks.onMessage = std::move(callback);
}

void Job::onProgress(std::function<void(const Progress&)> callback) {
  setup_->callbacks.onProgress = std::move(callback);
}

void Job::check() {
  withRunner(*setup_, [](JobRunner& runner) { runner.check(); });
}

void Job::run() {
  setup_->report = {};
  for (const auto& action : setup_->beforeEachRun) action();
  withRunner(*setup_, [this](JobRunner& runner) {
    setup_->executor ? runner.check() : runner.open();
    setup_->report = runner.inputFacts().inPieces ? runInPieces(runner) : runner.runWhole();
  });
}

void Job::cancel() noexcept { setup_->callbacks.cancelled = true; }

const Report& Job::report() const { return setup_->report; }

const std::vector<std::string>& Job::warnings() const { return setup_->callbacks.warnings; }

}  // namespace convoy
