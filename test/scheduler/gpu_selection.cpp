#include "devices/selection.hpp"
#include "support/jobs.hpp"

namespace convoy::test {

TEST(GpuSelection, LeavesOutABusyGpuWithAWarningUnlessItIsListed) {
  const detail::DeviceType secondIsBusy{"cuda", [] { return 3; },
                                        [](int ordinal) {
                                          if (ordinal == 1) throw Error("it is busy");
                                          return detail::makeSimulatedDevice({});
                                        }};
  std::vector<std::string> warnings;
  const auto open = [&](std::vector<int> listed, std::optional<int> rank) {
    warnings.clear();
    return detail::openUsableGpus(secondIsBusy, std::move(listed), rank,
                                  [&](const std::string& message) { warnings.push_back(message); })
        .size();
  };
  EXPECT_EQ(open({}, {}), 2U);
  EXPECT_THAT(warnings, ElementsAre("the job leaves out GPU 1: it is busy"));
  EXPECT_EQ(open({}, 4), 1U);
  EXPECT_EQ(warnings.size(), 1U);
  EXPECT_EQ(open({}, 2), 1U);
  EXPECT_THAT(warnings, ElementsAre());
  EXPECT_THROW(open({0, 1}, {}), Error);
}

}  // namespace convoy::test
