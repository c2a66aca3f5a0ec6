#pragma once

#include <map>
#include <mutex>

#include <convoy/services/coverage.hpp>

#include "histogram/exact_sum.hpp"

namespace convoy::hepmc {

/// Keeps account of which bytes of each file were read, and of what their events say of the
/// cross-section. The result does not depend on the order in which threads add events.
class Ledger {
 public:
  /// Files that were joined with `cat` have a listing for each run of their generator.
  struct Listing {
    std::size_t file = 0;
    std::int64_t number = 0;  ///< It only tells listings apart.

    auto operator<=>(const Listing&) const = default;
  };
  struct Entry {
    Listing listing;
    std::int64_t first, end;  ///< In bytes of text.
    bool endsListing = false;
    double weight = 0;
    double estimatedWeight = 0;  ///< The weight whose cross-section the event gives.
    std::optional<SampleTotals::CrossSection> crossSection{};
  };

  void add(std::span<const Entry> events) {
    const std::scoped_lock lock(mutex_);
    for (const Entry& event : events) {
      Account& account = accounts_[event.listing];
      account.first = std::min(account.first, event.first);
      account.end = std::max(account.end, event.end);
      account.hasEnded |= event.endsListing;
      account.sums.addTimes(0, histogram::Digits(event.weight), 1);
      account.sums.addTimes(1, histogram::Digits(event.estimatedWeight), 1);
      if (event.crossSection && event.end > account.estimatedAt) {
        account.estimatedAt = event.end;
        account.crossSection = *event.crossSection;
      }
    }
  }

  /// A span for each listing, which lacks its digest. The events are then forgotten.
  std::map<Listing, Coverage::Span> take() {
    std::map<Listing, Coverage::Span> spans;
    for (const auto& [listing, account] : std::exchange(accounts_, {})) {
      spans[listing] = {.first = account.first,
                        .end = account.end,
                        .estimate = {{account.crossSection, account.sums.value(0),
                                      account.sums.value(1), account.hasEnded}}};
    }
    return spans;
  }

 private:
  struct Account {
    std::int64_t first = INT64_MAX, end = 0, estimatedAt = 0;
    bool hasEnded = false;
    SampleTotals::CrossSection crossSection;
    histogram::ExactSums sums{2};
  };

  std::mutex mutex_;
  std::map<Listing, Account> accounts_;
};

}  // namespace convoy::hepmc
