#include "pieces/manifest.hpp"

#include <fmt/format.h>

namespace convoy::detail {

namespace fs = std::filesystem;

std::string manifestOf(Pipeline& pipeline) {
  const JobOptions& options = pipeline.options();
  std::string text = fmt::format(
      "convoy pieces, format 1\nseed = {}\nskip failed events = {}\nreport = {}\n", *options.seed,
      *options.onError == JobOptions::OnError::Skip, options.report->has_value());
  for (const Instance* instance : pipeline.modules()) {
    // A library that was compiled from a source file is named after the contents of that.
    const fs::path library = pipeline.registry().module(instance->type->name).origin;
    text += fmt::format("{}from {}\n", instance->resolved, library.filename().string());
  }
  for (const fs::path& input : pipeline.files().inputs()) {
    if (input == pipeline.config().root().where.file) continue;
    const auto changed =
        std::chrono::file_clock::to_sys(fs::last_write_time(input)).time_since_epoch();
    text += fmt::format("{}: {} bytes, changed at {} ns\n", input.string(), fs::file_size(input),
                        std::chrono::nanoseconds(changed).count());
  }
  return text;
}

}  // namespace convoy::detail
