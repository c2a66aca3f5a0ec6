#pragma once

#include "io/tables/event_writer.hpp"
#include "io/tables/origins.hpp"

namespace convoy::io {

/// All of a writer but its file format.
class TableWriter : public BatchSink {
 public:
  struct Encoded {
    std::vector<std::int64_t> runs, numbers, blocks;
    std::vector<double> weights;
    std::vector<BranchView> branches;
    Origins origins;
  };

  void configure() override;
  void beginJob() override;
  void encode(const EventBatch& batch, Encoded& encoded) const;
  void write(Encoded& encoded);
  void endJob() override;

 protected:
  explicit TableWriter(const Format& format) : format_(format) {}

  /// Sets the compression and the container, from the format's own keys.
  virtual void describeStorage(Metadata& metadata) const = 0;

 private:
  TableInputs tables_{this, "tables", "The tables to write"};
  Parameter<OutputFile> file_{this, "file", required, "The file"};

  Format format_;
  Metadata metadata_;
  std::optional<EventWriter> writer_;
  bool knowsOrigins_ = false;
  Origins origins_;
};

/// The key `compression` of the formats that have a choice of algorithms.
struct CompressionKey : Choice<std::string> {
  explicit CompressionKey(detail::Declarations* owner)
      : Choice(owner, "compression",
               {{"auto", "auto"},
                {"zstd", "zstd"},
                {"lz4", "lz4"},
                {"gzip", "gzip"},
                {"none", "none"}},
               "How the columns are compressed") {}
};

}  // namespace convoy::io
