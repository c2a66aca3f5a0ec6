#include "config/parameters.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/wording.hpp"

namespace convoy::detail {

namespace {

using Type = Value::Type;

std::string describeValue(const Value& value) {
  switch (value.type) {
    case Type::Bool: return value.scalar.integer != 0 ? "true" : "false";
    case Type::Integer: return std::to_string(value.scalar.integer);
    case Type::Real: return fmt::format("{:#}", value.scalar.real);
    case Type::Text: return "the text " + tomlString(value.scalar.text);
    case Type::Date: return "a date or time";
    case Type::List: return "a list";
    case Type::Table: break;
  }
  return "a table";
}

[[noreturn]] void refuse(const std::string& expected, const Value& value) {
  throw Error(fmt::format("must be {}, not {}", expected, describeValue(value)));
}

std::string textOf(const Value& value, const std::string& expected) {
  if (value.type != Type::Text && !value.typed) refuse(expected, value);
  std::string text = value.type == Type::Text ? value.scalar.text : *value.typed;
  if (text.find('\0') != std::string::npos) throw Error("must not contain a NUL character");
  return text;
}

bool withinBounds(const Bounds& bounds, double number) {
  return std::isfinite(number) && number >= bounds.atLeast.value_or(number) &&
         number <= bounds.atMost.value_or(number) && (!bounds.above || number > *bounds.above);
}

Item numberOf(const ParameterSpec& parameter, const Value& value) {
  Item item = value.scalar;
  // People write 1e6 for a million.
  const bool whole = value.type == Type::Real && std::trunc(item.real) == item.real &&
                     std::abs(item.real) < 0x1p63;
  if (whole) item.integer = static_cast<std::int64_t>(item.real);
  const bool fits = value.type == Type::Integer || whole ||
                    (value.type == Type::Real && parameter.kind == ValueKind::Real);
  if (!fits || !withinBounds(parameter.bounds, item.real)) refuse(describeType(parameter), value);
  if (item.real < parameter.lowest || item.real > parameter.highest) {
    refuse(fmt::format("from {} to {}", parameter.lowest, parameter.highest), value);
  }
  return item;
}

Item wordOf(const ParameterSpec& parameter, const Value& value) {
  // A key such as `batch` takes a word or a number, and reads the number itself.
  if (parameter.takesNumbersAsText && value.type == Type::Integer)
    return {.text = describeValue(value)};
  if (parameter.takesNumbersAsText && value.type == Type::Real) {
    // In a table the text decides the type of a column, so 1.0 must not become the integer 1.
    const std::string text = fmt::format("{}", value.scalar.real);
    const bool looksWhole = text.find_first_not_of("-0123456789") == std::string::npos;
    return {.text = looksWhole && parameter.kind == ValueKind::Mapping ? text + ".0" : text};
  }
  Item item{.text = textOf(value, describeType(parameter))};
  if (parameter.words.empty()) return item;
  item.integer = std::ranges::find(parameter.words, item.text) - parameter.words.begin();
  if (item.integer == std::ssize(parameter.words)) {
    throw Error(fmt::format("cannot be '{}'{}", item.text, suggestion(item.text, parameter.words)));
  }
  return item;
}

Items entriesOf(const ParameterSpec& parameter, const Value& table, bool nested) {
  if (table.type != Type::Table) refuse(describeType(parameter), table);
  std::vector<Value> entries = table.children;
  if (parameter.keepsOrder) std::ranges::stable_sort(entries, {}, &Value::position);
  Items items;
  for (const Value& entry : entries) {
    if (!nested) {
      const bool isFlag = parameter.takesNumbersAsText && entry.type == Type::Bool;
      items.push_back({.text = entry.key,
                       .second = isFlag ? describeValue(entry) : wordOf(parameter, entry).text});
      continue;
    }
    const Items inner = entriesOf(parameter, entry, false);
    if (inner.empty()) throw Error(fmt::format("'{}' must not be empty", entry.key));
    for (const Item& item : inner) items.emplace_back(item).group = entry.key;
  }
  return items;
}

void appendInputs(Items& items, const ParameterSpec& parameter, const Value& value, Files& files,
                  bool ofSource) {
  const std::string given = textOf(value, "a file name");
  if (parameter.takesUrls && isRemoteUrl(given)) {
    items.push_back({.text = files.addUrl(given, ofSource), .second = given});
    return;
  }
  for (const std::string& path : files.addInput(given, value.where, parameter.list, ofSource))
    items.push_back({.text = path});
}

void append(Items& items, const ParameterSpec& parameter, const Value& value, Files& files,
            const std::string& owner) {
  switch (parameter.kind) {
    case ValueKind::Bool:
      if (value.type != Type::Bool) refuse(describeType(parameter), value);
      items.push_back(value.scalar);
      break;
    case ValueKind::Integer:
    case ValueKind::Real: items.push_back(numberOf(parameter, value)); break;
    case ValueKind::Text: items.push_back(wordOf(parameter, value)); break;
    case ValueKind::InputFile:
      appendInputs(items, parameter, value, files, owner == "source");
      break;
    case ValueKind::OutputFile: {
      const std::string given = textOf(value, "a file name");
      const Files::Output output = files.addOutput(given, value.where, owner);
      items.push_back(
          {.text = files.finalName(output, given).string(), .second = output.temporary.string()});
      break;
    }
    case ValueKind::Mapping: items = entriesOf(parameter, value, parameter.nested); break;
  }
}

std::string formatItem(const ParameterSpec& parameter, const Item& item) {
  switch (parameter.kind) {
    case ValueKind::Bool: return item.integer != 0 ? "true" : "false";
    case ValueKind::Integer: return std::to_string(item.integer);
    case ValueKind::Real: {
      const auto narrow = static_cast<float>(item.real);  // A float's 0.1 is not 0.10000000149.
      return parameter.highest <= FLT_MAX && narrow == item.real ? fmt::format("{}", narrow)
                                                                 : fmt::format("{}", item.real);
    }
    case ValueKind::Mapping:
      return (parameter.nested ? tomlKey(item.group) + "." : "") + tomlKey(item.text) + " = " +
             tomlString(item.second);
    default: return tomlString(item.text);
  }
}

}  // namespace

Items assignParameter(ParameterSpec& parameter, const Value* value, Files& files,
                      const std::string& owner) {
  Items items;
  if (value == nullptr) {
    if (!parameter.byDefault) {
      throw Error(
          fmt::format("is required: {} ({})", parameter.description, describeType(parameter)));
    }
    if (parameter.kind != ValueKind::InputFile && parameter.kind != ValueKind::OutputFile) {
      return *parameter.byDefault;
    }
    for (const Item& item : *parameter.byDefault) {
      Value text;
      text.type = Type::Text;
      text.scalar = item;
      append(items, parameter, text, files, owner);
    }
  } else if (parameter.list && value->type == Type::List) {
    if (value->children.empty() && !parameter.byDefault) throw Error("must not be an empty list");
    for (const Value& child : value->children) append(items, parameter, child, files, owner);
  } else {
    append(items, parameter, *value, files, owner);
  }
  parameter.assign(items);
  return items;
}

std::vector<std::string> textsOf(const Value& value, bool list) {
  if (!list || value.type != Type::List) return {textOf(value, "a name in quotes")};
  if (value.children.empty()) throw Error("must not be an empty list");
  std::vector<std::string> texts;
  texts.reserve(value.children.size());
  for (const Value& child : value.children)
    texts.push_back(textOf(child, "a list of names in quotes"));
  return texts;
}

std::string describeType(const ParameterSpec& parameter) {
  if (!parameter.words.empty()) return fmt::format("one of {}", fmt::join(parameter.words, ", "));
  constexpr std::array one{"true or false",  "a whole number",  "a number",        "text in quotes",
                           "a file to read", "a file to write", "a table of names"};
  constexpr std::array many{"true or false", "whole numbers",  "numbers", "texts",
                            "files to read", "files to write", "tables"};
  if (parameter.nested) return "a table of tables of names";
  if (parameter.takesNumbersAsText)
    return parameter.kind == ValueKind::Mapping ? "a table of numbers or texts"
                                                : "a number, or text in quotes";
  const auto kind = static_cast<std::size_t>(parameter.kind);
  std::string text = parameter.list ? std::string("a list of ") + many.at(kind) : one.at(kind);
  const Bounds& bounds = parameter.bounds;
  if (bounds.atLeast) text += fmt::format(" of at least {}", *bounds.atLeast);
  if (bounds.above) text += fmt::format(" above {}", *bounds.above);
  if (bounds.atMost)
    text += fmt::format(" {} at most {}", bounds.atLeast || bounds.above ? "and" : "of",
                        *bounds.atMost);
  return text;
}

std::string formatItems(const ParameterSpec& parameter, const Items& items) {
  std::vector<std::string> parts;
  for (const Item& item : items) parts.push_back(formatItem(parameter, item));
  const std::string joined = fmt::format("{}", fmt::join(parts, ", "));
  if (parameter.kind == ValueKind::Mapping) return "{" + joined + "}";
  return parameter.list ? "[" + joined + "]" : joined;
}

}  // namespace convoy::detail
