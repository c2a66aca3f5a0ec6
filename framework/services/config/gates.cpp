#include "config/gates.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace convoy::detail {

namespace {

using TermForm = FilterTerm::Form;
/// In postfix order, so its last term is its outermost.
using Terms = std::span<const FilterTerm>;

std::vector<FilterTerm> formulaOf(const Instance& filter) {
  return filter.formula.empty() ? std::vector<FilterTerm>{{TermForm::Filter, &filter}}
                                : filter.formula;
}

/// The two sides of the outermost && or ||.
std::pair<Terms, Terms> sidesOf(Terms formula) {
  std::size_t start = formula.size() - 1;
  for (int wanted = 1; wanted > 0;) {
    const TermForm form = formula[--start].form;
    wanted += form == TermForm::Filter ? -1 : form == TermForm::Not ? 0 : 1;
  }
  return {formula.first(start), formula.subspan(start, formula.size() - 1 - start)};
}

/// The formula as a premise.
std::string textOf(Terms formula) {
  std::string text;
  for (const FilterTerm& term : formula)
    text += term.filter != nullptr ? term.filter->label + " "
                                   : fmt::format("({}) ", static_cast<int>(term.form));
  return text;
}

bool follows(Terms formula, const Premises& premises) {
  const TermForm form = formula.back().form;
  if (premises.contains(textOf(formula))) return true;
  if (form != TermForm::And && form != TermForm::Or) return false;
  const auto [left, right] = sidesOf(formula);
  return form == TermForm::And ? follows(left, premises) && follows(right, premises)
                               : follows(left, premises) || follows(right, premises);
}

/// Those that do not follow from the premises.
std::vector<const Instance*> openAmong(const std::set<const Instance*>& gates,
                                       const Premises& premises) {
  std::vector<const Instance*> open;
  std::ranges::copy_if(gates, std::back_inserter(open),
                       [&](const Instance* gate) { return !follows(formulaOf(*gate), premises); });
  std::ranges::sort(open, {}, &Instance::label);
  return open;
}

/// The `when` that asks for all of them, and then for `own`.
std::string whenFor(std::vector<const Instance*> filters, const Instance* own) {
  if (own != nullptr) filters.push_back(own);
  std::vector<std::string> parts;
  for (const Instance* filter : filters) {
    const bool needsBrackets = filters.size() > 1 && formulaOf(*filter).back().form == TermForm::Or;
    parts.push_back(needsBrackets ? "(" + filter->label + ")" : filter->label);
  }
  return fmt::format("{}", fmt::join(parts, " && "));
}

void addNegated(Terms formula, bool negated, std::vector<const Instance*>& filters) {
  const FilterTerm& outermost = formula.back();
  if (outermost.form == TermForm::Filter) {
    if (negated) filters.push_back(outermost.filter);
  } else if (outermost.form == TermForm::Not) {
    addNegated(formula.first(formula.size() - 1), !negated, filters);
  } else {
    const auto [left, right] = sidesOf(formula);
    addNegated(left, negated, filters);
    addNegated(right, negated, filters);
  }
}

}  // namespace

void Gates::note(const Instance& instance) {
  Filters gates = gatesOfInputs(instance);
  if (instance.when != nullptr) gates.insert(instance.when);
  gates_[&instance] = std::move(gates);
}

const Gates::Filters& Gates::gatesOf(const Instance* instance) const {
  static const Filters none;
  const auto found = gates_.find(instance);
  return found != gates_.end() ? found->second : none;
}

Gates::Filters Gates::gatesOfInputs(const Instance& reader) const {
  Filters gates;
  for (const Instance::Connection& connection : reader.connections) {
    if (!connection.input->optional) gates.merge(Filters(gatesOf(connection.maker)));
  }
  return gates;
}

Premises Gates::premisesOf(const Filters& gates) const {
  Premises all;
  for (const Instance* gate : gates) {
    if (gate != nullptr) all.merge(premisesOf(formulaOf(*gate)));
  }
  return all;
}

Premises Gates::premisesOf(Terms formula) const {
  Premises all;
  const FilterTerm& outermost = formula.back();
  if (outermost.form == TermForm::Filter) {
    if (!afterFilter_.contains(outermost.filter))
      afterFilter_.emplace(outermost.filter, whereMade(*outermost.filter));
    all = afterFilter_.at(outermost.filter);
  } else if (outermost.form != TermForm::Not) {
    const auto [left, right] = sidesOf(formula);
    all = premisesOf(left);
    Premises others = premisesOf(right);
    if (outermost.form == TermForm::And) {
      all.merge(others);
    } else {
      std::erase_if(all, [&](const std::string& premise) { return !others.contains(premise); });
    }
  }
  all.insert(textOf(formula));
  return all;
}

Premises Gates::whereMade(const Instance& maker) const { return premisesOf(gatesOf(&maker)); }

void Gates::requireInputsWhere(const Instance& reader, Premises premises,
                               const std::string& what) const {
  const Filters gates = gatesOfInputs(reader);
  if (gates.empty()) return;
  premises.merge(premisesOf(Filters{reader.when}));
  const std::vector<const Instance*> open = openAmong(gates, premises);
  if (open.empty()) return;
  throw Error(
      fmt::format("it reads a table that is made only where \"{}\" passes, so {} would lose all "
                  "other events. If that is meant, set when = \"{}\"",
                  whenFor(open, nullptr), what, whenFor(open, reader.when)));
}

void Gates::giveAllEventsTo(Instance& sink) const {
  const Filters gates = gatesOfInputs(sink);
  const Premises own = premisesOf(Filters{sink.when});
  std::vector<const Instance::Connection*> needed;
  for (const Instance::Connection& connection : sink.connections) {
    if (!connection.input->optional) needed.push_back(&connection);
  }
  const auto loser = std::ranges::find_if(needed, [&](const Instance::Connection* connection) {
    Premises premises = whereMade(*connection->maker);
    premises.insert(own.begin(), own.end());
    return !openAmong(gates, premises).empty();
  });
  if (loser == needed.end()) return;
  const auto mayBeAbsent = [&](const Instance::Connection* connection) {
    return !openAmong(gatesOf(connection->maker), own).empty();
  };
  // Only a table can be given with no rows.
  const bool isOpen = sink.when == nullptr || std::ranges::any_of(needed, [&](const auto* each) {
                        return mayBeAbsent(each) && each->output->type.schema == nullptr;
                      });
  if (isOpen) {
    const Link& link = (*loser)->input->links[(*loser)->link];
    requireInputsWhere(sink, whereMade(*(*loser)->maker), link.module + "." + link.name);
  }
  for (const Instance::Connection* connection : needed) {
    if (!mayBeAbsent(connection)) continue;
    connection->input->optional = true;
    connection->input->links[connection->link].mayBeAbsent = true;
  }
}

void Gates::checkNegations(const Instance& instance) const {
  if (instance.when == nullptr || instance.when->formula.empty()) return;
  const Terms formula = instance.when->formula;
  std::vector<const Instance*> negated;
  addNegated(formula, false, negated);
  const auto isMentioned = [&](const FilterTerm& term) {
    return term.filter == nullptr ||
           std::ranges::count(formula, term.filter, &FilterTerm::filter) > 0;
  };
  for (const Instance* filter : negated) {
    std::vector<const Instance*> open = openAmong(gatesOf(filter), whereMade(instance));
    std::erase_if(open, [&](const Instance* gate) {
      return std::ranges::all_of(formulaOf(*gate), isMentioned);
    });
    if (open.empty()) continue;
    throw Error(fmt::format(
        "'{0}' runs only where \"{1}\" passes, so it is open what !{0} means elsewhere. Set when = "
        "\"{2}\", or write !({1} && {0}) to take those events too",
        filter->label, whenFor(open, nullptr), whenFor(open, instance.when)));
  }
}

}  // namespace convoy::detail
