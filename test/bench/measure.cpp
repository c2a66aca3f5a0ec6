#include "bench/measure.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <convoy/error.hpp>

#include "base/workers.hpp"

namespace convoy::bench {
namespace {

void confineAllThreads(const cpu_set_t& cores) {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    sched_setaffinity(std::stoi(thread.path().filename()), sizeof cores, &cores);
  }
}

}  // namespace

double median(const std::function<double()>& run, int runs, int warmUps) {
  while (warmUps-- > 0) run();
  std::vector<double> values(runs);
  std::ranges::generate(values, run);
  std::ranges::sort(values);
  return values[runs / 2];
}

Rate bestRate(const Trial& trial, const std::vector<int>& threads, double seconds) {
  const auto rateAt = [&](double events, int count) {
    const auto whole = std::max<std::int64_t>(static_cast<std::int64_t>(events), 1);
    return static_cast<double>(whole) / trial(whole, count);
  };
  // These runs also fill the pools, which can make one far slower than those that follow.
  Rate best{0, threads.back()};
  for (double events = 64;; events = std::max(4 * events, best.perSecond * seconds / 4)) {
    best.perSecond = rateAt(events, best.threads);
    if (events > best.perSecond * seconds / 2) best.perSecond = rateAt(events, best.threads);
    if (events > best.perSecond * seconds / 2) break;
  }
  if (threads.size() > 1) {
    const double events = best.perSecond * seconds / 2;
    best = {0, 0};
    for (const int count : threads) {
      if (const double rate = rateAt(events, count); rate > best.perSecond) best = {rate, count};
    }
  }
  const double warm = rateAt(best.perSecond * seconds, best.threads);
  return {median([&] { return rateAt(warm * seconds, best.threads); }, 3, 0), best.threads};
}

Excess excess(const std::function<double()>& with, const std::function<double()>& without,
              int pairs) {
  double sum = 0, squares = 0;
  for (int pair = 0; pair < pairs; ++pair) {
    const double first = pair % 2 == 0 ? with() : without();
    const double second = pair % 2 == 0 ? without() : with();
    const double logRatio = std::log(pair % 2 == 0 ? first / second : second / first);
    sum += logRatio;
    squares += logRatio * logRatio;
  }
  const double mean = sum / pairs;
  return {std::expm1(mean), std::sqrt((squares / pairs - mean * mean) / (pairs - 1))};
}

std::vector<int> threadCounts(std::vector<int> wanted) {
  const int cores = detail::Workers::available();
  for (int& count : wanted) count = std::min(count, cores);
  wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
  return wanted;
}

FewCores::FewCores(int cores) {
  sched_getaffinity(0, sizeof before_, &before_);
  cpu_set_t few{};
  for (int step = 0, first = sched_getcpu(); step < CPU_SETSIZE && CPU_COUNT(&few) < cores;
       ++step) {
    if (const int core = (first + step) % CPU_SETSIZE; CPU_ISSET(core, &before_))
      CPU_SET(core, &few);
  }
  confineAllThreads(few);
}

FewCores::~FewCores() { confineAllThreads(before_); }

void require(bool holds, const char* what) {
  if (!holds) throw Error(std::string("a result is wrong: ") + what);
}

}  // namespace convoy::bench
