#pragma once

#include "steps/step.hpp"

namespace convoy::detail {

/// Combines the decisions of filters, on the host. A filter that has not run has not passed.
class FormulaStep final : public Step {
 public:
  using Step::Step;

 private:
  bool advance(int /*round*/) override {
    selectEvents();
    Outcome* outcomes = batch.events.outcomes(node);
    for (const int event : events) outcomes[event] = decide(event);
    return true;
  }

  Outcome decide(int event) {
    using enum FilterTerm::Form;
    stack_.clear();
    auto filter = planned.after.begin();
    for (const FilterTerm& term : planned.instance->formula) {
      if (term.form == Filter) {
        if (batch.events.hasFailedIn(*filter, event)) return Outcome::NotRun;
        stack_.push_back(batch.events.outcomes(*filter++)[event] == Outcome::Passed ? 1 : 0);
      } else if (term.form == Not) {
        stack_.back() ^= 1;
      } else {
        const int right = stack_.back();
        stack_.pop_back();
        stack_.back() = term.form == And ? stack_.back() & right : stack_.back() | right;
      }
    }
    return stack_[0] != 0 ? Outcome::Passed : Outcome::Rejected;
  }

  std::vector<int> stack_;
};

}  // namespace convoy::detail
