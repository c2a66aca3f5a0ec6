#include "io/tables/file_record.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "io/tables/stored_config.hpp"

namespace convoy::io {

namespace {

/// A ROOT file has its UUID at the start, and a Parquet file the range of each column at the end.
std::uint64_t digestContents(const File& file) {
  const std::int64_t size = file.bytes->size(), each = std::min<std::int64_t>(size, 8 << 10);
  const std::vector<Extent> extents{{0, each}, {(size - each) / 2, each}, {size - each, each}};
  const auto fetch = file.bytes->fetch(extents);
  std::string text = fmt::format("{} {} ", size, file.metadata.coverage);
  // Two trees of one file are different inputs.
  text += file.metadata.tree;
  for (const Extent& extent : extents) {
    text.resize(text.size() + each);
    file.bytes->read(extent.offset, std::as_writable_bytes(std::span(text).last(each)));
  }
  return digestOf(text);
}

Coverage coverageOf(const File& file) {
  const Metadata& metadata = file.metadata;
  if (!metadata.coverage.empty()) return Coverage::fromText(metadata.coverage);
  Coverage coverage{metadata.sample};
  const StoredConfig config(metadata.config);
  config.addShardsTo(coverage, metadata.shards);
  if (const auto name = config.weightColumn()) {
    coverage.weights = digestOf(*name);
  } else if (config.readsBranches() && file.events > 0 && metadata.storesOnes(file.events)) {
    coverage.weights = digestOf("");  // That release has passed over any weights of the input.
  }
  return coverage;
}

}  // namespace

FileRecord::FileRecord(const File& file)
    : name(file.name),
      events(file.events),
      digest(digestContents(file)),
      coverage(coverageOf(file)),
      sample(file.metadata.storedSample()) {
  coverage.origins = originsOf(file);
  if (!sample || file.metadata.coverage.empty()) return;
  // The totals are stored a second time for other programs to read, and only these have a checksum.
  const std::optional<SampleTotals>& checked = coverage.sample;
  if (!checked || checked->events != sample->whole.events ||
      std::islessgreater(checked->sumW, sample->whole.sumW))
    sample.reset();
}

Coverage FileRecord::coverReading(std::int64_t first, std::int64_t end) const {
  Coverage reading = coverage;
  reading.sample = SampleTotals();
  reading.origins.clear();
  for (Coverage::Span& span : reading.spans) {
    if (span.through == 0) span.through = digest;
  }
  // A skim without events can be counted twice too.
  const bool isEmptySkim = events == 0 && sample && sample->whole.events > 0;
  Coverage::Span own{digest, first, isEmptySkim ? 1 : end};
  // A file without a record gives its cross-section only in its totals.
  const bool hasEstimates = std::ranges::any_of(
      coverage.spans, [](const Coverage::Span& span) { return span.estimate.has_value(); });
  if (!hasEstimates && coverage.job == 0 && coverage.sample && coverage.sample->crossSection) {
    const double sumW = coverage.sample->sumW * shareOf(first, end, events);
    own.estimate = {*coverage.sample->crossSection, sumW, sumW};
  }
  reading.spans.push_back(own);
  return reading;
}

Origins FileRecord::origins() const {
  return coverage.origins.empty() ? Origins{{digest, events}} : coverage.origins;
}

Origins originsOf(const File& file) {
  if (file.metadata.coverage.empty()) return {};
  const Origins origins = Coverage::fromText(file.metadata.coverage).origins;
  std::int64_t events = 0;
  for (const Coverage::Origin& origin : origins) events += origin.events;
  // Another program may have joined the file to others.
  return events == file.events ? origins : Origins();
}

// Digests are the better judge, since they know a file by its contents and not by its path.
void requireSameKeys(const File& one, const File& other) {
  const std::uint64_t job = coverageOf(one).job;
  if (job != 0 && job == coverageOf(other).job) return;
  StoredConfig(one.metadata.config)
      .requireSameKeys(one.name, StoredConfig(other.metadata.config), other.name);
}

}  // namespace convoy::io
