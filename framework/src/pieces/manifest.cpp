#include "pieces/manifest.hpp"

#include <fmt/format.h>

namespace convoy::detail {

namespace fs = std::filesystem;

std::string manifestOf(Pipeline& pipeline) {
  const JobOptions& options = pipeline.options();
  const JobOptions::Shard shard = options.shard.value();
  const auto orNone = [](const auto& value) { return value ? std::to_string(*value) : "none"; };
  std::string text = fmt::format(
      "convoy pieces, format 1\nseed = {}\nskip_events = {}\nmax_events = {}\npiece_events = "
      "{}\nshard = {}/{}\n",
      *options.seed, *options.skipEvents, orNone(*options.maxEvents), orNone(*options.pieceEvents),
      shard.index, shard.count);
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
