#pragma once

#include "io/tables/event_writer.hpp"

namespace convoy::io {

/// All of a writer but its file format.
class ColumnarWriter : public BatchSink {
 public:
  struct Encoded {
    std::vector<std::int64_t> runs, numbers, blocks;
    std::vector<double> weights;
    std::vector<BranchView> branches;
  };

  void configure() override;
  void beginJob() override;
  void encode(const EventBatch& batch, Encoded& encoded) const;
  void write(Encoded& encoded) { writer_->append(std::ssize(encoded.runs), encoded.branches); }
  void endJob() override { writer_->close(sampleTotals()); }

 protected:
  /// `name` is the format's, for messages.
  ColumnarWriter(const Format& format, std::string name)
      : format_(format), name_(std::move(name)) {}

  /// For a format that can hold events in more than one way.
  virtual std::string container() const { return ""; }

 private:
  TableInputs tables_{this, "tables", "The tables to write"};
  Parameter<OutputFile> file_{this, "file", required, "The file"};
  Choice<std::string> compression_{
      this,
      "compression",
      {{"auto", "auto"}, {"zstd", "zstd"}, {"lz4", "lz4"}, {"gzip", "gzip"}, {"none", "none"}},
      "How the columns are compressed"};

  Format format_;
  std::string name_;
  Metadata metadata_;
  std::optional<EventWriter> writer_;
};

}  // namespace convoy::io
