#pragma once

#include "config/pipeline.hpp"
#include "device/card.hpp"
#include "run/control.hpp"

namespace convoy::detail {

/// Runs a pipeline, once, from `beginJob` to the renaming of its outputs. Throws `ConfigError` if a
/// module does not suit the cards, and `Error` if the job fails; then no output has been replaced.
Report runJob(Pipeline& pipeline, const Cards& cards, const Control& control = {});

enum class Hook : std::uint8_t { Begin, End };
/// Calls `beginJob` or `endJob`, and names the module in what that throws.
void callHook(const Instance& instance, Hook hook);

}  // namespace convoy::detail
