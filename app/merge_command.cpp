#include <algorithm>
#include <fmt/format.h>

#include <convoy/services/coverage.hpp>
#include <convoy/services/plugin_notes.hpp>

#include "base/text.hpp"
#include "commands.hpp"
#include "config/files.hpp"
#include "io/endings.hpp"
#include "report/json.hpp"
#include "report/totals.hpp"
#include "signals.hpp"

namespace convoy::detail {

namespace {

void mergeReports(const MergeRequest& request) {
  std::vector<std::pair<std::string, Report>> reports;
  reports.reserve(request.inputs.size());
  for (const std::string& input : request.inputs) reports.emplace_back(input, readReport(input));
  writeReport(joinReports(reports, CoveredMerge::of(request).joining()), request.output);
}

const ModuleType& writerOf(Registry& registry, const std::string& path) {
  static const ModuleType reports{.name = "--report", .merge = mergeReports};
  if (isReport(path)) return reports;
  const PluginNotes* format = pluginForContents(InputPlace{path}.start());
  const bool optional = format != nullptr && format->optional;
  if (optional && format->isBuilt()) registry.loadOptionalFor(format->writer);
  // A user's own sink comes first, since it may write a format that Convoy knows too.
  for (const bool own : {false, true}) {
    if (own && optional) format->library();  // Throws if the plugin is missing.
    for (const auto& [name, known] : registry.modules()) {
      if (known.isConvoys() == own && known.type->wrote != nullptr && known.type->wrote(path))
        return *known.type;
    }
  }
  throw Error(fmt::format(
      "{} is not a file that a loaded sink writes and can merge; --plugins loads your own{}", path,
      registry.unavailable()));
}

/// Nothing is converted, which someone who gives the ending of another format would expect.
void checkEnding(const std::filesystem::path& output, const std::filesystem::path& input) {
  const std::string ending = formatOfEnding(output);
  const PluginNotes* contents = pluginForContents(InputPlace{input}.start());
  std::string own =
      contents != nullptr && !contents->magic.empty() ? contents->title : formatOfEnding(input);
  if (isReport(input)) own = "JSON";
  if (ending == own || (ending.empty() && own != "SVG") || output.extension() == input.extension())
    return;
  throw Error(fmt::format("{} would get the format of {}; give it the same ending", output.string(),
                          input.string()));
}

}  // namespace

int mergeCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"plugins", "force"});
  if (line.arguments.size() < 2)
    throw ConfigError("'convoy merge' takes the file to write, and then those to join");
  Registry registry;
  Files files;
  std::vector<std::string> inputs;
  const ModuleType* writer = nullptr;
  try {
    line.loadPlugins(registry, console.log());
    std::set<std::filesystem::path> seen;
    for (const std::string& given : std::span(line.arguments).subspan(1))
      std::ranges::copy(files.addInput(given, {}, true), std::back_inserter(inputs));
    files.requireRegularInputs("merge");
    for (const std::string& input : inputs) {
      if (!seen.insert(std::filesystem::canonical(input)).second)
        throw Error(fmt::format("{} is given twice", input));
      const ModuleType& type = writerOf(registry, input);
      if (writer != nullptr && writer != &type)
        throw Error(fmt::format("{} is a file of {}, and {} of {}", inputs[0], writer->name, input,
                                type.name));
      writer = &type;
    }
    checkEnding(line.arguments[0], inputs[0]);
    // In 'convoy merge *.csv' the first input takes the place of the output, and would be lost.
    if (const Files::Output output = files.addOutput(line.arguments[0], {}, "merge");
        std::filesystem::is_regular_file(output.name)) {
      throw Error(
          fmt::format("{} exists; the first file named is the one to write, so remove it or choose "
                      "another name",
                      output.name.string()));
    }
  } catch (const Error& error) {
    throw ConfigError(error.what());
  }
  reportWriteSignalsAsErrors();
  withFinalNames(files, [&] {
    const Files::Output& output = files.outputs()[0];
    const CoveredMerge request{
        {inputs, output.temporary, false,
         [&](const std::string& message) { console.log()(Level::Warning, message); },
         line.flag("force").has_value()}};
    const Coverage beside = joinCoveragesBeside(inputs, request.joining());
    files.create();
    writer->merge(request);
    if (!output.direct()) writeCoverageBeside(output.name, output.temporary, beside);
    files.publish(false);
  });
  console.log()(Level::Info,
                fmt::format("joined {} files into {}", inputs.size(), line.arguments[0]));
  return 0;
}

}  // namespace convoy::detail
