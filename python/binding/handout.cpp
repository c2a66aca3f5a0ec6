#include "handout.hpp"

#include "config_value.hpp"
#include "loading/source_plugin.hpp"
#include "report/json.hpp"

namespace convoy::python {

namespace {

template <class Texts>
nb::list listOfBytes(const Texts& texts) {
  nb::list all;
  for (const auto& text : texts) all.append(toBytes(text));
  return all;
}

nb::list describeInputs(const detail::Pipeline& pipeline) {
  nb::list inputs;
  for (const detail::ConfiguredModule* instance : pipeline.modules()) {
    for (const auto& [key, files] : instance->inputFiles) {
      nb::list places;
      for (const detail::Item& file : files) {
        const bool isUrl = !file.second.empty();
        places.append(toBytes(isUrl ? file.second : std::filesystem::absolute(file.text).string()));
      }
      if (!files.empty())
        inputs.append(nb::make_tuple(toBytes(instance->label), toBytes(key), places));
    }
  }
  return inputs;
}

nb::dict describePlugin(const detail::PluginRecipe& recipe) {
  nb::dict plugin;
  plugin["sources"] = listOfBytes(recipe.sources);
  plugin["flags"] = listOfBytes(recipe.flags);
  plugin["includes"] = listOfBytes(recipe.includes);
  plugin["library_files"] = listOfBytes(recipe.libraryFiles);
  plugin["library_names"] = listOfBytes(recipe.libraryNames);
  plugin["compiled_from"] =
      listOfBytes(detail::isSourceFile(recipe.sources[0]) ? detail::ownFilesOf(recipe)
                                                          : std::vector<std::string>());
  return plugin;
}

}  // namespace

nb::dict describeHandout(const detail::Handout& handout) {
  const detail::Pipeline& pipeline = handout.job.pipeline();
  nb::list plugins;
  for (const detail::PluginRecipe& recipe : pipeline.registry().listed)
    plugins.append(describePlugin(recipe));
  nb::dict described;
  described["config"] = plainValue(pipeline.config().root());
  described["inputs"] = describeInputs(pipeline);
  described["plugins"] = plugins;
  described["orders"] = listOfBytes(handout.orders);
  described["commit"] =
      nb::cpp_function([&handout](std::size_t order, nb::handle report, const nb::dict& files) {
        detail::PieceResult result{detail::parseReport(toText(report), "a worker's report")};
        for (const auto [name, contents] : files) result.files[toText(name)] = toText(contents);
        const nb::gil_scoped_release released;
        handout.commit(order, result);
      });
  return described;
}

nb::tuple describeResult(const detail::PieceResult& result) {
  nb::dict files;
  for (const auto& [name, contents] : result.files) files[toBytes(name)] = toBytes(contents);
  return nb::make_tuple(toBytes(detail::reportAsJson(result.report)), files);
}

}  // namespace convoy::python
