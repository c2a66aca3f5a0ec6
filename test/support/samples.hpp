/// Small generated samples whose weights, numbers and cross-sections a test chooses.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/jobs.hpp"

namespace convoy::test {

/// An event with a photon for each `px`.
struct ToyEvent {
  int number = 0;
  std::string weights = "1";
  std::vector<double> px{10};
};

inline std::vector<ToyEvent> numbered(int count, double px = 10) {
  std::vector<ToyEvent> events(count);
  for (int number = 0; number < count; ++number) events[number] = {number, "2", {px + number}};
  return events;
}

/// `crossSection` is what follows "GenCrossSection" in each event.
inline std::string toyHepMC(const std::vector<ToyEvent>& events,
                            const std::string& crossSection = "100 1",
                            const std::string& weightNames = "Default") {
  std::string text = "HepMC::Asciiv3-START_EVENT_LISTING\nW " + weightNames + "\n";
  for (const auto& [number, weights, px] : events) {
    text += fmt::format("E {} 0 {}\nW {}\nA 0 GenCrossSection {}\n", number, px.size(), weights,
                        crossSection);
    for (const double value : px) text += fmt::format("P 1 0 22 {0} 0 0 {0} 0 1\n", value);
  }
  return text + "HepMC::Asciiv3-END_EVENT_LISTING\n";
}

/// A folder with the config h.toml, which bins `px` of the source's first table into h.csv.
struct BinningFolder : Folder {
  explicit BinningFolder(const std::string& keys = "", const std::string& modules = "") {
    write("h.toml", fmt::format(R"(
        source.type = "HepMCSource"
        [modules]
        h = {{type = "Histogram", table = "source", column = "px", edges = [0, 15, 100], file = "h.csv"{}{}}}
        {})",
                                keys.empty() ? "" : ", ", keys, modules));
  }

  /// Over all bins.
  double sumOf(std::size_t column, const std::string& file) const {
    double sum = 0;
    for (const std::vector<double>& bin : numbersIn(readBins(file))) sum += bin.at(column);
    return sum;
  }
  double sumW(const std::string& file = "h.csv") const { return sumOf(2, file); }
  double sumW2(const std::string& file = "h.csv") const { return sumOf(4, file); }
  /// The message of a command that has to fail.
  std::string refusal(const std::string& command) const {
    const Outcome outcome = run(command);
    return outcome.status == 1 || outcome.status == 2 ? outcome.err : "not refused";
  }
};

/// Modules for a `BinningFolder` that write a skim, and the start of a command that reads skims.
inline constexpr const char* skimming = R"(
    cut = {type = "Cut", where = "sum(source.px) > 12"}
    skim = {type = "Hdf5Writer", when = "cut", tables = ["source"], file = "skim.h5"})";
inline constexpr const char* ofSkims =
    "convoy run h.toml --set source.type=Hdf5Source --output-dir read ";

}  // namespace convoy::test
