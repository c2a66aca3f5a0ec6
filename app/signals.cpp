#include "signals.hpp"

#include <csignal>
#include <string_view>
#include <unistd.h>

#include "base/clock.hpp"

namespace convoy::detail {

namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler reaches nothing else
std::atomic<Job*> running = nullptr;
std::atomic<int> firstSignal = 0;
std::atomic<double> firstReceivedAt = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/// `timeout` signals the process and then its group, which is one request and not two.
constexpr double echoSeconds = 0.05;

void onSignal(int signal) {
  if (double first = 0; !firstReceivedAt.compare_exchange_strong(first, now())) {
    if (now() - first > echoSeconds) _exit(128 + signal);
    return;
  }
  firstSignal = signal;
  if (Job* job = running) job->cancel();
  constexpr std::string_view note =
      "\nconvoy: finishing the events in flight; signal again to stop at once\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, note.data(), note.size());
}

}  // namespace

StopSignals::StopSignals(Job& job) {
  running = &job;
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  reportWriteSignalsAsErrors();
}

StopSignals::~StopSignals() { running = nullptr; }

int StopSignals::received() const { return firstSignal; }

void reportWriteSignalsAsErrors() {
  struct sigaction action{};
  action.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &action, nullptr);
  sigaction(SIGPIPE, &action, nullptr);
}

}  // namespace convoy::detail
