#include <Compression.h>
#include <TH1D.h>
#include <TKey.h>
#include <algorithm>
#include <fmt/format.h>
#include <map>

#include "columnar/file.hpp"
#include "histogram/root_histograms.hpp"
#include "root_format/root_file.hpp"

namespace convoy::root_format {

namespace {

using Histograms = std::map<std::string, std::unique_ptr<TH1D>>;

void writeAll(const std::string& path, const Histograms& histograms) {
  columnar::withErrorsAfter("cannot write " + path, [&] {
    const std::unique_ptr<TFile> file =
        createRootFile(path, ROOT::RCompressionSetting::EDefaults::kUseCompiledDefault);
    const Messages messages;
    for (const auto& [name, histogram] : histograms)
      messages.require(file->WriteTObject(histogram.get()) > 0);
    closeRootFile(*file);
  });
}

/// Not set if the file holds anything else.
std::optional<Histograms> readAll(const std::string& path) {
  return columnar::withErrorsAfter("cannot read " + path, [&]() -> std::optional<Histograms> {
    const std::unique_ptr<FILE, int (*)(FILE*)> opened(std::fopen(path.c_str(), "rbe"),
                                                       std::fclose);
    if (opened == nullptr) throw Error(std::generic_category().message(errno));
    const std::unique_ptr<TFile> file = openRootFile(fileno(opened.get()));
    const Messages messages;
    Histograms histograms;
    for (const TObject* key : *file->GetListOfKeys()) {
      if (std::string_view(static_cast<const TKey*>(key)->GetClassName()) != "TH1D")
        return std::nullopt;
      auto* histogram = file->Get<TH1D>(key->GetName());
      messages.require(histogram != nullptr);
      histogram->SetDirectory(nullptr);
      histograms[key->GetName()].reset(histogram);
    }
    return histograms;
  });
}

bool haveSameAxis(const TH1D& one, const TH1D& other) {
  bool same = one.GetNbinsX() == other.GetNbinsX() &&
              std::string_view(one.GetXaxis()->GetTitle()) == other.GetXaxis()->GetTitle();
  for (int bin = 1; same && bin <= one.GetNbinsX() + 1; ++bin)
    same = one.GetBinLowEdge(bin) == other.GetBinLowEdge(bin);
  return same;
}

class Files final : public histogram::RootHistograms {
  void write(const std::string& path, const std::string& name,
             const histogram::Plot& plot) const override {
    const histogram::Bins& bins = plot.bins;
    std::vector<double> edges;
    for (const histogram::Bin& bin : std::span(bins).subspan(1)) edges.push_back(bin.low);
    const TDirectory::TContext inNoFile(nullptr);
    Histograms one;
    TH1D& made = *(one[name] = std::make_unique<TH1D>(
                       name.c_str(), "", static_cast<int>(edges.size()) - 1, edges.data()));
    made.TNamed::SetTitle(
        plot.title.c_str());  // NOLINT(bugprone-parent-virtual-call): TH1 would split it at ';'
    made.SetXTitle(plot.xLabel.c_str());
    made.SetYTitle(plot.yLabel.c_str());
    made.Sumw2();
    std::int64_t entries = 0;
    for (int index = 0; index < std::ssize(bins); ++index) {
      made.SetBinContent(index, bins[index].sum);
      made.GetSumw2()->SetAt(bins[index].variance, index);
      entries += bins[index].entries;
    }
    made.ResetStats();
    made.SetEntries(static_cast<double>(entries));
    writeAll(path, one);
  }

  bool holdsOnlyHistograms(const std::string& path) const override {
    return readAll(path).has_value();
  }

  void merge(const MergeRequest& request) const override {
    Histograms total;
    for (const std::string& input : request.inputs) {
      std::optional<Histograms> more = readAll(input);
      if (!more) throw Error(input + " holds more than histograms");
      const auto nameOf = &Histograms::value_type::first;
      if (!request.ofOneJob && &input != request.inputs.data() &&
          !std::ranges::equal(total, *more, {}, nameOf, nameOf))
        throw Error(fmt::format("{} has other histograms than {}", input, request.inputs[0]));
      for (auto& [name, histogram] : *more) {
        std::unique_ptr<TH1D>& sum = total[name];
        if (sum == nullptr) {
          sum = std::move(histogram);
        } else if (!haveSameAxis(*sum, *histogram) || !sum->Add(histogram.get())) {
          throw Error(
              fmt::format("histogram {} of {} has other bins or another label than that of {}",
                          name, input, request.inputs[0]));
        }
      }
    }
    writeAll(request.output, total);
  }
};

}  // namespace

}  // namespace convoy::root_format

extern "C" [[gnu::visibility("default")]] const void* convoyRootHistograms() {
  static const convoy::root_format::Files files;
  return static_cast<const convoy::histogram::RootHistograms*>(&files);
}
