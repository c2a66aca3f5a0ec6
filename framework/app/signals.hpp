#pragma once

#include <atomic>

namespace convoy::detail {

/// Handles SIGINT and SIGTERM from now on. The first sets the returned word to its number; the
/// second ends the process at once.
const std::atomic<int>& catchStopSignals();

/// Makes a closed pipe or a limit on file size an error of the write that met it, so that the
/// program can clean up and say why. `catchStopSignals` does this too.
void reportWriteSignalsAsErrors();

}  // namespace convoy::detail
