#pragma once

#include <ROOT/RNTupleWriter.hxx>

#include "io/tables/chunked_file.hpp"

class TFile;

namespace convoy::root_format {

/// Writes an RNTuple in which a list is a `std::vector`.
class NtupleWriter {
 public:
  NtupleWriter(TFile& file, const std::vector<io::Branch>& branches);

  void write(std::int64_t events, std::span<const io::Values> values);
  void close();

 private:
  /// Copies an event's values into a field's object.
  using Setter = std::function<void(const io::Values&, std::int64_t event)>;

  std::vector<Setter> setters_;
  std::unique_ptr<ROOT::RNTupleWriter> writer_;
};

}  // namespace convoy::root_format
