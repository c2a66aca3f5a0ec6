/// How a figure is taken.
#pragma once

#include <cstdint>
#include <functional>
#include <sched.h>
#include <string>
#include <utility>
#include <vector>

namespace convoy::bench {

/// Runs that many events, checking the results, and returns the seconds that they took.
using Trial = std::function<double(std::int64_t events, int threads)>;
/// A case's figures by name, Convoy's first.
using Figures = std::vector<std::pair<std::string, double>>;

struct Rate {
  double perSecond;
  int threads;
};

/// The median of `runs` calls, after some to warm up.
double median(const std::function<double()>& run, int runs = 3, int warmUps = 1);

/// The median rate in runs of about `seconds`, at the best of the numbers of threads.
Rate bestRate(const Trial& trial, const std::vector<int>& threads, double seconds = 0.5);

struct Excess {
  double share;  ///< 0.02 for 2% more.
  double error;  ///< Its standard error.
};

/// How much longer `with` takes than `without`, from pairs of runs that alternate in their order,
/// so that a drift of the machine cancels. Both return their seconds.
Excess excess(const std::function<double()>& with, const std::function<double()>& without,
              int pairs);

/// Those of `wanted` that this machine has cores for, or else all its cores.
std::vector<int> threadCounts(std::vector<int> wanted);

/// Confines all threads of the process to that many cores while it lives.
class FewCores {
 public:
  explicit FewCores(int cores);
  FewCores(const FewCores&) = delete;
  FewCores& operator=(const FewCores&) = delete;
  ~FewCores();

 private:
  cpu_set_t before_{};
};

/// Throws unless `holds`.
void require(bool holds, const char* what);

}  // namespace convoy::bench
