/// The test kit, for GoogleTest:
///
///     CONVOY_TEST(Calibrate, MultipliesByTheGain) {
///       convoy::TestJob job(device, "modules.gev = {type='Calibrate', hits='source', gain=2}");
///       job.feed<Hits>("hits", {{{7, 1.5F}}, {}});
///       const auto& out = job.keep<Hits>("gev");
///       job.run();
///       EXPECT_EQ(out[0][0].energy, 3.0F);
///     }
#pragma once

#include <gtest/gtest.h>

#include <convoy/test_job.hpp>

/// Declares three tests from one body, in which `device` is "cpu", "simulated" and "cuda". Without
/// a GPU the last is skipped, or fails if `CONVOY_REQUIRE_GPU` is 1.
#define CONVOY_TEST(Suite, Name)                                          \
  static void convoyTest##Suite##Name(const std::string& device);         \
  TEST(Suite, Name##_cpu) { convoyTest##Suite##Name("cpu"); }             \
  TEST(Suite, Name##_simulated) { convoyTest##Suite##Name("simulated"); } \
  TEST(Suite, Name##_cuda) {                                              \
    CONVOY_SKIP_WITHOUT_GPU();                                            \
    convoyTest##Suite##Name("cuda");                                      \
  }                                                                       \
  static void convoyTest##Suite##Name(const std::string& device)

/// The first statement of a test that needs a GPU.
#define CONVOY_SKIP_WITHOUT_GPU()                                       \
  if (const auto convoyWhyNot = ::convoy::detail::whyNoGpu()) {         \
    if (::convoy::detail::gpuRequired()) GTEST_FAIL() << *convoyWhyNot; \
    GTEST_SKIP() << *convoyWhyNot;                                      \
  }                                                                     \
  static_cast<void>(0)
