/// The commands of `convoy`. Each returns the exit status, or throws.
#pragma once

#include "command_line.hpp"
#include "console.hpp"

namespace convoy::detail {

int runCommand(const CommandLine& line, Console& console);
int compareCommand(const CommandLine& line, Console& console);
int inspectCommand(const CommandLine& line, Console& console);
int mergeCommand(const CommandLine& line, Console& console);
int plotCommand(const CommandLine& line, Console& console);
int newCommand(const CommandLine& line, Console& console);

/// The job that the command line describes. It prints to the console, a stuck module ends the
/// process, and the message for a device fault gives a command that replays it.
Job jobFor(const CommandLine& line, Console& console);

}  // namespace convoy::detail
