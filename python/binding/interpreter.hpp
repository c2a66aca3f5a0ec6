/// Calling Python from the job's threads.
#pragma once

#include <memory>
#include <nanobind/nanobind.h>
#include <string>

#include <convoy/error.hpp>

namespace convoy::python {

namespace nb = nanobind;

/// A Python object that any thread may copy and drop without the GIL.
using SharedObject = std::shared_ptr<const nb::object>;

inline SharedObject share(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* last) {
            const nb::gil_scoped_acquire gil;
            delete last;
          }};
}

/// File names and messages need not be UTF-8, so texts cross as bytes.
inline nb::bytes toBytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }
inline std::string toText(nb::handle bytes) {
  const auto checked = nb::cast<nb::bytes>(bytes);
  return {checked.c_str(), checked.size()};
}

inline nb::object errorsModule() { return nb::module_::import_("convoy._errors"); }

/// Runs `call` with the GIL. A Python exception becomes an `Error` that has its traceback.
template <class Call>
auto inPython(const Call& call) {
  const nb::gil_scoped_acquire gil;
  try {
    return call();
  } catch (const nb::python_error& error) {
    throw Error(toText(errorsModule().attr("describe")(error.value())));
  }
}

}  // namespace convoy::python
