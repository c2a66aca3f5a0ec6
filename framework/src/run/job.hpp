#pragma once

#include "config/pipeline.hpp"
#include "device/card.hpp"
#include "run/control.hpp"

namespace convoy::detail {

/// Runs a pipeline, once, from `beginJob` to the renaming of its outputs. Throws `Error` if the
/// job fails; then no output has been replaced.
Report runJob(Pipeline& pipeline, const Cards& cards, const Control& control = {});

enum class Hook : std::uint8_t { Begin, End };
/// Calls `beginJob` or `endJob`, and names the module in what that throws, or if it
/// outlasts the timeout.
void callHook(const Pipeline& pipeline, const Instance& instance, Hook hook);

}  // namespace convoy::detail
