#include <algorithm>
#include <boost/json.hpp>
#include <charconv>
#include <fmt/format.h>

#include <convoy/batch.hpp>
#include <convoy/services/coverage.hpp>

#include "io/text/text_reader.hpp"

namespace convoy::good_runs {

namespace {

namespace json = boost::json;

/// Consecutive luminosity blocks of one run, with both ends.
struct Blocks {
  std::int64_t run, first, last;

  auto operator<=>(const Blocks&) const = default;
};

std::string readText(const std::string& path) {
  constexpr std::size_t mostBytes = 64 << 20;
  const io::Address file{path};
  text::TextReader reader({&file, 1}, nullptr, {});
  std::string all;
  std::shared_ptr<const text::Chunk> chunk;
  for (Next next{}; (next = reader.next(chunk)) != Next::End;) {
    if (next == Next::Event) all += chunk->text;
    if (all.size() > mostBytes) throw Error("it is larger than 64 MiB, which is the limit");
  }
  return all;
}

void addRun(std::string_view name, const json::value& ranges, std::vector<Blocks>& all) {
  std::int64_t run = 0;
  const auto [stop, error] = std::from_chars(name.begin(), name.end(), run);
  if (error != std::errc() || stop != name.end())
    throw Error(fmt::format("'{}' is not the number of a run", name));
  const auto isWhole = [](const json::value& end) {
    boost::system::error_code inexact;
    end.to_number<std::int64_t>(inexact);
    return !inexact;
  };
  const auto endOf = [](const json::value& range, int place) {
    return range.at(place).to_number<std::int64_t>();
  };
  const auto isRange = [&](const json::value& range) {
    const json::array* ends = range.if_array();
    return ends != nullptr && ends->size() == 2 && std::ranges::all_of(*ends, isWhole) &&
           endOf(range, 0) <= endOf(range, 1);
  };
  if (!ranges.is_array() || !std::ranges::all_of(ranges.get_array(), isRange))
    throw Error(fmt::format(
        "run {} needs a list of first and last blocks, as in [[1, 40], [52, 52]]", run));
  for (const json::value& range : ranges.get_array())
    all.push_back({run, endOf(range, 0), endOf(range, 1)});
}

/// The result is sorted, and of two ranges of a run the later one does not end earlier.
std::vector<Blocks> parseList(const std::string& text) {
  json::parse_options options;
  options.allow_trailing_commas = true;
  boost::system::error_code error;
  const json::value root = json::parse(text, error, {}, options);
  if (error || !root.is_object())
    throw Error(R"(it is not JSON of the form {"297050": [[12, 137], [193, 776]]})" +
                (error ? " (" + error.message() + ")" : ""));
  std::vector<Blocks> all;
  for (const auto& [name, ranges] : root.get_object()) addRun(name, ranges, all);
  // The parser keeps only the last of two equal keys. A colon can by now only follow a key.
  if (std::ranges::count(text, ':') != std::ssize(root.get_object()))
    throw Error("it lists a run twice; put all of a run's ranges into one list");
  if (all.empty()) throw Error("it lists no luminosity block, so no event would pass");
  std::ranges::sort(all);
  for (std::size_t index = 1; index < all.size(); ++index) {
    if (all[index].run == all[index - 1].run)
      all[index].last = std::max(all[index].last, all[index - 1].last);
  }
  return all;
}

class GoodRuns : public BatchFilter {
 public:
  void configure() override {
    try {
      good_ = parseList(readText(file_->path));
    } catch (const Error& error) {
      file_.reject(fmt::format("cannot use {}: {}", file_->path, error.what()));
    }
    requireRunsAndBlocks();
  }
  /// By now the source has looked at all its files.
  void beginJob() override { requireRunsAndBlocks(); }

  void accept(FilterBatch& batch) const {
    for (int index = 0; index < batch.size(); ++index) {
      const std::int64_t run = batch[index].run(), block = batch[index].luminosityBlock();
      const auto after = std::ranges::upper_bound(good_, Blocks{run, block, INT64_MAX});
      batch.rejectUnless(index,
                         after != good_.begin() && after[-1].run == run && after[-1].last >= block);
    }
  }

 private:
  void requireRunsAndBlocks() const {
    const InputFacts& facts = inputFactsOf(*this);
    if (facts.lacksRun || facts.lacksBlock) throw Error(InputFacts::lackOf(facts.lacksRun));
  }

  Parameter<InputFile> file_{
      this, "file", required,
      "JSON with the ranges of good luminosity blocks of each run, as CMS has it"};
  std::vector<Blocks> good_;
};
CONVOY_MODULE(GoodRuns, "Passes the events of the luminosity blocks that a JSON file lists");

}  // namespace

}  // namespace convoy::good_runs
