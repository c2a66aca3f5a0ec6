/// The extension module `convoy._core`.
#include <nanobind/stl/string.h>

#include "function_producer.hpp"
#include "loading/installation.hpp"
#include "loading/script_plugin.hpp"
#include "program.hpp"
#include "python_job.hpp"
#include "view.hpp"

namespace convoy::python {

namespace {

std::shared_ptr<const detail::Plugin> runScript(const std::filesystem::path& file) {
  return inPython([&] {
    const auto plugin = std::make_shared<detail::Plugin>();
    const nb::object load = nb::module_::import_("convoy._scripts").attr("producers_in");
    for (const nb::handle producer : load(toBytes(file)))
      plugin->modules.push_back(functionProducerType(producer));
    return plugin;
  });
}

int runCommand(const nb::list& arguments) {
  std::vector<std::string> texts;
  for (const nb::handle argument : arguments) texts.push_back(toText(argument));
  std::vector<const char*> words;
  words.reserve(texts.size());
  for (const std::string& text : texts) words.push_back(text.c_str());
  const nb::gil_scoped_release released;
  return detail::runProgram(static_cast<int>(words.size()), words.data());
}

void translateError(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const bool inConfig = dynamic_cast<const ConfigError*>(&error) != nullptr;
  const nb::object errors = errorsModule();
  PyErr_SetObject(nb::object(errors.attr(inConfig ? "ConfigError" : "Error")).ptr(),
                  errors.attr("decode")(toBytes(error.what())).ptr());
}

}  // namespace

}  // namespace convoy::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter
NB_MODULE(_core, extension) {
  using namespace convoy::python;
  // A program may well have arrays of ours when it ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translateError);
  convoy::detail::setInterpreter(runScript);
  extension.attr("version") = convoy::detail::version();
  extension.def("run_command", runCommand, nb::arg("arguments"));
  bindViews(extension);
  bindJob(extension);
}
