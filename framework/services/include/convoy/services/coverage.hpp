/// The record that every result carries, and the one function that joins such records.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <convoy/module.hpp>

namespace convoy {

/// The spare digits keep a billion weights from rounding away.
struct WeightSums {
  std::int64_t events = 0;
  long double sumW = 0, sumW2 = 0;

  void add(double weight) {
    ++events;
    sumW += weight;
    sumW2 += static_cast<long double>(weight) * weight;
  }
  SampleTotals rounded() const {
    return {events, static_cast<double>(sumW), static_cast<double>(sumW2)};
  }
};

/// Which events a result stands for, and what has made it. An input is known by a digest of its
/// contents. A digest of 0 is unknown, and agrees with any other.
struct Coverage {
  /// What a generator has said of the cross-section by the end of some events.
  struct Estimate {
    SampleTotals::CrossSection crossSection;  ///< It is 0 if none of those events gives one.
    double sumW = 0;                          ///< Of those events, with the weights in use.
    double estimatedSumW = 0;  ///< The same with the weights whose cross-section this is.
    bool isFinal = false;      ///< The generator has ended here, and another run may follow.
  };
  /// A range of one input, which is counted in events or in bytes.
  struct Span {
    std::uint64_t input = 0;
    std::int64_t first = 0, end = 0;
    std::optional<Estimate> estimate{};
    /// The file that was made of this range, and was read in its place. It is 0 if there is none.
    std::uint64_t through = 0;
  };
  struct Shard {
    std::uint64_t input = 0;  ///< A digest of all that the shards divide among them.
    std::int64_t count = 1, index = 0;

    auto operator<=>(const Shard&) const = default;
  };

  /// Digests of the places at which a shard, a range or a slice is cut from its input. Two results
  /// are neighbours if one ends where the other begins. An edge of the input is 0.
  struct Cuts {
    std::uint64_t begin = 0, end = 0;

    bool operator==(const Cuts&) const = default;
  };

  /// Consecutive events of a file of events that come from one original file.
  struct Origin {
    std::uint64_t key = 0;  ///< What that file adds to the keys of its events.
    std::int64_t events = 0;
  };

  std::optional<SampleTotals> sample{};
  std::vector<Span> spans{};
  std::set<Shard> shards{};   ///< Only those of which a sibling is still missing.
  std::uint64_t job = 0;      ///< A digest of the keys and the code.
  std::uint64_t weights = 0;  ///< A digest of the weights' name.
  bool lacksNumber = false, lacksRun = false, lacksBlock = false;
  Cuts cuts{};
  std::vector<Origin> origins{};  ///< Empty if they are not known. `join` leaves them out.

  /// For a result that gives no more than its totals, as those of earlier releases do. If the
  /// `generator` of its cross-section is known, that one's estimate at the latest `place` holds.
  static Coverage ofUnknownEvents(const std::optional<SampleTotals>& sample,
                                  std::uint64_t generator = 0, std::int64_t place = 0);

  /// One line of letters, digits, spaces and ":.+-", which ends in a checksum.
  std::string toText() const;
  /// Throws `Error` if the text is damaged.
  static Coverage fromText(std::string_view text);
};

struct NamedCoverage {
  std::string name;  ///< For messages.
  Coverage coverage;
};

enum class Joining : std::uint8_t {
  Results,  ///< Of separate jobs, of which nothing else is known.
  Inputs,   ///< The same for the files of a source, which may be a single shard's.
  Pieces,   ///< Of one job, which has seen to it that no event is missing or comes twice.
  Forced,
};

/// The coverage of all parts together, whatever their order. Throws an `Error` with the cure if
/// they count an event twice, lack a shard, or are of different jobs, weights or processes.
Coverage join(std::span<const NamedCoverage> parts, Joining how);

/// For a `file` whose format has no room for a record, and which lacks some shards: puts the record
/// into a second file. `draft` has the contents that `file` is about to get.
void writeCoverageBeside(const std::string& file, const std::string& draft,
                         const Coverage& coverage);
/// Joins those records of the files. A file that has none covers nothing that is known.
Coverage joinCoveragesBeside(std::span<const std::string> files, Joining how);

std::uint64_t digestOf(std::string_view text);

/// What a job's modules learn from each other about the input.
struct InputFacts {
  enum class Weights : std::uint8_t { None, Unknown, Some };

  // The source sets these, in `configure` as far as the first file shows them, and then in
  // `beginJob`.

  Weights weights = Weights::Unknown;
  std::string weightName;               ///< For the summary. Empty if there was no choice.
  std::set<std::string> weightColumns;  ///< Each "product.column" that holds an event's weight.
  bool lacksNumber = false;             ///< Events are numbered by their positions.
  bool lacksRun = false, lacksBlock = false;
  bool keysTellFiles = false;  ///< The keys of two events are far apart just if their files differ.
  bool keysAreDigests = false;  ///< They would tell the same files apart in any other job too.
  /// The total before any cut, for a source that cannot say what share of its input was read.
  std::optional<double> sumW;
  bool storesZeros = false;  ///< What the input lacks, an earlier job has stored in it as 0.
  /// Set if the totals before any cut are unknown, to the file that lacks them or else to "the
  /// input".
  std::optional<std::string> lacksTotals;
  bool partsAreFiles = false;  ///< Each of the source's files is one part, in their order.
  std::uint64_t digest = 0;    ///< Of the contents of all files.

  /// A module sets this in `configure` if it will call `Event::convoyRandom`. Unlike `random`, that
  /// does not make every job that has one of the plugin's modules count as drawing.
  bool drawsRandom = false;

  // The job sets these.

  bool force = false;
  bool uniqueNumbers = false;
  bool inPieces = false;
  bool hasSeveralFiles = false;
  Coverage coverage;  ///< In a sink's `endJob`: that of its job, or of its piece.

  /// What a file of that digest adds to the keys of its events.
  std::uint64_t keyOfFile(std::uint64_t file) const { return uniqueNumbers ? 0 : file; }
  /// What to tell someone whose config needs the run, or else the luminosity block, that it lacks.
  static std::string lackOf(bool run) {
    return std::string("the input has no ") + (run ? "run" : "luminosity block") +
           "; if a branch or a column holds it, name that under the source's key '" +
           (run ? "run" : "block") + "_column'";
  }
  Joining joining(Joining unlessForced) const { return force ? Joining::Forced : unlessForced; }
};

InputFacts& inputFactsOf(const Module& module);

/// A source that knows its files by their contents derives from this too. It has to be able to open
/// its parts and slices in any order, and more than once.
class CoveringSource {
 public:
  /// It is called in place of `Source::describeSample`.
  virtual Coverage cover(const SampleTotals& read) = 0;

 protected:
  ~CoveringSource() = default;
};

/// What every `MergeRequest` is, for a format that stores records.
struct CoveredMerge : MergeRequest {
  static const CoveredMerge& of(const MergeRequest& request) {
    return static_cast<const CoveredMerge&>(request);
  }
  Joining joining() const { return force ? Joining::Forced : Joining::Results; }

  const Coverage* whole = nullptr;      ///< For pieces: the coverage of their job.
  mutable bool storesCoverage = false;  ///< The format's `merge` sets this.
};

}  // namespace convoy
