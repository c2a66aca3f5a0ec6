/// The source and the sink behind `Job::feed` and `Job::watch`.
#pragma once

#include "job/job_setup.hpp"

namespace convoy::detail {

const Plugin& memoryModules();

/// Gives a module that has just been constructed its ports and its data, if it is one of those.
void prepareMemoryModule(JobSetup& setup, const std::string& label, Module& module);

}  // namespace convoy::detail
