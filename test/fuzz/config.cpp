#include "config/pipeline.hpp"
#include "plan/plan.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace convoy::detail;
  const std::string text(data, data + size);
  // A plugin would be run, and another folder's files would be opened.
  if (text.find("plugins") != std::string::npos || text.find("ReplaySource") != std::string::npos ||
      text.find_first_of("/\\~") != std::string::npos)
    return -1;
  const std::size_t firstLine = std::min(text.find('\n'), text.size());
  Config config = Config::parse(text.substr(firstLine), "fuzz.toml");
  if (firstLine > 0) config.set(text.substr(0, firstLine));
  const Pipeline pipeline(config, [](Level /*level*/, const std::string& /*message*/) {});
  const Plan plan(pipeline.instances(true), Plan::Target::Simulated);
  return 0;
} catch (const convoy::ConfigError&) {
  return 0;
}
