#include <boost/json.hpp>
#include <boost/program_options.hpp>
#include <fmt/format.h>
#include <fstream>
#include <iostream>

#include "bench/cases.hpp"
#include "report/wording.hpp"

namespace convoy::bench {
namespace {

namespace po = boost::program_options;

void printRow(const Case& one, const Figures& figures) {
  std::string row = fmt::format("{:<19}", one.name);
  for (const auto& [name, value] : figures) {
    row += fmt::format("  {} {:.{}f}", name, value, value < 100 ? 2 : 0);
    if (one.unit.empty() && name != "convoy")
      row += fmt::format(" ({:.2f} x)", figures[0].second / value);
  }
  std::cout << row << (one.unit.empty() ? "" : "  [" + one.unit + "]") << '\n' << std::flush;
}

int runCases(const Settings& wanted, const Settings& extra, const std::string& jsonFile) {
  std::vector<Case> cases = comparisons();
  std::ranges::move(fileCases(), std::back_inserter(cases));
  std::ranges::move(records(), std::back_inserter(cases));
  Settings names;
  for (const Case& one : cases) names.push_back(one.name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0)
      throw po::error("there is no case " + name + detail::suggestion(name, names));
  }

  Workloads loads;
  loads.extra = extra;
  const std::optional<std::string> noGpu = detail::whyNoGpu();
  fmt::print("{}; {} cores. In events a second, with Convoy's ratio to each baseline:\n",
             noGpu ? "No GPU: " + *noGpu
                   : loads.job("chain", "cuda").convoySetup().devices[0]->traits().name,
             threadCounts({INT32_MAX})[0]);
  boost::json::object results;
  for (const Case& one : cases) {
    const bool named = std::ranges::count(wanted, one.name) > 0;
    if (named && one.needsGpu && noGpu) throw Error(one.name + " needs a GPU");
    if (!named && (!wanted.empty() || (one.needsGpu && noGpu))) continue;
    const Figures figures = one.run(loads);
    printRow(one, figures);
    results[one.name] = boost::json::object(figures.begin(), figures.end());
  }
  if (!jsonFile.empty() && !(std::ofstream(jsonFile) << results << '\n' << std::flush))
    throw Error("cannot write " + jsonFile);
  return 0;
}

}  // namespace
}  // namespace convoy::bench

int main(int argc, char** argv) try {
  using namespace convoy::bench;
  Settings wanted, extra;
  std::string jsonFile;
  po::options_description options("convoy-bench measures Convoy against hand-written baselines");
  options.add_options()("help,h", "Show this text")("case", po::value(&wanted)->value_name("NAME"),
                                                    "Run this case alone; may be repeated")(
      "set", po::value(&extra)->value_name("KEY=VALUE"), "Set a key of every config")(
      "json", po::value(&jsonFile)->value_name("FILE"), "Write the figures to this file too");
  po::variables_map given;
  po::store(po::command_line_parser(argc, argv).options(options).positional({}).run(), given);
  po::notify(given);
  if (!given.contains("help")) return runCases(wanted, extra, jsonFile);
  std::cout << options;
  return 0;
} catch (const std::exception& error) {
  std::cerr << "convoy-bench: " << error.what() << '\n';
  return dynamic_cast<const boost::program_options::error*>(&error) != nullptr ? 2 : 1;
}
