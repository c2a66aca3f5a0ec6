#pragma once

#include <convoy/detail/module_type.hpp>

#include "cuda/plain_kernel.hpp"

namespace convoy::cuda {

/// See `Device::makeEventStreams`. `card` has to outlive the result.
std::unique_ptr<detail::EventStreams> makeModuleStreams(detail::BatchStream& batch,
                                                        CardKernels& card,
                                                        const detail::ModuleType& type,
                                                        bool merges);

}  // namespace convoy::cuda
