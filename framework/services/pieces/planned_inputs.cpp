#include "pieces/planned_inputs.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <future>

#include "config/pipeline.hpp"

namespace convoy::detail {

PlannedInputs::PlannedInputs(Pipeline& pipeline) {
  for (const InputPlace& input : pipeline.files().inputs()) {
    if (input.name == pipeline.config().root().where.file ||
        pipeline.config().includedFiles().contains(input.name))
      continue;
    if (input.ofSource) ofSource_.push_back(inputs_.size());
    inputs_.push_back(input);
  }
  versions_.resize(inputs_.size());
  partsAreFiles_ = pipeline.inputFacts().partsAreFiles;
}

std::vector<std::string> PlannedInputs::presentVersions() const {
  constexpr std::size_t askedAtOnce = 6;
  std::vector<std::future<std::string>> asked;
  std::vector<std::string> versions;
  while (versions.size() < inputs_.size()) {
    while (asked.size() < std::min(versions.size() + askedAtOnce, inputs_.size())) {
      const InputPlace& input = inputs_[asked.size()];
      asked.push_back(std::async(input.url.empty() ? std::launch::deferred : std::launch::async,
                                 &InputPlace::version, &input));
    }
    versions.push_back(asked[versions.size()].get());
  }
  return versions;
}

std::string PlannedInputs::format() const {
  std::string text;
  for (std::size_t input = 0; input < inputs_.size(); ++input)
    text += fmt::format("{}: {}\n", inputs_[input].name, versions_[input]);
  return text;
}

std::string PlannedInputs::shareVersions() const { return boost::join(versions_, "\t"); }

void PlannedInputs::takeVersions(const std::string& shared) {
  boost::split(versions_, shared, boost::is_any_of("\t"));
  versions_.resize(inputs_.size());
}

std::string PlannedInputs::versionOfPart(int part) const {
  return part < std::ssize(ofSource_) ? versions_[ofSource_[part]] : "";
}

void PlannedInputs::takeVersionOfPart(int part, const std::string& version) {
  if (part < std::ssize(ofSource_)) versions_[ofSource_[part]] = version;
}

std::string PlannedInputs::describePart(int part) const {
  const bool isFile = partsAreFiles_ && part < std::ssize(ofSource_);
  return fmt::format("part {} of the input{}", part,
                     isFile ? ", " + inputs_[ofSource_[part]].name : "");
}

void PlannedInputs::check(std::size_t input, const std::string& present) const {
  if (present == versions_[input]) return;
  throw Error(fmt::format("{} has changed or been replaced since the job's pieces were planned",
                          inputs_[input].name));
}

void PlannedInputs::checkPart(int part) const {
  if (part < std::ssize(ofSource_)) check(ofSource_[part], inputs_[ofSource_[part]].version());
}

void PlannedInputs::checkAll() const {
  const std::vector<std::string> present = presentVersions();
  for (std::size_t input = 0; input < inputs_.size(); ++input) check(input, present[input]);
}

}  // namespace convoy::detail
