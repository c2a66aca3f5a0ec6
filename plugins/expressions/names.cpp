#include "expressions/names.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <numbers>

namespace convoy::expressions {

namespace {

using enum ColumnType;

Fragment numberIn(const Syntax& syntax) {
  const std::string& text = syntax.words[0];
  const char* end = text.data() + text.size();
  const bool hexadecimal = text.starts_with("0x");
  if (hexadecimal || text.find_first_of(".eE") == std::string::npos) {
    std::uint64_t value = 0;
    if (std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, value, hexadecimal ? 16 : 10)
            .ec != std::errc())
      throw Mistake(syntax.place,
                    "this integer has more than 64 bits; write it with a decimal point");
    return Fragment::constant({.integer = value}, value > INT64_MAX ? UInt64 : Int64);
  }
  double value = 0;
  if (std::from_chars(text.data(), end, value).ec != std::errc())
    throw Mistake(syntax.place, "this number is beyond the range of a double");
  return Fragment::constant({.real = value}, Double);
}

const Column* findDefined(const Program& program, const std::string& name) {
  const auto found = std::ranges::find(program.defined, name, &Column::name);
  return found != program.defined.end() ? &*found : nullptr;
}

bool isOwnColumn(const Program& program, const std::string& name) {
  return findDefined(program, name) != nullptr ||
         (program.ownTable && program.tables.schema(*program.ownTable).find(name) != nullptr);
}

std::optional<Named> findEventProperty(const std::vector<std::string>& name) {
  using enum Origin::Kind;
  if (name.size() != 2 || name[0] != "event") return std::nullopt;
  if (name[1] == "number") return Named{{Number}, {name[1], Int64}, true, false};
  if (name[1] == "run") return Named{{Run}, {name[1], Int64}, true, false};
  if (name[1] == "luminosityBlock") return Named{{LuminosityBlock}, {name[1], Int64}, true, false};
  if (name[1] == "weight") return Named{{Weight}, {name[1], Double}, true, false};
  throw Error(
      fmt::format("an event has event.number, event.run, event.luminosityBlock and event.weight; a "
                  "file's own branch is "
                  "source.event.{}",
                  name[1]));
}

Named findOwnColumn(Program& program, const std::string& name) {
  const int table = program.ownTable.value_or(0);
  const bool oneRow = !program.ownTable || program.tables.schema(table).notes().oneRow;
  if (const Column* column = findDefined(program, name))
    return {{Origin::Kind::Defined, table, name}, *column, oneRow, true};
  if (!isOwnColumn(program, name)) program.tables.refuseBranchName(name);
  if (!program.ownTable)
    throw Error(
        fmt::format("'{}' is not known here; name a column with its table, as in jets.pt", name));
  return {{Origin::Kind::Input, table, name}, program.tables.use(table, name), oneRow, true};
}

}  // namespace

std::optional<Fragment> findConstant(const Program& program, const Syntax& syntax) {
  if (syntax.form == Syntax::Form::Number) return numberIn(syntax);
  const std::string& word = syntax.words[0];
  if (syntax.form != Syntax::Form::Name || syntax.words.size() > 1 || isOwnColumn(program, word))
    return std::nullopt;
  if (word == "pi") return Fragment::constant({.real = std::numbers::pi}, Double);
  if (word != "true" && word != "false") return std::nullopt;
  return Fragment::constant({.integer = word == "true" ? 1 : 0}, Bool);
}

Named findName(Program& program, const Syntax& name) try {
  if (name.words.size() == 1) return findOwnColumn(program, name.words[0]);
  if (const auto property = findEventProperty(name.words)) return *property;
  const auto [table, column] = program.tables.findColumn(name.words);
  return {{Origin::Kind::Input, table, column->name},
          *column,
          program.tables.schema(table).notes().oneRow,
          false};
} catch (const Error& error) {
  throw Mistake(name.place, error.what());
}

std::optional<int> findCountedTable(Program& program, const Syntax& argument) try {
  if (argument.form != Syntax::Form::Name ||
      (argument.words.size() == 1 && isOwnColumn(program, argument.words[0])))
    return std::nullopt;
  return program.tables.findTable(argument.words);
} catch (const Error& error) {
  throw Mistake(argument.place, error.what());
}

}  // namespace convoy::expressions
