#pragma once

#include <algorithm>

#include "device/arena.hpp"

namespace convoy::detail {

/// One product of one batch. It has an arena of its own, so that it can be moved in one copy.
class StoredProduct : public ProductRows {
 public:
  void clear() { static_cast<ProductRows&>(*this) = {}; }
  bool isPacked() const { return offsets != nullptr; }

  /// Gives it a table for each of the batch's events, none of which is made yet.
  TableRef* beginEvents(int events) {
    tables_.assign(events, {});
    allocator = &arena;
    return ofEvents = tables_.data();
  }
  /// Makes it packed. `given` are the offsets of `some` of the batch's events. The others get no
  /// rows.
  void setPacked(const TableRef& table, std::span<const std::int64_t> given,
                 std::span<const int> some, int events) {
    if (std::ssize(some) == events) {
      offsets_.assign(given.begin(), given.end());
    } else {
      offsets_.assign(events + 1, 0);
      for (std::size_t place = 0; place < some.size(); ++place)
        offsets_[some[place] + 1] = given[place + 1];
      for (int event = 0; event < events; ++event)
        offsets_[event + 1] = std::max(offsets_[event + 1], offsets_[event]);
    }
    packed = table;
    offsets = offsets_.data();
  }

  Arena arena;

 private:
  std::vector<TableRef> tables_;
  std::vector<std::int64_t> offsets_;
};

// The rules for making a product, which hold for conditions too.

inline std::string madeTwice(const OutputSpec& output) {
  return "product '" + output.name + "' was made twice";
}

inline std::string notMade(const OutputSpec& output) {
  return "product '" + output.name +
         "' was not made; make every output for every event, if need be empty";
}

}  // namespace convoy::detail
