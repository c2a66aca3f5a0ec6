#include "config/formula.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>

namespace convoy::detail {

namespace formula_grammar {

namespace x3 = boost::spirit::x3;
using Form = FilterTerm::Form;

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes the template's argument for one
template <Form Kind>
constexpr auto add = [](const auto& context) {
  auto& formula = x3::get<Formula>(context);
  formula.terms.push_back({Kind});
  if constexpr (Kind == Form::Filter)
    formula.labels.emplace_back(x3::_attr(context).begin(), x3::_attr(context).end());
};
// NOLINTEND(modernize-avoid-c-style-cast)

// NOLINTBEGIN(readability-identifier-naming, bugprone-chained-comparison): X3 sets both
const x3::rule<struct EitherRule> either = "a filter's label";
const x3::rule<struct BothRule> both = "a filter's label";
const x3::rule<struct SingleRule> single = "a filter's label";

const auto label = x3::raw[x3::lexeme[+x3::standard::char_("a-zA-Z0-9_-")]];
const auto single_def =
    label[add<Form::Filter>] | ('!' > single)[add<Form::Not>] | ('(' > either > ')');
const auto both_def = single >> *("&&" > single)[add<Form::And>];
const auto either_def = both >> *("||" > both)[add<Form::Or>];
BOOST_SPIRIT_DEFINE(either, both, single)
// NOLINTEND(readability-identifier-naming, bugprone-chained-comparison)

}  // namespace formula_grammar

Formula::Formula(const std::string& given) {
  namespace x3 = boost::spirit::x3;
  constexpr std::size_t longest = 4096;
  constexpr int mostMarks = 256;  // Each of them is a level of recursion.
  if (given.size() > longest)
    throw Error(fmt::format("is longer than {} characters, which is the limit", longest));
  if (std::ranges::count(given, '(') + std::ranges::count(given, '!') > mostMarks)
    throw Error(fmt::format("has more than {} brackets and '!', which is the limit", mostMarks));
  auto at = given.begin();
  const auto refuse = [&](const std::string& expected) {
    const std::string rest = boost::trim_copy(std::string(at, given.end()));
    throw Error(fmt::format(
        "expected {} {}; it takes the labels of filters with &&, || and !, and a Cut does the rest",
        expected, rest.empty() ? "at the end" : "before '" + rest + "'"));
  };
  try {
    x3::phrase_parse(at, given.end(), x3::with<Formula>(*this)[x3::expect[formula_grammar::either]],
                     x3::standard::space);
  } catch (const x3::expectation_failure<std::string::const_iterator>& failure) {
    at = failure.where();
    refuse(failure.which());
  }
  if (at != given.end()) refuse("&& or ||");
  text = given;
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  boost::replace_all(text, "&&", " && ");
  boost::replace_all(text, "||", " || ");
}

const ModuleType& formulaType() {
  static constexpr bool drawsRandom = false;
  static const ModuleType type{
      .name = "when", .kind = Kind::Filter, .mayDrawRandom = &drawsRandom, .make = [] {
        return std::make_unique<Module>();
      }};
  return type;
}

}  // namespace convoy::detail
