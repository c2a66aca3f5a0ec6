#pragma once

#include <convoy/detail/callback.hpp>

namespace convoy::cuda {

/// From now on the wrappers in all libraries hand their calls to this plugin.
void installHandlers();

/// Calls `work`, and returns whether it has enqueued anything through the wrappers.
bool enqueuesWork(const detail::Callback<void()>& work);

}  // namespace convoy::cuda
