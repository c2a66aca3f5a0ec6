#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>

#include <convoy/detail/module_type.hpp>

#include "base/text.hpp"
#include "config/inputs.hpp"
#include "config/problems.hpp"

namespace convoy::detail {

/// The files that a job reads and writes. Outputs are written under temporary names and get their
/// own only when the job has succeeded, so that a name never holds half a result.
class Files {
 public:
  struct Output {
    std::filesystem::path name;
    std::filesystem::path temporary;
    Location where;
    std::string owner;  ///< The label of the module that writes it, or "job".
    /// The place among `moduleOutputs` of an earlier one of the same name, whose temporary file
    /// this one has too.
    std::optional<std::size_t> sharesWith{};

    /// Whether it is a device, a pipe or a descriptor, which is written as the job goes.
    bool direct() const { return temporary == name; }
  };

  Files() = default;
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() { discard(); }

  /// Throws `Error` for a URL.
  void setOutputFolder(const std::string& given);
  /// Outputs go to `folder`, named 0, 1 and so on in the order of the `moduleOutputs` of the
  /// `whole` job. One that shares the file of another has none.
  void redirect(const std::filesystem::path& folder, const Files& whole) {
    redirected_ = folder;
    whole_ = &whole;
  }
  /// Names the temporary files after `tag`, so that a later run with it replaces those of a killed
  /// one.
  void fixTemporaryNames(const std::string& tag);
  /// Outputs that are added from now on go to the system's temporary folder, and are not published.
  void keepNothing() { keep_ = false; }
  /// The outputs so far are the job's own, and those to come are modules'.
  void endJobOutputs() { ofJob_ = outputs_.size(); }

  /// The paths that `pathOrUrl` stands for, relative to the file of `where`. Throws `Error` for
  /// none.
  std::vector<std::string> addInput(const std::string& pathOrUrl, const Location& where,
                                    bool expand, bool ofSource = false);
  /// Returns the name to show for it. Throws `Error` if no plugin reads such URLs.
  std::string addUrl(const std::string& url, bool ofSource);
  /// Says what type of module `owner` is, which may let it share its files.
  void setOwnerType(const std::string& owner, const ModuleType& type) { types_[owner] = &type; }
  /// Throws `Error` if another output has that name.
  Output addOutput(const std::string& pathOrUrl, const Location& where, const std::string& owner);
  void checkOutputsAreNoInputs(Problems& problems) const;

  const std::vector<InputPlace>& inputs() const { return inputs_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  std::span<const Output> moduleOutputs() const { return std::span(outputs_).subspan(ofJob_); }
  /// The name that the user knows an output by, which in a piece is not its own.
  std::filesystem::path finalName(const Output& output, const std::string& given) const;
  /// The temporary names of the outputs that `publish` will rename.
  std::vector<std::filesystem::path> toPublish() const;
  /// Throws `ConfigError` if an input is a pipe or a device. `need` is what rules that out.
  void requireRegularInputs(const std::string& need) const;

  /// Whether an output replaces a file that not everybody may read.
  bool replacesPrivateFile() const;

  /// Makes the folders and the temporary files, so that an unwritable place is found at the start.
  void create();
  /// Renames the outputs, and returns their names. Partial ones become NAME.partial.EXT.
  std::vector<std::string> publish(bool partial);
  /// Removes the temporary files.
  void discard() const noexcept;
  /// `message` with each temporary name replaced by the name that the user knows.
  std::string withFinalNames(std::string message) const;

 private:
  bool mayShare(const Output& first, const std::string& owner) const;
  bool isInput(const std::filesystem::path& path) const;
  std::filesystem::path partialName(const std::filesystem::path& name) const;

  std::filesystem::path folder_, redirected_;
  const Files* whole_ = nullptr;
  std::vector<InputPlace> inputs_;
  std::set<std::pair<dev_t, ino_t>> inputInodes_;
  std::vector<Output> outputs_;
  std::map<std::filesystem::path, std::size_t> places_;  ///< Among `outputs_`, by canonical name.
  std::map<std::string, const ModuleType*> types_;       ///< By owner.
  std::size_t ofJob_ = 0;
  bool keep_ = true;
  bool created_ = false;
};

/// Returns what `action` returns. In an error that it throws, outputs get their final names.
template <class Action>
auto withFinalNames(const Files& files, const Action& action) {
  try {
    return action();
  } catch (const ConfigError&) {
    throw;
  } catch (...) {
    throw Error(files.withFinalNames(currentError()));
  }
}

/// Returns once the contents of a file, or the names in a folder, would survive a power cut.
void syncToDisk(const std::filesystem::path& path);

/// The name of a file that is made of these two. If that is too long, a digest replaces the end of
/// `name`.
std::string withEnding(const std::string& name, const std::string& ending);

/// `given` as seen from the working folder, where it was written at `where`.
std::filesystem::path relativeTo(const Location& where, const std::string& given);

}  // namespace convoy::detail
