/// The commands of `convoy`. Each returns the exit status, or throws.
#pragma once

#include "command_line.hpp"
#include "console.hpp"
#include "run/control.hpp"

namespace convoy::detail {

int runCommand(const CommandLine& line, Console& console);
int compareCommand(const CommandLine& line, Console& console);
int mergeCommand(const CommandLine& line, Console& console);
int newCommand(const CommandLine& line, Console& console);

/// For any command that runs a job: a stuck module ends the process, and a fault prints a replay.
Control controlFor(const CommandLine& line, Console& console);

}  // namespace convoy::detail
