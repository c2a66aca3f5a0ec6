#pragma once

#include "io/tables/chunked_file.hpp"

namespace convoy::io {

/// A writer for a format that stores events in *clusters*, each with a chunk of every branch.
class ClusterWriter : public FileWriter {
 public:
  void append(std::int64_t events, std::span<const BranchView> branches) final;
  void close(const Metadata& metadata) final;

 protected:
  /// Throws `Error` if `path` is a pipe or a device.
  ClusterWriter(const std::string& path, const std::vector<Branch>& branches);

  virtual void writeCluster(std::int64_t events, std::span<const Values> values) = 0;
  virtual void closeFile(const std::string& metadata) = 0;

 private:
  void flush();

  std::vector<int> widths_;
  std::vector<Values> cluster_;
  std::int64_t events_ = 0;
};

}  // namespace convoy::io
