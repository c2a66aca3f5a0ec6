#include "command_line.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options.hpp>
#include <fmt/format.h>
#include <sstream>

#include <convoy/services/url_reader.hpp>

#include "config/inputs.hpp"
#include "config/job_options.hpp"
#include "loading/source_plugin.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

namespace po = boost::program_options;

constexpr const char* usage =
    R"(Convoy runs physics events through a pipeline of modules, on a GPU or the CPU.

Usage:
  convoy run CONFIG [INPUT...]      Run a job. INPUTs replace the source's files
  convoy check CONFIG [INPUT...]    Check a config without running it
  convoy graph CONFIG               Print the pipeline in Graphviz's DOT language
  convoy compare CONFIG [INPUT...]  Run on two devices and compare every table
  convoy inspect FILE               Show the tables, columns and number of events of an input
  convoy merge OUTPUT INPUT...      Join the output files of several jobs
  convoy plot OUTPUT INPUT...       Draw histograms in one SVG picture, with their ratios to the first
  convoy list                       List the module types
  convoy describe TYPE              Show a type's inputs, outputs and parameters
  convoy new NAME                   Write a producer, its test and a config into the folder NAME

Exit status: 0 done, 1 failed while running, 2 bad config or command line, 128+N signal N.
)";

std::string flagOf(const ParameterSpec& key) { return boost::replace_all_copy(key.name, "_", "-"); }

const ParameterSpec* keyOf(const JobOptions& job, const std::string& flag) {
  for (const ParameterSpec* key : job.convoyParameters) {
    if (flagOf(*key) == flag) return key;
  }
  return nullptr;
}

po::options_description options() {
  constexpr unsigned width = 100;
  const auto value = [](const char* name) { return po::value<std::string>()->value_name(name); };
  po::options_description job("Each key of [job] is a flag", width);
  const JobOptions keys;
  for (const ParameterSpec* key : keys.convoyParameters) {
    constexpr std::array names{"", "N", "X", "VALUE", "FILE", "FILE"};
    if (key->kind == ValueKind::Bool) {
      job.add_options()(flagOf(*key).c_str(), key->description.c_str());
    } else {
      job.add_options()(flagOf(*key).c_str(), value(names.at(static_cast<std::size_t>(key->kind))),
                        key->description.c_str());
    }
  }
  po::options_description run("For run", width);
  run.add_options()("replay", "Keep no output, and leave out the config's shard, mpi and resume");
  po::options_description compare("For compare", width);
  compare.add_options()("against", value("DEVICE"),
                        "The device to compare --device with; cpu if not set. Or unmerged, for the "
                        "same device with gpu.stream() in place of gpu.mergedStream()")(
      "relative", value("X"),
      "The difference allowed, as a share of the value; 1e-9 for double and 1e-5 for float if not "
      "set")("absolute", value("X"), "The difference allowed on top of that; 0 if not set")(
      "unordered", "Sort each table's rows first, for kernels that append");
  po::options_description plot("For plot", width);
  plot.add_options()("label", value("TEXT"),
                     "The name in the legend; give it once for each histogram")(
      "title", value("TEXT"), "Above the plot")("x-label", value("TEXT"),
                                                "That of the first histogram if not set")(
      "y-label", value("TEXT"), "The same")("log-y", "Make the vertical axis logarithmic")(
      "no-ratio", "Leave out the panel of ratios")(
      "unit-area", "Scale each histogram to a sum of 1, to compare shapes");
  po::options_description all("Flags", width);
  all.add_options()("help,h", "Show this text")("version", "Show Convoy's version")(
      "set", value("KEY=VALUE"), "Set a key of the config, as in modules.jets.radius=0.8");
  return all.add(job).add(run).add(compare).add(plot);
}

}  // namespace

CommandLine::CommandLine(int argc, const char* const* argv)
    : program_(argc > 0 ? argv[0] : "convoy") {
  const po::options_description known = options();
  try {
    // An abbreviation that works today could become ambiguous with the next release's flags.
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    for (const po::option& option :
         po::command_line_parser(argc, argv).options(known).style(style).run().options) {
      const std::string value = option.value.empty() ? "" : option.value[0];
      if (option.position_key < 0) {
        flags.emplace_back(option.string_key, value);
      } else if (option.position_key == 0) {
        command = value;
      } else {
        arguments.push_back(value);
      }
    }
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : known.options()) names.push_back("--" + option->long_name());
    const std::string given = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw ConfigError(fmt::format("unknown flag {}{}", given, suggestion(given, names)));
  } catch (const po::error& error) {
    throw ConfigError(error.what());
  }
}

void CommandLine::applyTo(Config& config) const {
  if (arguments.size() > 1)
    config.setList({"source", "files"}, {arguments.begin() + 1, arguments.end()});
  const JobOptions job;
  for (const auto& [name, value] : flags) {
    const ParameterSpec* key = keyOf(job, name);
    if (name == "set") config.set(value);
    if (key == nullptr) continue;
    if (key == &job.plugins) {
      config.addPlugin(value);
    } else if (key->kind == ValueKind::Bool) {
      config.set("job." + key->name + "=true");
    } else if (key->kind == ValueKind::Integer || key->kind == ValueKind::Real) {
      config.set("job." + key->name + "=" +
                 (key->list && !value.starts_with('[') ? "[" + value + "]" : value));
    } else {
      config.setText({"job", key->name}, value);
    }
  }
}

std::optional<std::string> CommandLine::flag(const std::string& name) const {
  std::optional<std::string> last;
  for (const auto& [given, value] : flags) {
    if (given == name) last = value;
  }
  return last;
}

void CommandLine::allowOnly(const std::vector<std::string>& allowed) const {
  const JobOptions job;
  const auto listed = [&](const std::string& name) {
    return std::ranges::find(allowed, name) != allowed.end();
  };
  for (const auto& [name, value] : flags) {
    if (listed(name) || (listed("job") && (name == "set" || keyOf(job, name) != nullptr))) continue;
    throw ConfigError(fmt::format("'convoy {}' does not take --{}", command, name));
  }
}

void CommandLine::loadPlugins(Registry& registry, const Log& log) const {
  registry.loadDefaults(log);
  registry.loadExamples();
  for (const auto& [name, path] : flags) {
    if (name == "plugins") loadListedPlugin(registry, path, log);
  }
}

std::string CommandLine::forReplay() const {
  std::string text = shellWord(program_) + " " + command;
  for (const std::string& argument : arguments)
    text += " " + shellWord(isRemoteUrl(argument) ? nameOfUrl(argument) : argument);
  const JobOptions job;
  for (const auto& [name, value] : flags) {
    const ParameterSpec* key = keyOf(job, name);
    if (key == &job.skipEvents || key == &job.maxEvents || key == &job.debug) continue;
    if (key == &job.shard || key == &job.mpi || key == &job.resume) continue;
    const bool isSwitch = key != nullptr ? key->kind == ValueKind::Bool : value.empty();
    if (name != "replay")
      text += " --" + name + (isSwitch ? "" : " " + shellWord(withoutSecrets(value)));
  }
  return command == "run" ? text + " --replay" : text;
}

std::string CommandLine::help() {
  std::ostringstream text;
  text << usage << '\n' << options();
  return text.str();
}

}  // namespace convoy::detail
