#include "config/includes.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>

#include "config/files.hpp"
#include "config/placeholders.hpp"
#include "report/wording.hpp"

namespace convoy::detail {

namespace {

namespace fs = std::filesystem;

constexpr int mostIncludes = 1000;
constexpr std::size_t deepestInclude = 32;

bool isSameValue(const Value& a, const Value& b) {
  return a.type == b.type && a.key == b.key && a.scalar.integer == b.scalar.integer &&
         a.scalar.real == b.scalar.real && a.scalar.text == b.scalar.text &&
         std::ranges::equal(a.children, b.children, isSameValue);
}

/// A list, or else the one value that stands for a list.
std::vector<Value> itemsOfList(Value value) {
  return value.type == Value::Type::List ? std::move(value.children)
                                         : std::vector{std::move(value)};
}

/// Where a table lies in the config, which decides how it is merged.
enum class Nesting : std::uint8_t { Root, Job, Modules, Section, Deeper };

Nesting nestingBelow(Nesting nesting, const std::string& key) {
  if (nesting == Nesting::Modules || (nesting == Nesting::Root && key == "source"))
    return Nesting::Section;
  if (nesting != Nesting::Root) return Nesting::Deeper;
  return key == "job" ? Nesting::Job : Nesting::Modules;
}

/// The keys of a module mean nothing to one of another type.
bool changesType(const Value& old, const Value& section) {
  const Value *was = old.find("type"), *is = section.find("type");
  return was != nullptr && is != nullptr && !isSameValue(*was, *is);
}

/// Tables are merged key by key, and lists of plugins are joined. Any other value is replaced.
void mergeOnto(Value& base, Value top, Nesting nesting) {
  const auto known = std::ssize(base.children);
  for (Value& value : top.children) {
    const auto old = std::ranges::lower_bound(base.children.begin(), base.children.begin() + known,
                                              value.key, {}, &Value::key);
    const Nesting below = nestingBelow(nesting, value.key);
    if (old == base.children.begin() + known || old->key != value.key) {
      base.children.push_back(std::move(value));
    } else if (value.key == "plugins" && (nesting == Nesting::Root || nesting == Nesting::Job)) {
      Value list{.type = Value::Type::List,
                 .key = value.key,
                 .where = value.where,
                 .children = itemsOfList(std::move(*old))};
      std::ranges::move(itemsOfList(std::move(value)), std::back_inserter(list.children));
      *old = std::move(list);
    } else if (old->type == Value::Type::Table && value.type == old->type &&
               (below != Nesting::Section || !changesType(*old, value))) {
      mergeOnto(*old, std::move(value), below);
    } else {
      value.position = old->position;
      *old = std::move(value);
    }
  }
  std::ranges::inplace_merge(base.children, base.children.begin() + known, {}, &Value::key);
}

void placeInOrder(Value& value, std::int64_t file) {
  value.position = file << 48 | (value.position & ((std::int64_t{1} << 48) - 1));
  for (Value& child : value.children) placeInOrder(child, file);
}

class Includer {
 public:
  explicit Includer(std::set<fs::path>& files) : files_(files) {}

  Value run(Value root) {
    std::error_code isNoFile;  // A config may be text from a program, or come through a pipe.
    open_.emplace_back(fs::canonical(root.where.file, isNoFile), root.where.file);
    add(std::move(root));
    problems_.throwIfAny();
    return std::move(all_);
  }

 private:
  void add(Value file) {
    if (const auto list = std::ranges::find(file.children, "include", &Value::key);
        list != file.children.end()) {
      const std::vector<Value> items = itemsOfList(std::move(*list));
      file.children.erase(list);
      for (const Value& item : items) {
        try {
          include(item);
        } catch (const ConfigError&) {
          throw;
        } catch (const std::exception& error) {
          problems_.add(item.where, fmt::format("include: {}", error.what()));
          problems_.throwIfAny();
        }
      }
    }
    placeInOrder(file, merged_++);
    mergeOnto(all_, std::move(file), Nesting::Root);
  }

  void include(const Value& item) {
    for (const Value& key :
         item.type == Value::Type::Table ? std::span(item.children) : std::span<const Value>()) {
      if (key.key != "file" && key.key != "with")
        throw Error(
            fmt::format("unknown key '{}'{}", key.key, suggestion(key.key, {"file", "with"})));
    }
    const Value* name = item.type == Value::Type::Table ? item.find("file") : &item;
    const Value* with = item.find("with");
    if (name == nullptr || name->type != Value::Type::Text ||
        (with != nullptr && with->type != Value::Type::Table))
      throw Error(
          R"(each entry is the name of a file, or a table such as { file = "a.toml", with = { name = "b" } })");
    const fs::path path = relativeTo(name->where, name->scalar.text);
    if (!fs::is_regular_file(path))
      throw Error(fmt::format("{} {}", path.string(),
                              fs::exists(path) ? "is not a file" : "does not exist"));
    const fs::path identity = fs::canonical(path);
    refuseCycle(identity, path);
    if (with == nullptr && !plain_.insert(identity).second) return;
    if (++includes_ > mostIncludes || open_.size() > deepestInclude)
      throw Error(fmt::format("a config may have {} includes, nested {} deep", mostIncludes,
                              deepestInclude));

    const std::string text = readConfigText(path);
    countBytes(text.size());
    Value file = parseToml(text, path.string());
    files_.insert(path);
    if (with != nullptr) {
      countBytes(fillPlaceholders(file, *with, problems_));
      dropSharedModules(file, identity);
    }
    open_.emplace_back(identity, path.string());
    add(std::move(file));
    open_.pop_back();
  }

  void countBytes(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > Config::maxBytes)
      throw Error(
          fmt::format("the included files have more than {} MiB together, which is the limit",
                      Config::maxBytes >> 20));
  }

  void refuseCycle(const fs::path& identity, const fs::path& path) const {
    std::vector<std::string> names;
    for (const auto& [other, name] : open_) {
      if (other == identity || !names.empty()) names.push_back(name);
    }
    if (!names.empty())
      throw Error(fmt::format("the files form a cycle: {} includes {}",
                              fmt::join(names, " includes "), path.string()));
  }

  /// Two uses of one file share a module that comes out the same. One must not override the other.
  void dropSharedModules(Value& file, const fs::path& identity) {
    const auto modules = std::ranges::find(file.children, "modules", &Value::key);
    if (modules == file.children.end()) return;
    std::erase_if(modules->children, [&](const Value& section) {
      const auto [earlier, isNew] = modulesOfGroups_.try_emplace({identity, section.key}, section);
      if (!isNew && !isSameValue(earlier->second, section)) {
        problems_.add(
            section.where,
            fmt::format("two uses of this file make different modules labelled '{0}'; put a "
                        "placeholder into the label, as in [modules.\"${{name}}_{0}\"]",
                        section.key));
      }
      return !isNew;
    });
  }

  std::set<fs::path>& files_;
  Value all_;
  Problems problems_;
  std::vector<std::pair<fs::path, std::string>>
      open_;                  ///< Each as it is on the disk, and as it is named.
  std::set<fs::path> plain_;  ///< Those without `with`, which count once.
  std::map<std::pair<fs::path, std::string>, Value> modulesOfGroups_;
  int includes_ = 0, merged_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Value resolveIncludes(Value root, std::set<fs::path>& files) {
  return Includer(files).run(std::move(root));
}

}  // namespace convoy::detail
