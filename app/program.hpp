#pragma once

namespace convoy::detail {

/// The `convoy` command. Returns its exit status.
int runProgram(int argc, const char* const* argv);

}  // namespace convoy::detail
