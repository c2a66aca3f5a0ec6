#pragma once

#include <map>
#include <nanobind/stl/string.h>

#include <convoy/parameter.hpp>

#include "interpreter.hpp"

namespace convoy::python {

/// A keyword argument of a Python function that the config sets. Using it needs the GIL.
class FunctionParameter final : public detail::ParameterSpec {
 public:
  /// `declared` is a `convoy._producer.Parameter`.
  FunctionParameter(detail::Declarations* owner, nb::handle declared)
      : ParameterSpec(owner, nb::cast<std::string>(declared.attr("name")),
                      "An argument of the function") {
    using Describe = void (*)(ParameterSpec&);
    const std::map<std::string, Describe> codecs{{"bool", detail::Codec<bool>::describe},
                                                 {"int", detail::Codec<std::int64_t>::describe},
                                                 {"float", detail::Codec<double>::describe},
                                                 {"str", detail::Codec<std::string>::describe},
                                                 {"Path", detail::Codec<InputFile>::describe}};
    codecs.at(nb::cast<std::string>(declared.attr("kind")))(*this);
    list = nb::cast<bool>(declared.attr("is_list"));
    if (const nb::object defaults = declared.attr("defaults"); !defaults.is_none()) {
      for (const nb::handle value : defaults) items_.push_back(itemOf(value));
      byDefault = items_;
    }
  }

  /// A list has any number of values, and any other parameter one at most.
  nb::list values() const {
    nb::list values;
    for (const detail::Item& item : items_) {
      switch (kind) {
        case detail::ValueKind::Bool:
        case detail::ValueKind::Integer: values.append(item.integer); break;
        case detail::ValueKind::Real: values.append(item.real); break;
        default: values.append(toBytes(item.text));
      }
    }
    return values;
  }

 private:
  detail::Item itemOf(nb::handle value) const {
    switch (kind) {
      case detail::ValueKind::Bool: return {.integer = nb::cast<bool>(value) ? 1 : 0};
      case detail::ValueKind::Integer: return {.integer = nb::cast<std::int64_t>(value)};
      case detail::ValueKind::Real: return {.real = nb::cast<double>(value)};
      default: return {.text = toText(value)};
    }
  }
  void assign(const detail::Items& items) override { items_ = items; }

  detail::Items items_;
};

}  // namespace convoy::python
