#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>

#include "expressions/syntax.hpp"

/// A message names the parser that was expected, and not its action.
template <class Subject, class Action>
struct boost::spirit::x3::get_info<boost::spirit::x3::action<Subject, Action>> {
  std::string operator()(const action<Subject, Action>& parser) const {
    return what(parser.subject);
  }
};

namespace convoy::expressions {

namespace x3 = boost::spirit::x3;
using Position = std::string::const_iterator;

/// Builds the tree on a stack, as the grammar reports what it has read. The grammar never goes
/// back over what it has reported.
class TreeBuilder {
 public:
  using Form = Syntax::Form;

  explicit TreeBuilder(const std::string& text) : text_(text) {}

  Syntax finish() { return pop(); }

  void push(Form form, Position first, Position last) {
    const int quote = *first == '`' ? 1 : 0;
    stack_.push_back({form,
                      {std::string(first + quote, last - quote)},
                      {},
                      offset(first),
                      offset(first),
                      offset(last)});
  }
  // These two take the top of the stack into what lies below it.
  void extendName() {
    const Syntax part = pop();
    stack_.back().words.push_back(part.words[0]);
    stack_.back().end = part.end;
  }
  void addOperand() {
    Syntax operand = pop();
    stack_.back().end = operand.end;
    stack_.back().operands.push_back(std::move(operand));
  }
  /// The top of the stack is an operator, and its left operand lies below it.
  void takeLeftOperand() {
    std::swap(stack_.back(), stack_[stack_.size() - 2]);
    const std::size_t begin = stack_.back().begin;
    addOperand();
    stack_.back().begin = begin;
  }
  /// The top of the stack is a pair of brackets, and is replaced by what they enclose.
  void unbracket() {
    Syntax brackets = pop();
    Syntax& inner = stack_.emplace_back(std::move(brackets.operands[0]));
    inner.begin = brackets.begin;
    inner.end = brackets.end;
    inner.bracketed = true;
  }
  Syntax& top() { return stack_.back(); }

  void enter(Position at) {
    if (++depth_ > deepestNesting)
      throw Mistake(offset(at), fmt::format("it is nested more than {} deep, which is the limit",
                                            deepestNesting));
  }
  void leave() { --depth_; }
  std::size_t offset(Position at) const { return at - text_.begin(); }

 private:
  Syntax pop() {
    Syntax last = std::move(stack_.back());
    stack_.pop_back();
    return last;
  }

  const std::string& text_;
  std::vector<Syntax> stack_;
  int depth_ = 0;
};

namespace grammar {

using enum Syntax::Form;
using x3::lit;
using x3::standard::char_;
using x3::standard::digit;

TreeBuilder& builderOf(const auto& context) { return x3::get<TreeBuilder>(context); }

/// Reads a token, and puts it on the stack.
auto token(Syntax::Form form, const auto& parser) {
  return x3::raw[x3::lexeme[parser]][([form](const auto& context) {
    builderOf(context).push(form, x3::_attr(context).begin(), x3::_attr(context).end());
  })];
}
auto infix(Syntax::Form form, const auto& parser) {
  return token(form, parser)[([](const auto& context) { builderOf(context).takeLeftOperand(); })];
}

constexpr auto addOperand = [](const auto& context) { builderOf(context).addOperand(); };
constexpr auto extendName = [](const auto& context) { builderOf(context).extendName(); };
constexpr auto makeCall = [](const auto& context) { builderOf(context).top().form = Call; };
constexpr auto enter = [](const auto& context) {
  builderOf(context).enter(x3::_where(context).begin());
};
constexpr auto leave = [](const auto& context) { builderOf(context).leave(); };
constexpr auto close = [](const auto& context) {
  TreeBuilder& builder = builderOf(context);
  builder.top().end = builder.offset(x3::_where(context).begin());
  builder.leave();
};
constexpr auto unbracket = [](const auto& context) { builderOf(context).unbracket(); };

// NOLINTBEGIN(readability-identifier-naming, bugprone-chained-comparison): X3 sets both
// A rule's text is what a message says was expected.
const x3::rule<struct ExpressionRule> expression = "a value";
const x3::rule<struct EitherRule> either = "a value";
const x3::rule<struct BothRule> both = "a value";
const x3::rule<struct ComparisonRule> comparison = "a value";
const x3::rule<struct BitsOrRule> bitsOr = "a value";
const x3::rule<struct BitsAndRule> bitsAnd = "a value";
const x3::rule<struct ShiftRule> shift = "a value";
const x3::rule<struct SumRule> sum = "a value";
const x3::rule<struct ProductRule> product = "a value";
const x3::rule<struct FactorRule> factor = "a value";
const x3::rule<struct WordRule> word = "a name";

auto chain(const auto& operand, const auto& operators) {
  return operand >> *(infix(Binary, operators) > operand[addOperand]);
}

const auto number = token(
    Number, ("0x" >> +x3::standard::xdigit) | (((+digit >> -('.' >> *digit)) | ('.' >> +digit)) >>
                                               -(char_("eE") >> -char_("+-") >> +digit)));
const auto word_def =
    token(Name, (char_("a-zA-Z_") >> *char_("a-zA-Z0-9_")) | ('`' >> +~char_('`') >> '`'));
const auto arguments = lit('(')[makeCall][enter] >
                       -(expression[addOperand] >> *(',' > expression[addOperand])) >
                       lit(')')[close];
const auto subscript = infix(Index, lit('['))[enter] > expression[addOperand] > lit(']')[close];
const auto named = word >> (arguments | (*('.' > word[extendName]) >> -subscript));
const auto bracketed = token(Unary, lit('('))[enter] > expression[addOperand] >
                       lit(')')[close][unbracket];
const auto prefixed = token(Unary, char_("!+-"))[enter] > factor[addOperand][leave];

const auto factor_def = number | named | bracketed | prefixed;
const auto product_def = chain(factor, char_("*/%"));
const auto sum_def = chain(product, char_("+-"));
const auto shift_def = chain(sum, lit("<<") | ">>");
const auto bitsAnd_def = chain(shift, '&' >> !lit('&'));
const auto bitsOr_def = chain(bitsAnd, '|' >> !lit('|'));
const auto comparison_def = chain(bitsOr, lit("<=") | ">=" | "==" | "!=" | '<' | '>');
const auto both_def = chain(comparison, lit("&&"));
const auto either_def = chain(both, lit("||"));
const auto expression_def = either >>
                            -(infix(Conditional, lit('?'))[enter] > expression[addOperand][leave] >
                              ':' > expression[addOperand]);
BOOST_SPIRIT_DEFINE(expression, either, both, comparison, bitsOr, bitsAnd, shift, sum, product,
                    factor, word)
// NOLINTEND(readability-identifier-naming, bugprone-chained-comparison)

}  // namespace grammar

namespace {

/// What those who come from another language are likely to have meant.
std::string hintAt(std::string_view text, std::size_t place) {
  const std::string_view rest = text.substr(place);
  if (rest.starts_with('^') || (rest.starts_with('*') && text.substr(0, place).ends_with('*')))
    return "; write a power as pow(x, 2)";
  if (rest.starts_with('=')) return "; the comparisons are ==, !=, <, <=, > and >=";
  if (rest.starts_with("and") || rest.starts_with("or") || text.substr(0, place).ends_with("not "))
    return "; write &&, || and ! for and, or and not";
  if (rest.starts_with(',')) return "; write a number with a decimal point";
  if (rest.starts_with('.') && text.substr(0, place).ends_with(']'))
    return "; the index comes last, as in jets.pt[0]";
  if (rest.starts_with('('))
    return "; tables have no methods, so write count(jets) or sum(jets.pt)";
  if (rest.starts_with("::")) return "; functions have no namespace here, as in abs(x)";
  if (rest.starts_with('|')) return "; write abs(x)";
  if (!rest.empty() && static_cast<unsigned char>(rest[0]) > 127)
    return "; only ASCII is allowed here";
  return "";
}

bool beginsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

Syntax parse(const std::string& text) {
  if (text.size() > longestExpression) {
    throw Mistake(
        longestExpression,
        fmt::format("it is longer than {} characters, which is the limit", longestExpression));
  }
  TreeBuilder builder(text);
  Position at = text.begin();
  std::string expected = "an operator";
  try {
    x3::phrase_parse(at, text.end(),
                     x3::with<TreeBuilder>(builder)[x3::expect[grammar::expression]],
                     x3::standard::space);
    if (at == text.end()) return builder.finish();
  } catch (const x3::expectation_failure<Position>& failure) {
    at = failure.where();
    expected = failure.which();
  }
  const std::size_t place =
      std::min(text.find_first_not_of(" \t\r\n", builder.offset(at)), text.size());
  throw Mistake(place, "expected " + expected + hintAt(text, place));
}

std::string Mistake::shownIn(const std::string& text) const {
  constexpr std::size_t around = 60;
  std::size_t first = place_ > around ? place_ - around : 0;
  std::size_t last = std::min(place_ + around, text.size());
  while (first > 0 && !beginsCharacter(text[first])) --first;
  while (last < text.size() && !beginsCharacter(text[last])) ++last;
  std::string before = (first > 0 ? "..." : "") + text.substr(first, place_ - first);
  std::string line =
      before + text.substr(place_, last - place_) + (last < text.size() ? "..." : "");
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  return fmt::format("{}\n      {}\n      {:>{}}", what(), line, '^',
                     std::ranges::count_if(before, beginsCharacter) + 1);
}

}  // namespace convoy::expressions
