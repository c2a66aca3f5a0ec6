#include <convoy/test_job.hpp>

#include "devices/selection.hpp"

namespace convoy::detail {

std::optional<std::string> whyNoGpu() {
  try {
    Registry registry;
    registry.loadDefaults([](Level /*level*/, const std::string& /*message*/) {});
    openFirstCudaGpu(registry);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

bool gpuRequired() {
  const char* value = std::getenv("CONVOY_REQUIRE_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

}  // namespace convoy::detail
