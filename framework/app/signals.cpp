#include "signals.hpp"

#include <csignal>
#include <string_view>
#include <unistd.h>

namespace convoy::detail {

namespace {

// A signal handler can reach nothing but a global.
std::atomic<int> received = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void onSignal(int signal) {
  if (received.exchange(signal) != 0) _exit(128 + signal);
  constexpr std::string_view note =
      "\nconvoy: finishing the events in flight; signal again to stop at once\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, note.data(), note.size());
}

}  // namespace

const std::atomic<int>& catchStopSignals() {
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  reportWriteSignalsAsErrors();
  return received;
}

void reportWriteSignalsAsErrors() {
  struct sigaction action{};
  action.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &action, nullptr);
  sigaction(SIGPIPE, &action, nullptr);
}

}  // namespace convoy::detail
