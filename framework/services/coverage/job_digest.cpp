#include "coverage/job_digest.hpp"

#include <algorithm>
#include <dlfcn.h>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "coverage/digest.hpp"
#include "loading/installation.hpp"
#include "loading/library_files.hpp"
#include "loading/source_plugin.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t mostBytes = 16 << 20;

/// Of a large file it takes the size and the start. Anything but a regular file counts as empty.
std::string digestFile(const fs::path& path, std::uintmax_t most = mostBytes) {
  std::error_code notRegular;
  const std::uintmax_t size = fs::file_size(path, notRegular);
  if (notRegular) return "";
  std::string bytes(std::min(size, most), '\0');
  std::ifstream(path).read(bytes.data(), std::ssize(bytes));
  return Digest().add(std::to_string(size)).add(bytes).hex();
}

std::string stampOf(const fs::path& library) {
  const bool isLarge = fs::file_size(library) > mostBytes;
  return isLarge ? std::to_string(fs::last_write_time(library).time_since_epoch().count())
                 : digestFile(library);
}

/// A key with an empty list or table is left out, since an earlier release may not have had it.
void addKeys(const ConfiguredModule& instance, Digest& digest) {
  std::set<std::string> ofFiles;
  for (const ParameterSpec* key : instance.module->convoyParameters) {
    if (key->kind == ValueKind::InputFile || key->kind == ValueKind::OutputFile)
      ofFiles.insert(tomlKey(key->name));
  }
  std::istringstream lines(instance.resolved);
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(" = []") && !line.ends_with(" = {}") &&
        !ofFiles.contains(line.substr(0, line.find(" = "))))
      digest.add(line);
  }
}

std::string nameInputs(const Pipeline& pipeline, std::uint64_t inputs) {
  return inputs != 0 ? std::to_string(inputs) : pipeline.modules()[0]->resolved;
}

}  // namespace

std::uint64_t digestKeysAndCode(const Pipeline& pipeline) {
  Digest digest;
  if (*pipeline.options().uniqueNumbers) digest.add("unique_numbers");
  std::map<std::string, std::string> files;
  const auto addFile = [&](const std::string& path) {
    const auto [known, isNew] = files.try_emplace(path);
    if (isNew) known->second = digestFile(path);
    digest.add(known->second);
  };
  for (const ConfiguredModule* instance : pipeline.modules()) {
    if (instance->implied || !instance->needed) continue;
    addKeys(*instance, digest);
    for (const auto& [key, named] : instance->inputFiles) {
      if (instance->type->kind != Kind::Source) std::ranges::for_each(named, addFile, &Item::text);
    }
    const Registry::Entry& code = pipeline.registry().module(instance->type->name);
    if (const auto* script = dynamic_cast<const ScriptedCode*>(instance->module.get())) {
      digest.add(script->fingerprint(false));
    } else if (const std::string name = identityOf(code.origin); name.starts_with(compiledPrefix)) {
      digest.add(name);
    } else if (!code.isConvoys()) {
      addFile(code.origin);
    }
  }
  return digest.value();
}

std::string digestAllCode(const Pipeline& pipeline) {
  Digest digest;
  digest.add(version());
  if (*pipeline.options().uniqueNumbers) digest.add("unique_numbers");
  std::set<std::string> seen;
  for (const ConfiguredModule* instance : pipeline.modules()) {
    if (instance->implied || !instance->needed || !seen.insert(instance->type->name).second)
      continue;
    const Registry::Entry& code = pipeline.registry().module(instance->type->name);
    const auto* script = dynamic_cast<const ScriptedCode*>(instance->module.get());
    if (script != nullptr) digest.add(script->fingerprint(true));
    if (script != nullptr || !seen.insert(code.origin).second) continue;
    Dl_info library{};
    dladdr(code.type->mayDrawRandom, &library);
    const fs::path file = fs::exists(library.dli_fname) ? library.dli_fname : "/proc/self/exe";
    for (const fs::path& part : code.isConvoys() ? std::set<fs::path>() : filesOfLibrary(file))
      digest.add(stampOf(part));
    digest.add(stampOf(file));
  }
  return digest.hex();
}

Coverage coverUnknownEvents(Pipeline& pipeline, const std::optional<SampleTotals>& sample) {
  if (!pipeline.inputFacts().inPieces || !sample || !sample->crossSection)
    return Coverage::ofUnknownEvents(sample);
  const JobOptions& options = pipeline.options();
  const ConfiguredModule& source = *pipeline.modules()[0];
  Digest generator;
  generator.add(source.resolved)
      .add(fmt::format("{} {} {}", *options.seed, options.part->value_or(-1),
                       options.slice.value().index));
  // Jobs on a farm may give different files the same name.
  for (const auto& [key, files] : source.inputFiles) {
    if (!files.empty()) generator.add(digestFile(files[0].text, 64 << 10));
  }
  return Coverage::ofUnknownEvents(sample, generator.value(),
                                   *options.skipEvents + options.shard.value().index);
}

std::optional<Coverage::Shard> shardOf(const Pipeline& pipeline, std::uint64_t inputs) {
  const JobOptions& options = pipeline.options();
  const auto [index, count] = options.shard.value();
  if (count == 1) return std::nullopt;
  const std::string choice =
      fmt::format("{} {} {} {} {}", nameInputs(pipeline, inputs), *options.skipEvents,
                  options.maxEvents->value_or(-1), options.part->value_or(-1),
                  options.pieceEvents->value_or(-1));
  return {{digestOf(choice), count, index}};
}

// A shard divides a range, which divides a slice.
Coverage::Cuts cutsOf(const Pipeline& pipeline, std::uint64_t inputs, Coverage::Cuts cuts) {
  const JobOptions& options = pipeline.options();
  const auto cutAt = [](const std::string& whole, std::uint64_t place) {
    return digestOf(fmt::format("{} {}", whole, place));
  };
  const auto takeShare = [&](const std::string& whole, std::int64_t index, std::int64_t count) {
    if (index > 0) cuts.begin = cutAt(whole, index);
    if (index + 1 < count) cuts.end = cutAt(whole, index + 1);
  };
  const auto [slice, slices] = options.slice.value();
  const std::string part =
      fmt::format("{} {} {}", nameInputs(pipeline, inputs), options.part->value_or(-1), slices);
  takeShare(part, slice, slices);
  const std::string ofSlice = fmt::format("{} {}", part, slice);
  const std::uint64_t first = *options.skipEvents;
  if (first > 0) cuts.begin = cutAt(ofSlice, first);
  if (*options.maxEvents) cuts.end = cutAt(ofSlice, first + **options.maxEvents);
  if (const auto shard = shardOf(pipeline, inputs))
    takeShare(fmt::format("{} {}", shard->input, shard->count), shard->index, shard->count);
  return cuts;
}

}  // namespace convoy::detail
