#pragma once

#include <algorithm>

#include "config/config.hpp"
#include "interpreter.hpp"

namespace convoy::python {

/// Converts what `convoy._config.Setup._plain` has returned. Messages name `file` as its place.
inline detail::Value configValue(nb::handle given, const std::string& file) {
  using Type = detail::Value::Type;
  detail::Value value{.where = {file, 0}};
  if (nb::isinstance<nb::dict>(given)) {
    for (const auto [key, item] : nb::borrow<nb::dict>(given)) {
      detail::Value& child = value.children.emplace_back(configValue(item, file));
      child.key = toText(key);
      child.position = std::ssize(value.children);
    }
    std::ranges::sort(value.children, {}, &detail::Value::key);
  } else if (nb::isinstance<nb::list>(given)) {
    value.type = Type::List;
    for (const nb::handle item : given) value.children.push_back(configValue(item, file));
  } else if (nb::isinstance<nb::tuple>(given)) {
    value = configValue(given[0], file);
    value.typed = toText(given[1]);
  } else if (nb::isinstance<nb::bytes>(given)) {
    value.type = Type::Text;
    value.scalar.text = toText(given);
  } else if (nb::isinstance<nb::bool_>(given)) {
    value.type = Type::Bool;
    value.scalar.integer = nb::cast<bool>(given) ? 1 : 0;
  } else {
    const bool whole = nb::isinstance<nb::int_>(given);
    if (whole) value.scalar.integer = nb::cast<std::int64_t>(given);
    value.type = whole ? Type::Integer : Type::Real;
    value.scalar.real = nb::cast<double>(given);
  }
  return value;
}

/// The reverse. A value of `--set`, which may yet be read as text, is a tuple with that text.
inline nb::object plainValue(const detail::Value& value) {
  using Type = detail::Value::Type;
  nb::object plain = toBytes(value.scalar.text);
  if (value.type == Type::Table) {
    std::vector<detail::Value> children = value.children;
    std::ranges::stable_sort(children, {}, &detail::Value::position);
    plain = nb::dict();
    for (const detail::Value& child : children) plain[toBytes(child.key)] = plainValue(child);
  } else if (value.type == Type::List) {
    nb::list items;
    for (const detail::Value& child : value.children) items.append(plainValue(child));
    plain = items;
  } else if (value.type == Type::Bool) {
    plain = nb::bool_(value.scalar.integer != 0);
  } else if (value.type == Type::Integer) {
    plain = nb::int_(value.scalar.integer);
  } else if (value.type == Type::Real) {
    plain = nb::float_(value.scalar.real);
  } else if (value.typed) {
    plain = toBytes(*value.typed);
  }
  return value.typed ? nb::make_tuple(plain, toBytes(*value.typed)) : plain;
}

}  // namespace convoy::python
