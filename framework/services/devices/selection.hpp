#pragma once

#include "config/pipeline.hpp"
#include "device/card.hpp"

namespace convoy::detail {

/// Opens the devices that the job asks for, and tells the user which and why. Throws `ConfigError`
/// if they are not there, or a module cannot run on them. An MPI rank opens only the card that
/// falls to its `localRank`.
Cards openCards(const Pipeline& pipeline, std::optional<int> localRank = {});

/// Opens CUDA cards, all if `ordinals` is empty. Throws `Error` to say why there are none.
Cards openCudaCards(const Registry& registry, std::vector<int> ordinals,
                    std::optional<int> localRank = {});

/// Throws `ConfigError` if a module cannot run on that kind of device.
void checkModulesSuit(const Pipeline& pipeline, const std::string& kind);

}  // namespace convoy::detail
