#include "program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <convoy/services/plugin_notes.hpp>

#include "commands.hpp"
#include "job/job_runner.hpp"
#include "loading/installation.hpp"
#include "report/describe.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

int print(const std::string& text) {
  printResult(text);
  return 0;
}

int checkCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job"});
  Job job = jobFor(line, console);
  job.check();
  if (!job.convoySetup().quiet) console.log()(Level::Info, line.arguments[0] + " is valid");
  return 0;
}

int graphCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"job"});
  return print(JobRunner(jobFor(line, console).convoySetup()).graph());
}

/// `list`, and `describe`.
int typesCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"plugins"});
  const bool list = line.command == "list";
  if (line.arguments.size() != (list ? 0 : 1)) {
    throw ConfigError(list ? "'convoy list' takes no arguments"
                           : "'convoy describe' takes one module type; 'convoy list' shows them");
  }
  std::string text;
  try {
    Registry registry;
    line.loadPlugins(registry, console.log());
    if (!list) registry.loadOptionalFor(line.arguments[0]);
    for (const PluginNotes& plugin : pluginNotes()) {
      if (list && plugin.isBuilt()) registry.loadOptionalFor(plugin.source);
    }
    text = list ? listModules(registry) : describeModule(registry.module(line.arguments[0]));
  } catch (const Error& error) {
    throw ConfigError(error.what());
  }
  return print(text);
}

/// The next file to be opened would take the number of a closed descriptor, and get its text. The
/// stand-in is open the wrong way round, so that using it still fails.
void fillClosedDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int dispatch(const CommandLine& line, Console& console) {
  if (line.flag("help") || line.command == "help") return print(CommandLine::help());
  if (line.flag("version")) return print(fmt::format("convoy {}\n", version()));
  const std::map<std::string, int (*)(const CommandLine&, Console&)> commands{
      {"run", runCommand},         {"check", checkCommand}, {"graph", graphCommand},
      {"compare", compareCommand}, {"list", typesCommand},  {"describe", typesCommand},
      {"merge", mergeCommand},     {"new", newCommand},     {"inspect", inspectCommand},
      {"plot", plotCommand}};
  if (const auto found = commands.find(line.command); found != commands.end())
    return found->second(line, console);
  if (line.command.empty()) throw ConfigError("no command is given; 'convoy --help' lists them");
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const auto& [name, function] : commands) names.push_back(name);
  throw ConfigError(
      fmt::format("unknown command '{}'{}", line.command, suggestion(line.command, names)));
}

}  // namespace

int runProgram(int argc, const char* const* argv) {
  fillClosedDescriptors();
  Console console;
  try {
    return dispatch(CommandLine(argc, argv), console);
  } catch (...) {
    return console.fail();
  }
}

}  // namespace convoy::detail
