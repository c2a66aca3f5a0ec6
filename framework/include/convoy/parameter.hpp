/// Members of a module that the config sets.
#pragma once

#include <initializer_list>
#include <limits>
#include <map>
#include <utility>

#include <convoy/detail/declarations.hpp>

namespace convoy {

/// In place of a default: the config must set the parameter.
struct Required {
  enum class Tag : std::uint8_t { Only };
  explicit constexpr Required(Tag /*tag*/) {}  // So that no default in braces can mean this.
};
inline constexpr Required required{Required::Tag::Only};

/// A file to read. The config's path is relative to the config. In a list, patterns are expanded.
struct InputFile {
  std::string path;
};

/// A file to write, relative to the output folder. Write to `path`, and have it closed by the end
/// of `endJob`: the job renames it to `name` if all went well, and removes it if not.
struct OutputFile {
  std::string path;
  std::string name;
};

/// A table of the config, with its keys in the order in which they are written.
using OrderedMapping = std::vector<std::pair<std::string, std::string>>;

namespace detail {

/// Converts between a parameter's type and the items that the config reader has checked.
template <class T>
struct Codec {
  static_assert(std::is_arithmetic_v<T>,
                "a Parameter holds bool, a number, std::string, InputFile or OutputFile, a "
                "std::optional or std::vector of one of those, or a map of strings to strings");

  static void describe(ParameterSpec& spec) {
    spec.kind = std::is_same_v<T, bool> ? ValueKind::Bool
                : std::is_integral_v<T> ? ValueKind::Integer
                                        : ValueKind::Real;
    spec.lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    spec.highest = static_cast<double>(std::numeric_limits<T>::max());
  }
  static T decode(const Items& items) {
    return std::is_integral_v<T> ? static_cast<T>(items[0].integer) : static_cast<T>(items[0].real);
  }
  static Items encode(T value) {
    if constexpr (std::is_integral_v<T>)
      return {{.integer = static_cast<std::int64_t>(value)}};
    else
      return {{.real = value}};
  }
};

template <>
struct Codec<std::string> {
  static void describe(ParameterSpec& spec) { spec.kind = ValueKind::Text; }
  static std::string decode(const Items& items) { return items[0].text; }
  static Items encode(const std::string& value) { return {{.text = value}}; }
};

template <>
struct Codec<InputFile> {
  static void describe(ParameterSpec& spec) { spec.kind = ValueKind::InputFile; }
  static InputFile decode(const Items& items) { return {items[0].text}; }
  static Items encode(const InputFile& value) { return {{.text = value.path}}; }
};

template <>
struct Codec<OutputFile> {
  static void describe(ParameterSpec& spec) { spec.kind = ValueKind::OutputFile; }
  static OutputFile decode(const Items& items) { return {items[0].second, items[0].text}; }
  static Items encode(const OutputFile& value) { return {{.text = value.path}}; }
};

template <class T>
struct Codec<std::optional<T>> {
  static void describe(ParameterSpec& spec) { Codec<T>::describe(spec); }
  static std::optional<T> decode(const Items& items) {
    return items.empty() ? std::nullopt : std::optional(Codec<T>::decode(items));
  }
  static Items encode(const std::optional<T>& value) {
    return value ? Codec<T>::encode(*value) : Items{};
  }
};

template <class T>
struct Codec<std::vector<T>> {
  static void describe(ParameterSpec& spec) {
    Codec<T>::describe(spec);
    spec.list = true;
  }
  static std::vector<T> decode(const Items& items) {
    std::vector<T> values;
    values.reserve(items.size());
    for (const Item& item : items) values.push_back(Codec<T>::decode({item}));
    return values;
  }
  static Items encode(const std::vector<T>& values) {
    Items items;
    for (const T& value : values) items.push_back(Codec<T>::encode(value)[0]);
    return items;
  }
};

template <class Map, bool KeepsOrder>
struct MappingCodec {
  static void describe(ParameterSpec& spec) {
    spec.kind = ValueKind::Mapping;
    spec.keepsOrder = KeepsOrder;
  }
  static Map decode(const Items& items) {
    Map map;
    for (const Item& item : items) map.insert(map.end(), {item.text, item.second});
    return map;
  }
  static Items encode(const Map& map) {
    Items items;
    for (const auto& [key, value] : map) items.push_back({.text = key, .second = value});
    return items;
  }
};
template <>
struct Codec<std::map<std::string, std::string>>
    : MappingCodec<std::map<std::string, std::string>, false> {};
template <>
struct Codec<OrderedMapping> : MappingCodec<OrderedMapping, true> {};

}  // namespace detail

/// A value from the config, read with `*` or `->` from `configure` on.
template <class T>
class Parameter : public detail::ParameterSpec {
 public:
  Parameter(detail::Declarations* owner, std::string name, const T& byDefault,
            std::string description, Bounds bounds = {})
      : Parameter(owner, std::move(name), required, std::move(description), bounds) {
    value_ = byDefault;
    this->byDefault = detail::Codec<T>::encode(byDefault);
  }
  Parameter(detail::Declarations* owner, std::string name, Required /*required*/,
            std::string description, Bounds bounds = {})
      : ParameterSpec(owner, std::move(name), std::move(description)) {
    this->bounds = bounds;
    detail::Codec<T>::describe(*this);
  }

  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  void assign(const detail::Items& items) override { value_ = detail::Codec<T>::decode(items); }

  T value_{};
};

/// A parameter that is one of a few words, each standing for a value. The first is the default.
template <class T>
class Choice : public detail::ParameterSpec {
 public:
  Choice(detail::Declarations* owner, std::string name,
         std::initializer_list<std::pair<const char*, T>> options, std::string description)
      : ParameterSpec(owner, std::move(name), std::move(description)) {
    for (const auto& [word, value] : options) {
      words.emplace_back(word);
      values_.push_back(value);
    }
    byDefault = detail::Items{{.text = words.at(0)}};
  }

  T operator*() const { return values_[chosen_]; }

 private:
  void assign(const detail::Items& items) override { chosen_ = items[0].integer; }

  std::vector<T> values_;
  std::int64_t chosen_ = 0;
};

}  // namespace convoy
