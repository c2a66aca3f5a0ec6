#include "pieces/store.hpp"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <random>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>
#include <utility>

#include "config/files.hpp"
#include "config/problems.hpp"
#include "loading/environment.hpp"
#include "pieces/manifest.hpp"
#include "report/json.hpp"

namespace convoy::detail {

namespace fs = std::filesystem;

namespace {

void writeFile(const fs::path& path, const std::string& text) {
  std::ofstream file(path);
  file << text;
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

/// Commits of Convoy 0.1 and 0.2 have no list of sizes, and so pass.
void checkSizes(const fs::path& commit) {
  std::ifstream sizes(commit / "sizes");
  std::string name;
  for (std::uintmax_t size = 0; sizes >> name >> size;) {
    std::error_code missing;
    if (fs::file_size(commit / name, missing) == size) continue;
    throw Error(
        fmt::format("{} has been cut or changed since it was committed; delete its folder to have "
                    "it made again",
                    (commit / name).string()));
  }
}

Report reportOf(const fs::path& commit) try {
  return readReport(commit / "report.json");
} catch (const Error& error) {
  throw Error(fmt::format("{}; delete its folder to have it made again", error.what()));
}

/// Returns the descriptor that holds the folder's lock, or -1 if another job has it. The lock is on
/// a file that is open for writing, since NFS shares no other between machines. A file system
/// without locks passes.
int tryToLock(const fs::path& folder) {
  fs::create_directories(folder);
  const fs::path path = folder / "lock";
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0 && errno == ENOENT) return -1;
  if (file < 0)
    throw Error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  // The last holder removes the file when it ends, and a lock on that one would exclude nobody.
  struct stat held{}, named{};
  if ((flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && fstat(file, &held) == 0 &&
      stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino)
    return file;
  close(file);
  return -1;
}

/// Removes only what a store holds, in case a user has a folder of its name.
void removeCommitsIn(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".commit" || entry.path().extension() == ".draft")
      fs::remove_all(entry);
  }
}

void empty(const fs::path& folder) {
  fs::remove(folder / "manifest");  // First, so that what a kill leaves is not trusted.
  fs::remove(folder / "code");
  removeCommitsIn(folder);
}

}  // namespace

PieceStore::~PieceStore() {
  if (lock_ < 0) return;
  flock(lock_, LOCK_UN);  // A forked worker has the descriptor too, and may outlive the job.
  close(lock_);
}

void PieceStore::claim(const std::string& manifest) {
  // A job that was killed a moment ago may not have let go yet.
  for (int tries = 0; (lock_ = tryToLock(folder_)) < 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (tries < 30) continue;
    throw ConfigError(fmt::format(
        "another job is writing the same outputs, through {}; give each its own --output-dir",
        folder_.string()));
  }
  if (lasts_ && fs::exists(folder_ / "manifest")) {
    checkSameJob(manifest);
  } else {
    empty(folder_);
  }
}

void PieceStore::sync(const fs::path& path) const {
  if (lasts_) syncToDisk(path);
}

std::string PieceStore::storedCode() const { return contentsOfFile(folder_ / "code"); }

void PieceStore::setJob(const std::string& manifest, const std::string& code) const {
  sync(folder_);  // Commits that were removed must not come back after a power cut.
  replace("manifest", manifest);
  replace("code", code);
  sync(folder_);
  sync(folder_.parent_path());
}

void PieceStore::replace(const char* name, const std::string& text) const {
  const fs::path written = draft();
  writeFile(written, text);
  sync(written);
  fs::rename(written, folder_ / name);
}

void PieceStore::checkSameJob(const std::string& manifest) const {
  std::ifstream earlier(folder_ / "manifest");
  if (const auto lines = findDifference(earlier, manifest, !storedCode().empty())) {
    throw ConfigError(
        fmt::format("cannot resume, because the config or the inputs have changed:\n  was: "
                    "{:.300}\n  now: {:.300}\n"
                    "Undo the change, or delete {} to start afresh.",
                    lines->first, lines->second, folder_.string()));
  }
}

std::optional<int> PieceStore::storedFormat() const {
  std::ifstream manifest(folder_ / "manifest");
  int format = 0;
  return manifest.ignore(manifestLead.size()) >> format ? std::optional(format) : std::nullopt;
}

void PieceStore::removeCommits() const { removeCommitsIn(folder_); }

void PieceStore::remove() noexcept {
  try {
    empty(folder_);
    fs::remove(folder_ / "lock");
    close(std::exchange(lock_, -1));  // NFS keeps a file in its folder while it is open.
    fs::remove(folder_);
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the next job clears it
  }
}

void PieceStore::refresh() const { static_cast<void>(fs::is_empty(folder_)); }

PieceStore::State PieceStore::stateOf(const Piece& piece) const {
  State state{{}, piece.first, false};
  while (!state.complete) {
    const fs::path folder = nameOf(piece, state.next);
    if (!fs::exists(folder)) break;
    checkSizes(folder);
    state.next += state.commits.emplace_back(Commit{folder, reportOf(folder)}).report.read;
    state.complete = fs::exists(folder / "last");
  }
  return state;
}

void PieceStore::makePrivate() const {
  std::error_code noPermissions;
  fs::permissions(folder_, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove,
                  noPermissions);
}

fs::path PieceStore::draft() const {
  std::random_device random;
  return folder_ / fmt::format("{:08x}{:08x}.draft", random(), random());
}

fs::path PieceStore::draftOf(const std::map<std::string, std::string>& files) const {
  fs::path folder = draft();
  fs::create_directories(folder);
  for (const auto& [name, contents] : files) writeFile(folder / name, contents);
  return folder;
}

void PieceStore::commit(const fs::path& draft, const Piece& piece, std::int64_t first,
                        const Report& report, bool last) const {
  fs::create_directories(draft);
  writeReport(report, draft / "report.json");
  if (last) writeFile(draft / "last", "");
  std::string sizes;
  for (const fs::directory_entry& file : fs::directory_iterator(draft))
    sizes += fmt::format("{} {}\n", file.path().filename().string(), file.file_size());
  writeFile(draft / "sizes", sizes);
  for (const fs::directory_entry& file : fs::directory_iterator(draft)) sync(file);
  sync(draft);
  std::error_code error;
  fs::rename(draft, nameOf(piece, first), error);
  // A rank of a job that was killed may have got there first, with the same events.
  if (error && error != std::errc::directory_not_empty)
    throw Error(fmt::format("cannot commit {}: {}", draft.string(), error.message()));
  sync(folder_);
}

fs::path PieceStore::nameOf(const Piece& piece, std::int64_t first) const {
  const std::string slice = piece.slices > 1 ? fmt::format("{:08}-", piece.slice) : "";
  return folder_ / fmt::format("{:06}-{}{:012}.commit", piece.part, slice, first);
}

}  // namespace convoy::detail
