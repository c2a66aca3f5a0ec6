#include "skeleton.hpp"

#include <convoy/testing.hpp>

CONVOY_TEST(Skeleton, MultipliesEnergiesByTheGain) {
  convoy::TestJob job(device, R"(modules.hits = {type = "Skeleton", hits = "source", gain = 2})");
  job.feed<SkeletonHits>("hits", {{{7, 1.5F}, {8, 4.0F}}, {}});  // Two events, the second empty.
  const auto& hits = job.keep<SkeletonHits>("hits");
  job.run();
  ASSERT_EQ(hits.size(), 2U);
  EXPECT_EQ(hits[0], (std::vector<SkeletonHits::Row>{{7, 3.0F}, {8, 8.0F}}));
  EXPECT_TRUE(hits[1].empty());
}
