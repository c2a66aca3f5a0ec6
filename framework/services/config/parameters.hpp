/// Checks a config's values against the parameters that a module declares.
#pragma once

#include "config/config.hpp"
#include "config/files.hpp"

namespace convoy::detail {

/// Assigns `value` to the parameter, or its default if `value` is null, and returns what was
/// assigned. Throws `Error` to say what is wrong. `owner` is the module's label.
Items assignParameter(ParameterSpec& parameter, const Value* value, Files& files,
                      const std::string& owner);

/// The texts of a value that is one text, or a list of them if `list`.
std::vector<std::string> textsOf(const Value& value, bool list);

/// "a number above 0", "a list of files", "one of a, b"
std::string describeType(const ParameterSpec& parameter);

/// Items as a TOML value; empty for an optional that is not set.
std::string formatItems(const ParameterSpec& parameter, const Items& items);

}  // namespace convoy::detail
