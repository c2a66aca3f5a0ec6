#include "config/placeholders.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace convoy::detail {

namespace {

std::size_t bytesOf(const Value& value) {
  std::size_t bytes = 1 + value.key.size() + value.scalar.text.size();
  for (const Value& child : value.children) bytes += bytesOf(child);
  return bytes;
}

class PlaceholderFiller {
 public:
  PlaceholderFiller(const Value& with, Problems& problems) : problems_(problems) {
    for (const Value& entry : with.children) entries_[entry.key] = unused_[entry.key] = &entry;
  }

  void fill(Value& value) {
    if (bytes > Config::maxBytes) return;
    value.key = filled(value.key, value.where);
    for (Value& child : value.children) fill(child);
    if (value.type == Value::Type::Table) sortAndRefuseRepeats(value.children);
    const std::string& text = value.scalar.text;
    if (!text.starts_with("${") || text.find('}') != text.size() - 1) {
      value.scalar.text = filled(text, value.where);
    } else if (const Value* entry = find(text.substr(2, text.size() - 3), value.where)) {
      bytes += bytesOf(*entry);
      Value replacement = *entry;
      replacement.key = value.key;
      replacement.position = value.position;
      value = std::move(replacement);
    }
  }

  void refuseUnused(const std::string& file) const {
    for (const auto& [name, entry] : unused_)
      problems_.add(entry->where,
                    fmt::format("include: {} has no placeholder ${{{}}}", file, name));
  }

  std::size_t bytes = 0;

 private:
  const Value* find(const std::string& name, const Location& where) {
    unused_.erase(name);
    if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
    problems_.add(where, fmt::format("${{{0}}} has no value; give it one where this file is "
                                     "included, as in with = {{ {0} = 1 }}",
                                     name));
    return nullptr;
  }

  std::string filled(std::string_view text, const Location& where) {
    std::string result;
    for (std::size_t open = 0, close = 0;
         bytes <= Config::maxBytes && (open = text.find("${")) != std::string::npos &&
         (close = text.find('}', open)) != std::string::npos;
         text.remove_prefix(close + 1)) {
      result += text.substr(0, open);
      if (const Value* entry = find(std::string(text.substr(open + 2, close - open - 2)), where)) {
        const std::string word = asText(*entry);
        result += word;
        bytes += word.size();
      }
    }
    return result += text;
  }

  std::string asText(const Value& entry) const {
    switch (entry.type) {
      case Value::Type::Text: return entry.scalar.text;
      case Value::Type::Integer: return std::to_string(entry.scalar.integer);
      case Value::Type::Real: return fmt::format("{:#}", entry.scalar.real);
      case Value::Type::Bool: return entry.scalar.integer != 0 ? "true" : "false";
      default:
        problems_.add(
            entry.where,
            fmt::format(
                "include: '{}' is used within a text, and so must be a text, a number or a bool",
                entry.key));
    }
    return "";
  }

  void sortAndRefuseRepeats(std::vector<Value>& children) const {
    std::ranges::stable_sort(children, {}, &Value::key);
    if (const auto repeat = std::ranges::adjacent_find(children, {}, &Value::key);
        repeat != children.end())
      problems_.add(
          repeat->where,
          fmt::format("with its placeholders filled, the key '{}' stands twice", repeat->key));
  }

  Problems& problems_;
  std::map<std::string, const Value*> entries_, unused_;
};

}  // namespace

std::size_t fillPlaceholders(Value& file, const Value& with, Problems& problems) {
  PlaceholderFiller filler(with, problems);
  filler.fill(file);
  if (filler.bytes <= Config::maxBytes) filler.refuseUnused(file.where.file);
  return filler.bytes;
}

}  // namespace convoy::detail
