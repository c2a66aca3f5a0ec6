#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fstream>

#include "commands.hpp"
#include "config/files.hpp"
#include "histogram/plot_request.hpp"
#include "loading/installation.hpp"
#include "loading/library.hpp"
#include "report/wording.hpp"
#include "signals.hpp"

namespace convoy::detail {

namespace {

using histogram::PlotRequest;

/// `given` is a file, a pattern, or FILE.root:NAME.
void addPlotInputs(const std::string& given, Files& files, PlotRequest& request) {
  const std::size_t ending = given.rfind(".root:");
  const bool named = ending != std::string::npos && !std::filesystem::exists(given);
  const std::size_t colon = named ? given.find(':', ending) : given.size();
  const std::string name = named ? given.substr(colon + 1) : "";
  for (const std::filesystem::path path : files.addInput(given.substr(0, colon), {}, true))
    request.inputs.push_back({path, name, ""});
}

bool differ(const std::vector<std::string>& names) {
  return std::ranges::adjacent_find(names, std::not_equal_to()) != names.end();
}

/// The name of each path's folder, at the innermost level at which they differ.
std::vector<std::string> differingFolders(std::vector<std::filesystem::path> paths) {
  for (;;) {
    std::vector<std::string> names;
    names.reserve(paths.size());
    for (std::filesystem::path& path : paths)
      names.push_back((path = path.parent_path()).filename());
    if (differ(names) || names[0].empty()) return names;
  }
}

/// As much of each input's name as tells it from the others.
void labelPlotInputs(const CommandLine& line, std::vector<PlotRequest::Input>& inputs) {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> stems, histograms;
  for (const PlotRequest::Input& input : inputs) {
    stems.push_back(paths.emplace_back(input.path).stem());
    histograms.push_back(input.histogram);
  }
  for (const std::vector<std::string>& parts : {differingFolders(paths), stems, histograms}) {
    if (!differ(parts)) continue;
    for (std::size_t index = 0; const std::string& part : parts) {
      std::string& label = inputs[index++].label;
      label += (part.empty() || label.empty() ? "" : " ") + part;
    }
  }
  std::size_t next = 0;
  for (const auto& [flag, value] : line.flags) {
    if (flag != "label") continue;
    if (next == inputs.size()) throw Error("there are more --label flags than histograms");
    inputs[next++].label = value;
  }
}

}  // namespace

int plotCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"label", "title", "x-label", "y-label", "log-y", "no-ratio", "unit-area"});
  if (line.arguments.size() < 2 || !line.arguments[0].ends_with(".svg"))
    throw ConfigError(
        "'convoy plot' takes the .svg file to write, and then the histograms to show");
  Files files;
  std::string picture;
  try {
    PlotRequest request{{},
                        line.flag("title"),
                        line.flag("x-label"),
                        line.flag("y-label"),
                        line.flag("log-y").has_value(),
                        !line.flag("no-ratio"),
                        line.flag("unit-area").has_value()};
    for (const std::string& given : std::span(line.arguments).subspan(1))
      addPlotInputs(given, files, request);
    files.requireRegularInputs("plot");
    labelPlotInputs(line, request.inputs);
    // In 'convoy plot *.svg' the first input takes the place of the output, and would be lost.
    if (fileBeginsWith(line.arguments[0],
                       R"(<svg xmlns="http://www.w3.org/2000/svg" class="convoy-histogram-)"))
      throw Error(
          line.arguments[0] +
          " holds a histogram; the first file named is the one to write, so choose another name");
    files.addOutput(line.arguments[0], {}, "plot");
    const Library plugin(installationRoot() / "lib/convoy/histogram.so");
    picture = (*static_cast<const histogram::Plotter*>(plugin.call("convoyPlotter")))(request);
  } catch (const Error& error) {
    throw ConfigError(error.what());
  }
  reportWriteSignalsAsErrors();
  withFinalNames(files, [&] {
    files.create();
    std::ofstream file(files.outputs()[0].temporary, std::ios::app);
    if (!(file << picture).flush())
      throw Error(fmt::format("cannot write {}: {}", line.arguments[0], std::strerror(errno)));
    files.publish(false);
  });
  console.log()(Level::Info, "wrote " + line.arguments[0]);
  return 0;
}

}  // namespace convoy::detail
