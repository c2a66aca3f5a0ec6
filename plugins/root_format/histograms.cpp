#include <Compression.h>
#include <TH1D.h>
#include <TH2D.h>
#include <TList.h>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <sstream>

#include "histogram/root_histograms.hpp"
#include "io/tables/file.hpp"
#include "root_format/keys.hpp"
#include "root_format/root_file.hpp"

namespace convoy::root_format {

namespace {

using histogram::Bins;
using histogram::NamedPlots;
using histogram::Plot;

/// The name of the text among a histogram's functions that holds what ROOT has no place for.
constexpr const char* noteName = "convoy";
/// Stands between the names of a histogram and of its variation. No module's label has it.
constexpr char variationMark = '.';

constexpr std::string_view shardMark = " (shard ";

/// Each shard is scaled to the whole cross-section, so their plain sum is wrong. With a name of its
/// own for each, hadd does not add them.
std::string storedName(const std::string& name, const Bins& bins) {
  if (!bins.scaling.crossSection || !bins.coverage || bins.coverage->shards.empty()) return name;
  const Coverage::Shard& shard = *bins.coverage->shards.begin();
  return fmt::format("{}{}{} of {})", name, shardMark, shard.index, shard.count);
}

/// ROOT draws Greek letters only from their names.
std::string translated(std::string text, bool forRoot) {
  using Letter = std::pair<const char*, const char*>;
  for (const auto& [letter, name] : {Letter("η", "#eta"),
                                     {"φ", "#phi"},
                                     {"θ", "#theta"},
                                     {"μ", "#mu"},
                                     {"σ", "#sigma"},
                                     {"Δ", "#Delta"},
                                     {"×", "#times"},
                                     {"−", "#minus"}})
    boost::replace_all(text, forRoot ? letter : name, forRoot ? name : letter);
  return text;
}

int rootBinOf(const TH1& histogram, const Bins& bins, int bin) {
  const auto rows = static_cast<int>(bins.yEdges.size()) + 1;
  return histogram.GetBin(bin / rows, bin % rows);
}

std::unique_ptr<TH1> makeHistogram(const std::string& name, const Plot& plot,
                                   std::size_t variation) {
  const Bins& bins = plot.bins;
  const auto binsIn = [](const std::vector<double>& edges) {
    return static_cast<int>(edges.size()) - 1;
  };
  std::unique_ptr<TH1> made;
  if (bins.isFlat()) {
    made = std::make_unique<TH1D>(name.c_str(), "", binsIn(bins.xEdges), bins.xEdges.data());
  } else {
    made = std::make_unique<TH2D>(name.c_str(), "", binsIn(bins.xEdges), bins.xEdges.data(),
                                  binsIn(bins.yEdges), bins.yEdges.data());
  }
  // NOLINTNEXTLINE(bugprone-parent-virtual-call): TH1 would split it at ';'
  made->TNamed::SetTitle(translated(plot.title, true).c_str());
  made->SetXTitle(translated(plot.xLabel, true).c_str());
  made->SetYTitle(translated(plot.yLabel, true).c_str());
  made->SetZTitle(translated(plot.zLabel, true).c_str());
  made->Sumw2();
  double entries = 0;
  for (int bin = 0; bin < bins.size(); ++bin) {
    const histogram::Sum sum = bins.scaled(bin, variation);
    made->SetBinContent(rootBinOf(*made, bins, bin), sum.weights);
    made->GetSumw2()->SetAt(sum.squares, rootBinOf(*made, bins, bin));
    entries += static_cast<double>(bins.entries[bin]);
  }
  made->ResetStats();
  made->SetEntries(entries);
  return made;
}

/// A cross-section or a luminosity that is not set is written as 0, with the flags before them.
std::string noteOf(const Plot& plot, double entries) {
  const histogram::Scaling& scaling = plot.bins.scaling;
  return fmt::format("{:d} {:d} {:d} {:d} {} {} {} {} {}", plot.xIsInteger, plot.yIsInteger,
                     scaling.perWidth, scaling.crossSectionIsSamples,
                     scaling.crossSection.value_or(0), scaling.luminosity.value_or(0),
                     scaling.sampleSumW, entries, plot.bins.record());
}

/// Returns the record, which is empty if a release before 0.4 has written the note.
std::string applyNote(const TObject& note, double entries, Plot& plot) {
  histogram::Scaling& scaling = plot.bins.scaling;
  double crossSection = 0, luminosity = 0;
  std::istringstream text(note.GetTitle());
  if (!(text >> plot.xIsInteger >> plot.yIsInteger >> scaling.perWidth >>
        scaling.crossSectionIsSamples >> crossSection >> luminosity >> scaling.sampleSumW))
    throw Error("the note of a histogram's scaling is damaged");
  if (crossSection != 0 || scaling.crossSectionIsSamples) scaling.crossSection = crossSection;
  if (luminosity != 0) scaling.luminosity = luminosity;
  double written = 0;
  std::string record;
  std::getline(text >> written >> std::ws, record);
  // hadd adds the entries, and keeps the first note.
  return record.empty() || written == entries ? record : Coverage().toText();
}

std::vector<double> edgesOf(const TAxis& axis) {
  std::vector<double> edges;
  for (int bin = 1; bin <= axis.GetNbins() + 1; ++bin)
    edges.push_back(bin <= axis.GetNbins() ? axis.GetBinLowEdge(bin) : axis.GetXmax());
  if (std::ranges::adjacent_find(edges, std::not_fn(std::less())) != edges.end())
    throw Error("the edges of a histogram do not rise");
  return edges;
}

/// With no sums yet. ROOT does not know the entries of each bin, so they are all put into the
/// first.
Plot outlineOf(const TH1& histogram) {
  const auto text = [](const TNamed* part) { return translated(part->GetTitle(), false); };
  Plot plot{{},
            text(&histogram),
            text(histogram.GetXaxis()),
            text(histogram.GetYaxis()),
            text(histogram.GetZaxis())};
  Bins& bins = plot.bins;
  bins.xEdges = edgesOf(*histogram.GetXaxis());
  if (histogram.GetDimension() == 2) bins.yEdges = edgesOf(*histogram.GetYaxis());
  bins.entries.resize(bins.size());
  bins.entries[bins.isFlat() ? 1 : bins.yEdges.size() + 2] = std::llround(histogram.GetEntries());
  return plot;
}

void addSeries(const TH1& histogram, const std::string& name, Bins& bins) {
  if (histogram.GetNcells() != bins.size())
    throw Error(std::string(histogram.GetName()) + " has other bins than its nominal histogram");
  histogram::Series& series = bins.series.emplace_back(histogram::Series{name, {}});
  for (int bin = 0; bin < bins.size(); ++bin) {
    const int cell = rootBinOf(histogram, bins, bin);
    const double sum = histogram.GetBinContent(cell);
    series.sums.push_back(
        {sum, histogram.GetSumw2N() > 0 ? histogram.GetSumw2()->At(cell) : std::abs(sum)});
  }
}

/// Gives each its record and its plain name.
NamedPlots finished(NamedPlots stored, std::map<std::string, std::string>& records) {
  NamedPlots plots;
  for (auto& [name, plot] : stored) {
    if (!records[name].empty()) plot.bins.readRecord(records[name]);
    plot.bins.undoScaling();
    const std::string plain = name.substr(0, name.find(shardMark));
    if (!plots.try_emplace(plain, std::move(plot)).second)
      throw Error(fmt::format(
          "it has several shards of {}; give 'convoy merge' the shards' own files", plain));
  }
  return plots;
}

class Files final : public histogram::RootHistograms {
  void write(const std::string& path, const NamedPlots& plots) const override {
    io::withErrorsAfter("cannot write " + path, [&] {
      const std::unique_ptr<TFile> file =
          createRootFile(path, ROOT::RCompressionSetting::EDefaults::kUseCompiledDefault);
      const TDirectory::TContext inNoFile(nullptr);
      const Messages messages;
      for (const auto& [name, plot] : plots) {
        for (std::size_t index = 0; index < plot.bins.series.size(); ++index) {
          const std::string nominal = storedName(name, plot.bins);
          const auto made = makeHistogram(
              index == 0 ? nominal : nominal + variationMark + plot.bins.series[index].name, plot,
              index);
          if (index == 0)
            made->GetListOfFunctions()->Add(
                std::make_unique<TNamed>(noteName, noteOf(plot, made->GetEntries()).c_str())
                    .release());
          messages.require(file->WriteTObject(made.get()) > 0);
        }
      }
      closeRootFile(*file);
    });
  }

  std::optional<NamedPlots> read(const std::string& path) const override {
    return io::withErrorsAfter("cannot read " + path, [&]() -> std::optional<NamedPlots> {
      const auto bytes = io::openBytes({path});
      const Keys keys(*bytes, false);
      for (const auto& [name, key] : keys.newest) {
        if (key.type != "TH1D" && key.type != "TH2D" && key.type != "TH1F" && key.type != "TH2F")
          return std::nullopt;
      }
      InputRootFile file(bytes);
      const Messages messages;
      NamedPlots plots;
      std::map<std::string, std::string> records;
      for (const auto& [name, key] : keys.newest) {
        const auto* histogram = file.Get<TH1>(key.pathWithCycle().c_str());
        messages.require(histogram != nullptr);
        const std::size_t mark = name.find(variationMark);
        if (const auto nominal = plots.find(name.substr(0, mark)); nominal != plots.end()) {
          addSeries(*histogram, name.substr(mark + 1), nominal->second.bins);
        } else {
          addSeries(*histogram, "", (plots[name] = outlineOf(*histogram)).bins);
          if (const TObject* note = histogram->FindObject(noteName))
            records[name] = applyNote(*note, histogram->GetEntries(), plots[name]);
        }
      }
      return finished(std::move(plots), records);
    });
  }
};

}  // namespace

}  // namespace convoy::root_format

extern "C" [[gnu::visibility("default")]] const void* convoyRootHistograms() {
  static const convoy::root_format::Files files;
  return static_cast<const convoy::histogram::RootHistograms*>(&files);
}
