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

TEST(BatchSizer, DoesNotShrinkBatchesThatWaitForEachOther) {
  constexpr int nodes = 20, threads = 16;
  constexpr double eachBatch = threads * nodes * 5e-6, eachEvent = 1e-6;
  detail::BatchSizer sizer({.threads = threads, .nodes = nodes});
  for (int batch = 0; batch < 100; ++batch) {
    const int events = sizer.batchSize();
    sizer.completed(events, eachBatch + events * eachEvent, std::size_t{200} * events, 1U << 30);
  }
  EXPECT_GT(sizer.batchSize() * eachEvent, eachBatch);
}

TEST(BatchSizer, GivesLongKernelsEnoughEventsToFillACard) {
  const auto sizeAfter = [](double firstWait, double laterWait, std::size_t memory) {
    detail::BatchSizer sizer({.threads = 16, .asynchronous = true});
    for (int batch = 0; batch < 10; ++batch) {
      const int events = sizer.batchSize();
      sizer.waited(batch == 0 ? firstWait : laterWait);
      sizer.completed(events, events * 1e-4, std::size_t{8 << 20} * events, memory);
    }
    return sizer.batchSize();
  };
  EXPECT_EQ(sizeAfter(0.1, 0.1, 1ULL << 37), 128);
  EXPECT_EQ(sizeAfter(0.001, 0.1, 1ULL << 37), 32) << "later batches only queue";
  EXPECT_EQ(sizeAfter(0.1, 0.1, 1ULL << 34), 16) << "no more fit";
}

TEST(BatchSizer, GivesLongKernelsAllSlotsAfterOneBatch) {
  const auto inFlightAfter = [](double wait) {
    detail::BatchSizer sizer({.threads = 16, .asynchronous = true});
    sizer.waited(wait);
    sizer.completed(4, 1e-4, 4096, 1U << 30);
    return sizer.allowedInFlight();
  };
  EXPECT_EQ(inFlightAfter(0.1), 40);
  EXPECT_EQ(inFlightAfter(0.001), 5);
}

}  // namespace convoy::test
