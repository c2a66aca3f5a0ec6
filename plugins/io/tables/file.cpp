#include "io/tables/file.hpp"

#include <algorithm>
#include <fmt/format.h>

#include <convoy/services/plugin_notes.hpp>

#include "io/limits.hpp"

namespace convoy::io {

void File::checkUnchanged() const {
  try {
    bytes->checkUnchanged();
  } catch (const Error& error) {
    throw Error(fmt::format("cannot read {}: {}", name, error.what()));
  }
}

const Branch* File::findBranch(std::string_view branch) const {
  const auto found = std::ranges::find(branches, branch, &Branch::name);
  return found != branches.end() ? &*found : nullptr;
}

void File::requireFormat(const std::string& title) const {
  for (const PluginNotes& plugin : pluginNotes()) {
    if (plugin.title == title && !bytes->beginsWith(plugin.magic))
      throw Error("it is not a " + title + " file; 'convoy inspect' tells what it is");
  }
}

void checkListLength(std::int64_t length) {
  if (length < 0 || length > limits::eventRows)
    throw Error(fmt::format("an event has {} values; the limit is {}", length, limits::eventRows));
}

void normaliseBools(std::span<std::byte> flags) {
  for (std::byte& flag : flags) flag = std::min(flag, std::byte{1});
}

}  // namespace convoy::io
