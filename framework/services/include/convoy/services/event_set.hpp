#pragma once

#include <bitset>
#include <cstdint>
#include <map>

namespace convoy {

/// Notices events that have the run and the number of an earlier one. It keeps a bit for each
/// number, in pages, so that dense numbers take next to no memory.
class EventSet {
 public:
  /// For a set that must stay small: about 12 MB, which hold 67 million consecutive numbers.
  static constexpr std::size_t fewPages = 1 << 16;

  /// A set that has `mostPages` forgets all, and begins again.
  explicit EventSet(std::size_t mostPages = SIZE_MAX) : mostPages_(mostPages) {}
  EventSet(const EventSet&) = delete;
  EventSet& operator=(const EventSet&) = delete;

  /// Returns whether the event is new.
  bool insert(std::int64_t run, std::int64_t number) {
    if (const Key key{run, number >> pageBits}; last_ == nullptr || key != lastKey_) {
      if (pages_.size() == mostPages_) pages_.clear();
      last_ = &pages_[lastKey_ = key];
    }
    auto seen = (*last_)[number & ((1 << pageBits) - 1)];
    if (seen) return false;
    seen = true;
    return true;
  }
  void clear() {
    pages_.clear();
    last_ = nullptr;
  }

 private:
  static constexpr int pageBits = 10;
  using Key = std::pair<std::int64_t, std::int64_t>;
  using Page = std::bitset<1 << pageBits>;

  std::size_t mostPages_;
  std::map<Key, Page> pages_;
  Key lastKey_;
  Page* last_ = nullptr;
};

}  // namespace convoy
