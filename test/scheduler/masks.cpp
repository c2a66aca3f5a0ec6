/// An event that a kernel has failed or rejected is out of the reach of all later work.
#include <fmt/format.h>

#include "support/gate.hpp"
#include "support/jobs.hpp"

namespace convoy::test {
namespace {

constexpr std::uint32_t countedEvents = 60;

/// A job whose event n has the one word n, and the marks that its module `mark` leaves.
class MarkedJob {
 public:
  MarkedJob(const std::string& device, const std::string& modules)
      : job(makeJob(device, "job = {batch = 16, on_error = 'skip', max_errors = 100}\n[modules]\n" +
                                modules)),
        spy(addSpy(job, device)),
        marks_(static_cast<char*>(spy.allocate(detail::Space::Pinned, countedEvents))) {
    std::fill_n(marks_, countedEvents, 0);
    job.set(fmt::format("modules.mark.marks={}", reinterpret_cast<std::intptr_t>(marks_)));
    WordEvents input;
    for (std::uint32_t event = 0; event < countedEvents; ++event) input.push_back({{event}});
    job.feed<Words>("words", input);
  }
  MarkedJob(const MarkedJob&) = delete;
  MarkedJob& operator=(const MarkedJob&) = delete;
  ~MarkedJob() { spy.free(detail::Space::Pinned, marks_); }

  std::vector<std::int64_t> marked() const {
    std::vector<std::int64_t> numbers;
    for (std::uint32_t event = 0; event < countedEvents; ++event) {
      if (marks_[event] != 0) numbers.push_back(event);
    }
    return numbers;
  }

  TestJob job;
  Spy& spy;

 private:
  char* marks_;
};

std::vector<std::int64_t> noMultiplesOf(const std::vector<int>& divisors) {
  std::vector<std::int64_t> numbers;
  for (std::int64_t event = 0; event < countedEvents; ++event) {
    if (std::ranges::none_of(divisors, [&](int divisor) { return event % divisor == 0; }))
      numbers.push_back(event);
  }
  return numbers;
}

}  // namespace

CONVOY_TEST(Masks, NoKernelOfALaterModuleRunsOnAFailedEvent) {
  for (const std::string between :
       {"MultiplyAdd", "AwaitingMultiplyAdd", "BatchMultiplyAdd", "HostMultiplyAdd"}) {
    MarkedJob marked(device, fmt::format(R"(
        check = {{type = "FailMultiples", words = "source", of = 7}}
        between = {{type = "{}", words = "check"}}
        mark = {{type = "LeaveMark", words = "between"}})",
                                         between));
    const Kept<Words>& output = marked.job.keep<Words>("mark");
    marked.job.run();

    EXPECT_EQ(marked.marked(), noMultiplesOf({7})) << between;
    EXPECT_EQ(output.numbers, noMultiplesOf({7})) << between;
    EXPECT_EQ(marked.job.report().skipped.size(), 9U);
    EXPECT_EQ(statsOf(marked.job, "mark").seen, 51);
  }
}

CONVOY_TEST(Masks, ThoseOfTwoBranchesBothHoldWhereTheyRejoin) {
  MarkedJob marked(device, R"(
      left = {type = "FailMultiples", words = "source", of = 7}
      right = {type = "FailMultiples", words = "source", of = 5}
      sum = {type = "AddPair", a = "left", b = "right"}
      mark = {type = "LeaveMark", words = "sum"})");
  marked.job.keep<Words>("mark");
  marked.job.run();
  EXPECT_EQ(marked.marked(), noMultiplesOf({5, 7}));
}

CONVOY_TEST(DeviceFilters, KeepKernelsFromRejectedEventsAndLeaveOtherBranchesAlone) {
  MarkedJob marked(device, R"(
      odd = {type = "NoWordIsMultiple", words = "source", of = 2}
      rare = {type = "NoWordIsMultiple", words = "source", of = 3, when = "odd"}
      mark = {type = "LeaveMark", words = "source", when = "rare"}
      all = {type = "MultiplyAdd", words = "source"})");
  const Kept<Words>&some = marked.job.keep<Words>("mark"), &all = marked.job.keep<Words>("all");
  marked.job.run();

  EXPECT_EQ(marked.marked(), noMultiplesOf({2, 3}));
  EXPECT_EQ(some.numbers, noMultiplesOf({2, 3}));
  EXPECT_EQ(all.size(), countedEvents);
  EXPECT_EQ(statsOf(marked.job, "odd").passed, 30);
  EXPECT_EQ(statsOf(marked.job, "rare").seen, 30);
  EXPECT_EQ(statsOf(marked.job, "rare").passed, 20);
  EXPECT_TRUE(marked.job.report().skipped.empty());
}

CONVOY_TEST(DeviceFilters, GuardEveryKindOfModule) {
  for (const std::string type :
       {"AwaitingMultiplyAdd", "BatchMultiplyAdd", "HostMultiplyAdd", "HostBatchMultiplyAdd"}) {
    MarkedJob marked(device, fmt::format(R"(
        odd = {{type = "NoWordIsMultiple", words = "source", of = 2}}
        guarded = {{type = "{}", words = "source", when = "odd"}}
        mark = {{type = "LeaveMark", words = "guarded"}})",
                                         type));
    const Kept<Words>& output = marked.job.keep<Words>("mark");
    std::vector<std::int64_t> passed;
    marked.job.watchFilter("odd", [&](const Event& event) { passed.push_back(event.number()); });
    marked.job.run();

    EXPECT_EQ(marked.marked(), noMultiplesOf({2})) << type;
    EXPECT_EQ(output.numbers, passed) << type;
    EXPECT_EQ(passed, noMultiplesOf({2})) << type;
  }
}

CONVOY_TEST(DeviceFilters, AnEventThatIsRejectedCannotFailBehindTheFilter) {
  MarkedJob marked(device, R"(
      odd = {type = "NoWordIsMultiple", words = "source", of = 2}
      check = {type = "FailMultiples", words = "source", of = 4, when = "odd"}
      mark = {type = "LeaveMark", words = "check"}
      throws = {type = "Misbehave", words = "source", how = "before", at = [6], when = "odd"})");
  marked.job.keep<Words>("mark");
  marked.job.keep<Words>("throws");
  marked.job.run();
  EXPECT_TRUE(marked.job.report().skipped.empty());
  EXPECT_EQ(marked.marked(), noMultiplesOf({2}));
}

STREAM_TEST(DeviceFilters, LaterKernelsAreEnqueuedBeforeTheDecisionIsMade) {
  MarkedJob marked(device, R"(
      slow = {type = "Stalled", words = "source", seconds = 0}
      odd = {type = "NoWordIsMultiple", words = "source", of = 2, when = "late"}
      late = {type = "NoWordIsMultiple", words = "slow", of = 4_000_000_000}
      mark = {type = "LeaveMark", words = "source", when = "odd"})");
  marked.job.set("job.batch=60");
  marked.job.keep<Words>("mark");
  marked.job.run();  // On a GPU, loading a kernel waits for all streams.

  const Gate gate(marked.spy);
  gate.guard(marked.job, "slow");
  gate.close();
  const auto behindFilter = marked.spy.makeGuard(false);
  bool decidedBefore = true;
  marked.spy.after = [&](const Spy::Call& call) {
    if (call.what == "rejectMultiple") call.stream->record(*behindFilter);
    if (call.what != "copyAndMark") return;
    decidedBefore = behindFilter->ready();
    gate.open();
  };
  marked.job.run();
  EXPECT_FALSE(decidedBefore);
  EXPECT_EQ(marked.marked(), noMultiplesOf({2}));
}

}  // namespace convoy::test
