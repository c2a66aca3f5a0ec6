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

/// As much of each input's name as tells it from the others.
void labelPlotInputs(const CommandLine& line, std::vector<PlotRequest::Input>& inputs) {
  const auto differ = [&](const auto& part) {
    return std::ranges::any_of(inputs,
                               [&](const auto& input) { return part(input) != part(inputs[0]); });
  };
  const auto folder = [](const auto& input) {
    return std::filesystem::path(input.path).parent_path().filename().string();
  };
  const auto stem = [](const auto& input) {
    return std::filesystem::path(input.path).stem().string();
  };
  const auto name = [](const auto& input) { return input.histogram; };
  for (PlotRequest::Input& input : inputs) {
    for (const std::string& part :
         {differ(folder) ? folder(input) : "", differ(stem) ? stem(input) : "",
          differ(name) ? name(input) : ""})
      input.label += (part.empty() || input.label.empty() ? "" : " ") + part;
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
