#include "io/tables/event_writer.hpp"

#include "io/tables/naming.hpp"

namespace convoy::io {

EventWriter::EventWriter(const Format& format, const std::string& path, Metadata metadata,
                         WorkerPool* workers)
    : errorLead_("cannot write " + path), metadata_(std::move(metadata)) {
  const std::vector<Branch> branches = nameBranches(metadata_.tables);
  withErrorsAfter(errorLead_, [&] { file_ = format.create(path, branches, metadata_, workers); });
}

void EventWriter::append(std::int64_t events, std::span<const BranchView> branches) {
  if (events == 0) return;
  WeightSums sums = weights_;  // A copy can stay in registers.
  for (const double weight :
       std::span(static_cast<const double*>(branches[weightAt].values), events))
    sums.add(weight);
  weights_ = sums;
  withErrorsAfter(errorLead_, [&] { file_->append(events, branches); });
}

void EventWriter::close(const Coverage& coverage) {
  metadata_.kept = totals();
  metadata_.sample = coverage.sample;
  metadata_.coverage = coverage.toText();
  withErrorsAfter(errorLead_, [&] { file_->close(metadata_); });
}

}  // namespace convoy::io
