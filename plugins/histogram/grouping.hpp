/// Finds the groups of counter-events while a histogram is filled. Every row is first counted as if
/// it were on its own, and the squares of a group are put right once it has ended.
#pragma once

#include "histogram/counter_events.hpp"
#include "histogram/totals.hpp"

namespace convoy::histogram {

/// The events of a batch that may be in a group: those at its two ends, and those that have the
/// number of a neighbour.
struct Candidates {
  struct Member {
    EventGroup group;  ///< Of this event alone, with no cells.
    int index;
    std::int64_t firstRow, endRow;
    Binning columns{};            ///< On the host.
    std::int64_t rowsBefore = 0;  ///< Those that `columns` leave out.
  };

  void find(const EventBatch& batch, Offsets offsets, bool keysTellFiles) {
    members.clear();
    const auto isContinued = [&](int index) {
      return batch[index].number() == batch[index + 1].number();
    };
    const bool isWeighted = !batch.weights().empty();
    const int last = batch.size() - 1;
    int lastGroup = last;
    while (lastGroup > 0 && isContinued(lastGroup - 1)) --lastGroup;
    for (int index = 0; index <= last; ++index) {
      if (index > 0 && index < lastGroup && !isContinued(index - 1)) {
        // Events that all have the weight 1 are a group only together with those of another batch.
        if (!isWeighted) {
          index = lastGroup;
        } else if (!isContinued(index)) {
          continue;
        }
      }
      const Event event = batch[index];
      members.push_back(
          {{event.run(), event.number(), keysTellFiles ? event.convoyKey() : 0, event.weight()},
           index,
           offsets[index],
           offsets[index + 1]});
    }
  }

  void locate(const Binning& onHost) {
    for (Member& member : members) member.columns = onHost;
  }
  /// Mostly there are only the two ends, so the rows between are left on the device.
  void download(const DeviceAnyTable& table, const Binning& edges, BatchContext& gpu) {
    const std::span all(members);
    for (const std::span<Member> some : {all.first(all.size() - 1), all.last(1)}) {
      if (some.empty() || some.front().firstRow == some.back().endRow) continue;
      const std::int64_t first = some.front().firstRow;
      Binning columns = edges;
      for (int column = 0; column < (edges.y.edges > 0 ? 2 : 1); ++column) {
        table.visit(column, [&](const auto& values) {
          const DeviceArray rows(values.raw() + first,
                                 static_cast<int>(some.back().endRow - first));
          (column == 0 ? columns.x : columns.y).values = gpu.download(rows).data();
        });
      }
      for (Member& member : some) {
        member.columns = columns;
        member.rowsBefore = first;
      }
    }
  }

  std::vector<Member> members;
};

class Grouping {
 public:
  /// To be called for the batches in order.
  void add(const Candidates& candidates, std::span<const BatchCounts> series,
           std::span<Totals> totals) {
    for (int next = 0; const Candidates::Member& member : candidates.members) {
      if (std::exchange(next, member.index + 1) == member.index && open_ &&
          open_->isContinuedBy(member.group)) {
        open_->extend(member.group);
      } else {
        close(totals);
        open_ = member.group;
      }
      if (open_->events > EventGroup::mostEvents) continue;
      for (std::int64_t row = member.firstRow; row < member.endRow; ++row) {
        const int bin = member.columns.find(row - member.rowsBefore).bin;
        for (int index = 0; index < std::ssize(series); ++index)
          rows_.push_back({{index, bin}, series[index].weightOf(member.index, row)});
      }
    }
  }

  /// Ends the last group.
  EndGroups finish(std::span<Totals> totals) {
    isLast_ = true;
    close(totals);
    return ends_;
  }

 private:
  struct Row {
    EventGroup::Place place;
    double weight;
  };

  void close(std::span<Totals> totals) {
    const bool isEnd = ends_.empty() || isLast_;
    if (open_ && (open_->isMixed || isEnd)) {
      for (const auto& [place, weight] : rows_) {
        open_->cells[place].weights += weight;
        open_->cells[place].squares += weight * weight;
        if (open_->isMixed) totals[place.series].addToSquares(place.bin, -(weight * weight));
      }
      for (auto& [place, cell] : open_->cells) {
        if (!open_->isMixed) break;
        cell.squares = cell.weights * cell.weights;
        totals[place.series].addToSquares(place.bin, cell.squares);
      }
      if (isEnd) ends_.push_back(std::move(*open_));
    }
    open_.reset();
    rows_.clear();
  }

  std::optional<EventGroup> open_;
  std::vector<Row> rows_;  ///< Of that.
  EndGroups ends_;
  bool isLast_ = false;
};

}  // namespace convoy::histogram
