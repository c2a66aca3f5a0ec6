/// Jobs in the test's own process.
#pragma once

#include <gmock/gmock.h>

#include <convoy/testing.hpp>

#include "devices/simulated_device.hpp"
#include "examples/words.hpp"
#include "job/job_setup.hpp"
#include "loading/registry.hpp"
#include "support/folder.hpp"
#include "support/spy.hpp"

namespace convoy::test {

using examples::Words;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using WordEvents = std::vector<std::vector<Words::Row>>;

/// A job that knows the test modules.
TestJob makeJob(const std::string& device, const std::string& config);
/// The message with which the job fails, or "no error".
std::string errorOf(TestJob& job);
const Report::NodeStats& statsOf(TestJob& job, const std::string& label);

/// Events of seeded random words, with sizes from `least` to `most`.
WordEvents randomWords(int events, int least, int most, std::uint64_t seed = 1);
/// What a `MultiplyAdd` for each addend makes of them.
WordEvents stepped(WordEvents events, const std::vector<std::uint32_t>& addends);
/// The modules step1 to stepN, each a `type` with its number as the addend.
std::string chainOf(int modules, const std::string& type = "MultiplyAdd");

/// "cpu", "simulated" or "cuda".
std::unique_ptr<detail::Device> openDevice(const std::string& kind,
                                           const detail::Simulation& simulation = {});
/// Makes the job run on this device, besides those added before.
detail::PooledDevice& addDevice(TestJob& job, std::unique_ptr<detail::Device> device);
Spy& addSpy(TestJob& job, const std::string& kind);

}  // namespace convoy::test

/// As CONVOY_TEST, for what has a meaning only where work is asynchronous.
#define STREAM_TEST(Suite, Name)                                          \
  static void streamTest##Suite##Name(const std::string& device);         \
  TEST(Suite, Name##_simulated) { streamTest##Suite##Name("simulated"); } \
  TEST(Suite, Name##_cuda) {                                              \
    CONVOY_SKIP_WITHOUT_GPU();                                            \
    streamTest##Suite##Name("cuda");                                      \
  }                                                                       \
  static void streamTest##Suite##Name(const std::string& device)
