#include "observers/crash_reporter.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace convoy::detail {

namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler has no context
std::atomic<const CrashReporter*> activeReporter = nullptr;

/// A handler cannot run on a stack that has overflowed.
class SignalStack {
 public:
  SignalStack() {
    const stack_t own{.ss_sp = bytes_.data(), .ss_flags = 0, .ss_size = bytes_.size()};
    sigaltstack(&own, &earlier_);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() { sigaltstack(&earlier_, nullptr); }

 private:
  std::vector<char> bytes_ = std::vector<char>(64 << 10);
  stack_t earlier_{};
};

}  // namespace

CrashReporter::CrashReporter(const JobState& job, const Files& outputs)
    : outputs_(outputs), heartbeats_(job.workers.heartbeats()) {
  for (const Node& node : job.plan.nodes) titles_.push_back(node.title());
  activeReporter = this;
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK;
  for (std::size_t index = 0; index < signals.size(); ++index)
    sigaction(signals.at(index), &action, &earlier_.at(index));
}

CrashReporter::~CrashReporter() {
  restoreHandlers();
  activeReporter = nullptr;
}

void CrashReporter::restoreHandlers() const {
  for (std::size_t index = 0; index < signals.size(); ++index)
    sigaction(signals.at(index), &earlier_.at(index), nullptr);
}

void CrashReporter::began(const Activity& /*activity*/) { thread_local const SignalStack stack; }

void CrashReporter::onSignal(int signal) {
  const CrashReporter* reporter = activeReporter.exchange(nullptr);
  // Another worker has crashed first. It ends the process once it has said so.
  while (reporter == nullptr) pause();
  reporter->report();
  reporter->outputs_.discard();
  reporter->restoreHandlers();
  static_cast<void>(std::raise(signal));
}

// It allocates nothing, since the crash may have been in the allocator.
void CrashReporter::report() const {
  const int worker = Workers::index();
  const int node = worker >= 0 && worker < std::ssize(heartbeats_) ? heartbeats_[worker].node.load()
                                                                   : Heartbeat::idle;
  if (node == Heartbeat::idle) return;
  const std::int64_t event = heartbeats_[worker].event;
  const char* form =
      event == Heartbeat::noEvent
          ? "convoy: error: {0:.500} crashed on a batch; --debug names the event\n"
      : node == 0 || heartbeats_[worker].eventIsPosition
          ? "convoy: error: {0:.500} crashed on event {1} (by position in the input)\n"
          : "convoy: error: {0:.500} crashed on event {1}\n";
  std::array<char, 1024> text{};
  const auto made =
      fmt::format_to_n(text.data(), text.size(), fmt::runtime(form), titles_[node], event);
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, text.data(), made.out - text.data());
}

}  // namespace convoy::detail
