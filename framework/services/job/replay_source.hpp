/// The source that repeats another's events from memory. It is a service and no plugin, since it
/// runs a job of its own.
#pragma once

#include "job/job_setup.hpp"

namespace convoy::detail {

const Plugin& replaySource();

/// If the module is that source, lets it use the plugins that its job was given outside the config.
void prepareReplaySource(const JobSetup& setup, Module& module);

}  // namespace convoy::detail
