#include "config/files.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

#include <convoy/services/url_reader.hpp>

#include "coverage/digest.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

/// Matches come in the order of `ls -v`, so that run_2 is read before run_10.
std::vector<std::string> matches(const Location& where, const std::string& pattern) {
  std::string folder;
  if (fs::path(pattern).is_relative()) {
    for (const char letter : (fs::path(where.file).parent_path() / "").string()) {
      if (std::strchr("*?[\\", letter) != nullptr) folder += '\\';
      folder += letter;
    }
  }
  glob_t found{};
  glob((folder + pattern).c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(
      paths, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return paths;
}

/// A descriptor counts even if it leads to a plain file, which is the shell's and not ours to
/// replace.
bool isSpecial(const fs::path& path) {
  const std::string& name = path.native();
  return name.starts_with("/dev/std") || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/self/fd/") || fs::is_other(path);
}

bool isOpenFor(int descriptor, int access) {
  const int flags = fcntl(descriptor, F_GETFL);
  return flags >= 0 && ((flags & O_ACCMODE) == access || (flags & O_ACCMODE) == O_RDWR);
}

std::optional<std::pair<dev_t, ino_t>> inodeOf(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

bool sameFile(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

[[noreturn]] void failToWrite(const fs::path& name, const std::string& cause) {
  throw Error(fmt::format("cannot write {}: {}", name.string(), cause));
}

std::string hiddenName(const fs::path& name, const std::string& tag) {
  return withEnding("." + name.filename().string(), "." + tag + ".tmp");
}

std::string localPath(const std::string& given) {
  if (isRemoteUrl(given))
    throw Error(nameOfUrl(given) + " is a URL, and only a file of this machine will do here");
  refuseUrlWithOneSlash(given);
  return pathInFileUrl(given);
}

bool isPrivate(const fs::path& name) {
  std::error_code missing;
  const fs::file_status status = fs::status(name, missing);
  return fs::is_regular_file(status) &&
         (status.permissions() & fs::perms::others_read) == fs::perms::none;
}

/// Gives `file` the group and the permissions of `earlier`, if that exists. A file system without
/// permissions refuses both, and has none to keep.
void takeOverAccess(const fs::path& earlier, const fs::path& file) {
  struct stat status{};
  if (stat(earlier.c_str(), &status) != 0) return;
  // Another group must get no more than everybody has had.
  if (chown(file.c_str(), -1, status.st_gid) != 0)
    status.st_mode &= ~S_IRWXG | (status.st_mode & S_IRWXO) << 3;
  chmod(file.c_str(), status.st_mode & ALLPERMS);
}

void createEmpty(const Files::Output& output, bool forOwnerAlone) {
  const int file = open(output.temporary.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL,
                        forOwnerAlone ? 0600 : 0666);
  if (file < 0) failToWrite(output.name, std::strerror(errno));
  close(file);
}

/// A sink opens the file behind "-" anew, and appends. Whoever writes through the descriptor, such
/// as the job's messages after 2>&1, has to append too, or would overwrite that.
void appendWhereShared(const fs::path& output) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fs::is_regular_file(output) &&
        sameFile(output, fmt::format("/proc/self/fd/{}", descriptor)))
      fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_APPEND);
  }
}

}  // namespace

void syncToDisk(const fs::path& path) {
  const int file = open(path.empty() ? "." : path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot sync a folder, and some folders can be written but not read.
  const bool good = file >= 0 ? fsync(file) == 0 || errno == EINVAL : errno == EACCES;
  const int cause = errno;
  if (file >= 0) close(file);
  if (!good) failToWrite(path, std::strerror(cause));
}

std::string withEnding(const std::string& name, const std::string& ending) {
  constexpr std::size_t longest = NAME_MAX, digits = 17;
  if (name.size() + ending.size() <= longest || ending.size() + digits > longest)
    return name + ending;
  return name.substr(0, longest - digits - ending.size()) + "-" + Digest().add(name).hex() + ending;
}

fs::path relativeTo(const Location& where, const std::string& given) {
  if (const char* home = std::getenv("HOME"); home != nullptr && given.starts_with("~/")) {
    return fs::path(home) / given.substr(2);
  }
  return fs::path(where.file).parent_path() / given;
}

void Files::setOutputFolder(const std::string& given) {
  folder_ = relativeTo({}, localPath(given));
}

std::string Files::addUrl(const std::string& url, bool ofSource) {
  urlReaderFor(url);
  if (nameOfUrl(url).find('*') != std::string::npos)
    throw Error(nameOfUrl(url) + " has a wildcard, which a URL cannot have; list the files");
  return inputs_.emplace_back(nameOfUrl(url), url, ofSource).name;
}

std::vector<std::string> Files::addInput(const std::string& pathOrUrl, const Location& where,
                                         bool expand, bool ofSource) {
  const std::string given = localPath(pathOrUrl);
  if (given.empty()) throw Error("the file name is empty");
  const fs::path path = given == "-" ? "/dev/stdin" : relativeTo(where, given);
  if (path == "/dev/stdin" && !isOpenFor(STDIN_FILENO, O_RDONLY))
    throw Error("standard input is closed");
  std::vector<std::string> paths{path.string()};
  if (!fs::exists(path)) {
    const bool pattern = expand && given.find_first_of("*?[") != std::string::npos;
    paths = pattern ? matches(where, given.starts_with("~/") ? path.string() : given)
                    : std::vector<std::string>{};
    if (paths.empty()) {
      throw Error(fmt::format(fmt::runtime(pattern ? "no file matches {}" : "{} does not exist"),
                              path.string()));
    }
  }
  for (const std::string& each : paths) {
    if (fs::is_directory(each))
      throw Error(fmt::format("{} is a folder; name its files, as in {}/*", each, each));
    if (access(each.c_str(), R_OK) != 0)
      throw Error(fmt::format("cannot read {}: {}", each, std::strerror(errno)));
    inputs_.emplace_back(each, "", ofSource);
    if (const auto inode = inodeOf(each)) inputInodes_.insert(*inode);
  }
  return paths;
}

Files::Output Files::addOutput(const std::string& pathOrUrl, const Location& where,
                               const std::string& owner) {
  const std::string given = localPath(pathOrUrl);
  fs::path name = redirected_.empty()
                      ? folder_ / relativeTo({}, given == "-" ? "/dev/stdout" : given)
                      : redirected_ / std::to_string(moduleOutputs().size());
  if (name == "/dev/stdout" && !isOpenFor(STDOUT_FILENO, O_WRONLY))
    throw Error("standard output is closed");
  if (given.empty() || !name.has_filename() || fs::is_directory(name)) {
    throw Error(fmt::format("'{}' is a folder, not the name of a file", name.string()));
  }
  const auto addHiddenIn = [&](const fs::path& folder) {
    const std::string tag = fmt::format("{:08x}", std::random_device()());
    return outputs_.emplace_back(Output{name, folder / hiddenName(name, tag), where, owner});
  };
  if (!keep_) return addHiddenIn(fs::temp_directory_path());
  if (isSpecial(name)) return outputs_.emplace_back(Output{name, name, where, owner});
  if (fs::is_symlink(name))
    name = fs::weakly_canonical(name.parent_path() / fs::read_symlink(name));
  const auto [first, isNew] =
      places_.emplace(fs::weakly_canonical(fs::absolute(name)), outputs_.size());
  if (!isNew && !mayShare(outputs_[first->second], owner))
    throw Error(
        fmt::format("{} is written by '{}' too", name.string(), outputs_[first->second].owner));
  addHiddenIn(name.parent_path());
  Output& added = outputs_.back();
  if (!isNew) added.sharesWith = first->second - ofJob_;
  if (whole_ != nullptr) added.sharesWith = whole_->moduleOutputs()[outputs_.size() - 1].sharesWith;
  if (added.sharesWith) added.temporary = moduleOutputs()[*added.sharesWith].temporary;
  return added;
}

fs::path Files::finalName(const Output& output, const std::string& given) const {
  return redirected_.empty() ? output.name : folder_ / relativeTo({}, localPath(given));
}

bool Files::mayShare(const Output& first, const std::string& owner) const {
  const auto own = types_.find(owner), other = types_.find(first.owner);
  return own != types_.end() && other != types_.end() && own->second == other->second &&
         owner != first.owner && own->second->sharedEnding != nullptr &&
         first.name.extension() == own->second->sharedEnding;
}

void Files::fixTemporaryNames(const std::string& tag) {
  for (Output& output : outputs_) {
    if (!output.direct()) output.temporary.replace_filename(hiddenName(output.name, tag));
  }
}

bool Files::isInput(const fs::path& path) const {
  const auto inode = inodeOf(path);
  return inode && inputInodes_.contains(*inode);
}

void Files::checkOutputsAreNoInputs(Problems& problems) const {
  for (const Output& output : outputs_) {
    if (!fs::is_regular_file(output.name)) continue;
    if (isInput(output.name)) {
      problems.add(output.where,
                   fmt::format("{} is an input of this job and would be overwritten by '{}'",
                               output.name.string(), output.owner));
    }
  }
}

void Files::requireRegularInputs(const std::string& need) const {
  for (const InputPlace& input : inputs_) {
    if (isSpecial(input.name))
      throw ConfigError(fmt::format("{} cannot read a pipe, which {} is", need, input.name));
  }
}

bool Files::replacesPrivateFile() const {
  return std::ranges::any_of(outputs_, [](const Output& output) { return isPrivate(output.name); });
}

std::vector<fs::path> Files::toPublish() const {
  std::vector<fs::path> paths;
  for (const Output& output : outputs_) {
    if (keep_ && !output.direct() && !output.sharesWith) paths.push_back(output.temporary);
  }
  return paths;
}

void Files::create() {
  created_ = true;
  discard();
  for (const Output& output : outputs_) {
    if (output.direct()) {
      appendWhereShared(output.name);
      continue;
    }
    if (output.sharesWith) continue;
    std::error_code error;
    if (output.temporary.has_parent_path())
      fs::create_directories(output.temporary.parent_path(), error);
    if (error) failToWrite(output.name, error.message());
    createEmpty(output, !keep_ || isPrivate(output.name));
  }
}

std::vector<std::string> Files::publish(bool partial) {
  if (!keep_) return {};
  // A full disk may show only here, so no file is renamed until all are safe.
  for (const Output& output : outputs_) {
    if (!output.direct() && !output.sharesWith) syncToDisk(output.temporary);
  }
  std::vector<std::string> names;
  std::set<fs::path> folders;
  for (const Output& output : outputs_) {
    if (output.direct() || output.sharesWith) continue;
    const fs::path name = partial && redirected_.empty() ? partialName(output.name) : output.name;
    takeOverAccess(name, output.temporary);
    std::error_code error;
    fs::rename(output.temporary, name, error);
    if (error) failToWrite(name, error.message());
    names.push_back(name.string());
    folders.insert(name.parent_path());
  }
  for (const fs::path& folder : folders) syncToDisk(folder);
  return names;
}

fs::path Files::partialName(const fs::path& name) const {
  for (std::string ending = name.extension();;) {
    fs::path partial = name.parent_path() / withEnding(name.stem(), ending.insert(0, ".partial"));
    if (!isInput(partial)) return partial;
  }
}

void Files::discard() const noexcept {
  for (const Output& output : outputs_) {
    if (created_ && !output.direct()) unlink(output.temporary.c_str());
  }
}

std::string Files::withFinalNames(std::string message) const {
  for (const Output& output : outputs_) {
    boost::replace_all(message, output.temporary.string(), output.name.string());
  }
  return message;
}

}  // namespace convoy::detail
