#include <fmt/format.h>

#include <convoy/services/plugin_notes.hpp>

#include "commands.hpp"
#include "job/job_runner.hpp"

namespace convoy::detail {

namespace {

InputPlace placeOf(const std::string& given) {
  if (isRemoteUrl(given)) return {nameOfUrl(given), given};
  const std::string path = pathInFileUrl(given);
  if (!std::filesystem::is_regular_file(path))
    throw ConfigError(path + " does not exist, or is not a plain file");
  return {path};
}

/// The source for text is told from that of CSV by reading on.
std::string sourceFor(const InputPlace& file) try {
  const PluginNotes* format = pluginForContents(file.start());
  return format != nullptr ? format->source : "HepMCSource";
} catch (const Error& error) {
  throw ConfigError(error.what());
}

std::string describeTable(const std::string& name, const Schema& schema) {
  std::string text = fmt::format("\n{}{}\n", name, schema.notes().oneRow ? " (one row)" : "");
  for (const Column& column : schema.columns()) {
    text += fmt::format("  {:<24} {}{}{}\n", column.name, typeName(column.type),
                        column.notes.unit.empty() ? "" : ", in ", column.notes.unit);
  }
  for (const auto& [column, why] : schema.notes().unreadable)
    text += fmt::format("  {:<24} {}\n", column, why);
  return text;
}

/// Empty unless the file is CSV.
std::string describeAsCsv(const InputPlace& file, const Log& log) {
  Registry registry;
  registry.loadDefaults(log);
  return registry.module("CsvSource").type->inspect(file.name, file.url);
}

}  // namespace

int inspectCommand(const CommandLine& line, Console& console) {
  line.allowOnly({"set", "plugins"});
  if (line.arguments.size() != 1) throw ConfigError("'convoy inspect' takes one file");
  const InputPlace file = placeOf(line.arguments[0]);
  Job job("job = {device = 'cpu', quiet = true}");
  Config& config = job.convoySetup().config;
  config.setList({"source", "files"}, {line.arguments[0]});
  line.applyTo(config);
  const Value* chosen = config.root().find("source")->find("type");
  const std::string type = chosen != nullptr ? chosen->scalar.text : sourceFor(file);
  const bool mayBeCsv = type == (chosen != nullptr ? "CsvSource" : "HepMCSource");
  if (const std::string csv = mayBeCsv ? describeAsCsv(file, console.log()) : ""; !csv.empty()) {
    printResult(fmt::format("{}: {}", file.name, csv));
    return 0;
  }

  if (chosen == nullptr) config.setText({"source", "type"}, type);
  job.onMessage(console.log());
  std::string tables;
  std::optional<std::int64_t> events;
  {
    const JobRunner runner(job.convoySetup());
    for (const OutputSpec* output : runner.source().convoyOutputs) {
      if (output->type.schema != nullptr)
        tables += describeTable(output->name, *output->type.schema);
    }
    events = runner.source().parts().at(0);
  }
  if (!events) job.run();
  const std::int64_t count = events ? *events : job.report().read;
  printResult(fmt::format("{}: {} event{}, for {}\n{}", file.name, count, count == 1 ? "" : "s",
                          type, tables));
  return 0;
}

}  // namespace convoy::detail
