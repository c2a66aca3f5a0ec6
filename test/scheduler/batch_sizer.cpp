#include "scheduler/batch_sizer.hpp"

#include <gtest/gtest.h>

namespace convoy::test {

TEST(BatchSizer, OutgrowsTheFixedCostOfALongChain) {
  constexpr int nodes = 1000;
  constexpr double eachBatch = nodes * 2e-6, eachEvent = nodes * 50e-9;
  detail::BatchSizer sizer({.threads = 4, .nodes = nodes});
  for (int batch = 0; batch < 10; ++batch) {
    const int events = sizer.batchSize();
    sizer.completed(events, eachBatch + events * eachEvent, std::size_t{16} * nodes * events,
                    1U << 30);
  }
  EXPECT_GT(sizer.batchSize() * eachEvent, 5 * eachBatch);
}

}  // namespace convoy::test
