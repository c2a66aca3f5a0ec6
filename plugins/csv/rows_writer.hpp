#pragma once

#include <optional>
#include <vector>

#include <convoy/services/event_set.hpp>

#include "io/text/text_writer.hpp"

namespace convoy::csv {

/// The column that tells events of the same number apart. It counts from 0, and rises whenever a
/// number comes again.
inline constexpr std::string_view seriesColumn = "event_series";

/// Writes the rows of events. Once an event needs a column for its weight or its series, that is
/// added as the last, to the earlier rows too.
class RowsWriter {
 public:
  enum class Extra : std::uint8_t { Weight, Series };

  /// A path at which it only finds out which columns are needed.
  static constexpr const char* nowhere = "/dev/null";

  /// `header` lacks the extra columns, of which the file has those `fromStart` in any case.
  RowsWriter(const std::string& path, std::string header, std::string weightColumn,
             std::vector<Extra> fromStart);

  /// Whether columns can be added later, as they cannot to a pipe.
  static bool canWiden(const std::string& path);

  const std::vector<Extra>& extras() const { return extras_; }
  void beginEvent(std::int64_t number);
  /// Whole lines of that event, which lack the extra columns.
  void write(std::string_view lines, std::string_view weight);
  /// Hands what it has to the file.
  void flush();
  void close();

 private:
  std::string nameOf(Extra extra) const;
  void require(Extra extra);

  std::string path_, header_, weightColumn_;
  std::vector<Extra> extras_;
  std::optional<text::TextWriter> file_;
  std::string pending_;
  EventSet seen_{EventSet::fewPages};  ///< In this series.
  std::int64_t series_ = 0;
};

}  // namespace convoy::csv
