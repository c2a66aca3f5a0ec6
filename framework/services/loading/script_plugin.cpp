#include "loading/script_plugin.hpp"

#include <atomic>
#include <fmt/format.h>

#include "coverage/digest.hpp"
#include "loading/environment.hpp"

namespace convoy::detail {

namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a process has one or none
std::atomic<Interpreter> interpreterOfProcess = nullptr;

}  // namespace

void setInterpreter(Interpreter interpreter) { interpreterOfProcess = interpreter; }

std::shared_ptr<const Plugin> runScript(const std::filesystem::path& file) {
  if (const Interpreter interpreter = interpreterOfProcess) return interpreter(file);
  throw Error(fmt::format(
      "{} needs the convoy command of the Python package, which 'pip install .' in Convoy's "
      "source folder installs",
      file.string()));
}

std::string identityOfScript(const std::filesystem::path& file) {
  return "script-" + Digest().add(contentsOfFile(file)).hex();
}

}  // namespace convoy::detail
