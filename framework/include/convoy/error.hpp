#pragma once

#include <stdexcept>

namespace convoy {

/// What Convoy throws. A module may throw this or anything else: the job adds the module's label
/// and the event to the message.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A mistake in the config or the command line, which is found before the first event.
class ConfigError : public Error {
 public:
  using Error::Error;
};

}  // namespace convoy
