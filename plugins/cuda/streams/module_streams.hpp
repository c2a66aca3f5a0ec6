#pragma once

#include <convoy/detail/module_type.hpp>

#include "cuda/plain_kernel.hpp"

namespace convoy::cuda {

/// See `Device::makeEventStreams`. `GPU` has to outlive the result.
std::unique_ptr<detail::EventStreams> makeModuleStreams(detail::BatchStream& batch, GpuKernels& gpu,
                                                        const detail::ModuleType& type,
                                                        bool merges);

}  // namespace convoy::cuda
