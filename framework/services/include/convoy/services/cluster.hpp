#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace convoy {

/// The processes that share one job. All that passes between them is one text and a counter.
/// Destroying it waits for nobody, so a rank that fails can leave at once.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Among the ranks on this machine.
  virtual int localRank() const = 0;
  virtual int localSize() const = 0;
  /// The cores that any of those may use.
  virtual int localCores() const = 0;

  /// Every rank calls this once, and gets the text of rank 0.
  virtual std::string begin(const std::string& text) = 0;
  /// The next of 0, 1, 2 and so on, each of which goes to one rank.
  virtual std::int64_t nextTicket() = 0;
  /// Every rank calls this once, and it returns when all have. After one has `stopped` early, no
  /// more tickets are valid. Tells rank 0 whether any has.
  virtual bool end(bool stopped) = 0;
  /// Ends all ranks with this exit status.
  virtual void abort(int status) = 0;
};

/// The MPI plugin's `convoyClusterJoiner` returns the address of one.
using ClusterJoiner = std::unique_ptr<Cluster> (*)();

}  // namespace convoy
