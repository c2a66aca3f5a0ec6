#pragma once

#include <functional>

namespace convoy::test {

/// Calls `action` while this thread captures a CUDA graph in global mode. Returns whether the
/// capture is still valid afterwards.
bool duringGlobalCapture(const std::function<void()>& action);

}  // namespace convoy::test
