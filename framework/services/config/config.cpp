#include "config/config.hpp"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fstream>
#include <sstream>
#include <toml++/toml.h>

#include "config/includes.hpp"

namespace convoy::detail {

namespace {

using enum Value::Type;

// The recursion is as deep as the file, which toml++ and `refuseDeepKeys` bound.
Value convert(const toml::node& node, const std::string& file) {
  Value value;
  value.where = {file, file.empty() ? 0 : static_cast<int>(node.source().begin.line)};
  value.position = std::int64_t{node.source().begin.line} << 24 | node.source().begin.column;
  if (const auto* table = node.as_table()) {
    for (const auto& [key, child] : *table) {
      value.children.push_back(convert(child, file));
      value.children.back().key = key.str();
    }
  } else if (const auto* list = node.as_array()) {
    value.type = List;
    for (const toml::node& child : *list) value.children.push_back(convert(child, file));
  } else if (const auto* text = node.as_string()) {
    value.type = Text;
    value.scalar.text = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value.type = Integer;
    value.scalar = {.integer = integer->get(), .real = static_cast<double>(integer->get())};
  } else if (const auto* real = node.as_floating_point()) {
    value.type = Real;
    value.scalar.real = real->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.type = Bool;
    value.scalar.integer = flag->get() ? 1 : 0;
  } else {
    value.type = Date;
  }
  return value;
}

/// toml++ limits the nesting of values but not of dotted keys, and recurses over both.
void refuseDeepKeys(std::string_view text, const std::string& file) {
  constexpr int mostDots = 256;
  int line = 1, dots = 0;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    if (letter == '\n' || letter == ',') dots = 0;
    if (letter == '.' && ++dots > mostDots) {
      throw ConfigError(
          fmt::format("{}:{}: more than {} dots in one key or value", file, line, mostDots));
    }
  }
}

Value textValue(const std::string& text) {
  Value value;
  value.type = Text;
  value.scalar.text = text;
  return value;
}

}  // namespace

const Value* Value::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Value::key);
  return found != children.end() ? &*found : nullptr;
}

std::string readConfigText(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(Config::maxBytes + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!stream && !stream.eof()) {
    throw ConfigError(
        fmt::format("cannot read the config {}: {}", file.string(), std::strerror(errno)));
  }
  text.resize(stream.gcount());
  if (text.size() > Config::maxBytes) {
    throw ConfigError(fmt::format("{} is larger than {} MiB, the limit for a config", file.string(),
                                  Config::maxBytes >> 20));
  }
  return text;
}

Value parseToml(std::string_view text, const std::string& file) try {
  refuseDeepKeys(text, file);
  return convert(toml::parse(text), file);
} catch (const toml::parse_error& error) {
  throw ConfigError(fmt::format("{}:{}:{}: not valid TOML: {}", file, error.source().begin.line,
                                error.source().begin.column, error.description()));
}

Config Config::read(const std::filesystem::path& file) {
  return parse(readConfigText(file), file.string());
}

Config Config::parse(std::string_view text, const std::string& file) {
  return of(parseToml(text, file));
}

Config Config::of(Value root) {
  const std::string file = root.where.file;
  Config config;
  config.root_ = resolveIncludes(std::move(root), config.includedFiles_);
  config.root_.where = {file, 0};
  return config;
}

void Config::set(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw ConfigError(fmt::format(
        "--set takes KEY=VALUE, such as modules.jets.radius=0.8, not '{}'", assignment));
  }
  refuseDeepKeys(assignment, "--set");
  const std::string text(assignment.substr(equals + 1));
  Value value = textValue(text);
  try {
    // People type .5, which TOML does not allow.
    const toml::table parsed =
        toml::parse((text.starts_with('.') ? "value = 0" : "value = ") + text);
    if (parsed.size() == 1) value = convert(*parsed.get("value"), "");
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): a bare word stays text
  }
  if (value.type != Text) value.typed = text;

  std::vector<std::string> path;
  std::istringstream keys{std::string(assignment.substr(0, equals))};
  for (std::string key; std::getline(keys, key, '.');) path.push_back(key);
  put(path, std::move(value));
}

void Config::setList(const std::vector<std::string>& path, const std::vector<std::string>& texts) {
  Value list{.type = List};
  for (const std::string& text : texts) list.children.push_back(textValue(text));
  put(path, std::move(list));
}

void Config::setText(const std::vector<std::string>& path, const std::string& text) {
  put(path, textValue(text));
}

void Config::remove(const std::string& table, const std::string& key) {
  const auto found = std::ranges::find(root_.children, table, &Value::key);
  if (found != root_.children.end())
    std::erase_if(found->children, [&](const Value& child) { return child.key == key; });
}

void Config::put(const std::vector<std::string>& path, Value value) {
  Value* at = &root_;
  for (const std::string& key : path) {
    if (at->type != Table) {
      throw ConfigError(
          fmt::format("cannot set {}: '{}' is not a table", fmt::join(path, "."), at->key));
    }
    const auto found = std::ranges::find(at->children, key, &Value::key);
    at = found != at->children.end() ? &*found : &at->children.emplace_back(Value{.key = key});
  }
  value.key = path.back();
  value.position = at->position;
  *at = std::move(value);
}

std::string tomlString(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string tomlKey(const std::string& text) {
  const bool bare = !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  });
  return bare ? text : tomlString(text);
}

}  // namespace convoy::detail
