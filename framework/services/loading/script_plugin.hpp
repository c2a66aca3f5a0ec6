/// Plugins that a config lists as Python files.
#pragma once

#include <filesystem>

#include <convoy/detail/plugin.hpp>

namespace convoy::detail {

using Interpreter = std::shared_ptr<const Plugin> (*)(const std::filesystem::path&);

/// The Python package calls this when it is imported.
void setInterpreter(Interpreter interpreter);
/// Returns the types that the file defines. Throws `Error` if it fails, or if this process has no
/// interpreter.
std::shared_ptr<const Plugin> runScript(const std::filesystem::path& file);
/// Changes with the file's contents, so that an edited script does not resume a job.
std::string identityOfScript(const std::filesystem::path& file);

}  // namespace convoy::detail
