#include "support/jobs.hpp"

#include <fmt/format.h>

#include "devices/cpu_device.hpp"

namespace convoy::test {

TestJob makeJob(const std::string& device, const std::string& config) {
  TestJob job(device, config);
  job.convoySetup().config.addPlugin(testModules());
  return job;
}

std::string errorOf(TestJob& job) {
  try {
    job.run();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

const Report::NodeStats& statsOf(TestJob& job, const std::string& label) {
  for (const Report::Row& row : job.report().rows) {
    if (row.label == label) return row.stats;
  }
  throw std::runtime_error("the report has no row " + label);
}

WordEvents randomWords(int events, int least, int most, std::uint64_t seed) {
  Random random(seed);
  WordEvents all(events);
  for (auto& words : all) {
    words.resize(least + random() % (most - least + 1));
    auto word = static_cast<std::uint32_t>(random());
    for (Words::Row& row : words) row.word = word = examples::step(word ^ word >> 15, 1);
  }
  return all;
}

WordEvents stepped(WordEvents events, const std::vector<std::uint32_t>& addends) {
  for (auto& words : events) {
    for (Words::Row& row : words) {
      for (const std::uint32_t addend : addends) row.word = examples::step(row.word, addend);
    }
  }
  return events;
}

std::string chainOf(int modules, const std::string& type) {
  std::string config;
  for (int i = 1; i <= modules; ++i) {
    config += fmt::format("modules.step{0} = {{type = '{1}', words = '{2}', addend = {0}}}\n", i,
                          type, i == 1 ? "source" : fmt::format("step{}", i - 1));
  }
  return config;
}

std::unique_ptr<detail::Device> openDevice(const std::string& kind,
                                           const detail::Simulation& simulation) {
  if (kind == "cpu") return detail::makeCpuDevice();
  if (kind == "simulated") return detail::makeSimulatedDevice(simulation);
  detail::Registry registry;
  registry.loadDefaults({});
  return registry.device(kind)->open(0);
}

detail::PooledDevice& addDevice(TestJob& job, std::unique_ptr<detail::Device> device) {
  return *job.convoySetup().devices.emplace_back(
      std::make_shared<detail::PooledDevice>(std::move(device)));
}

Spy& addSpy(TestJob& job, const std::string& kind) {
  return static_cast<Spy&>(addDevice(job, std::make_unique<Spy>(openDevice(kind))).backend());
}

}  // namespace convoy::test
