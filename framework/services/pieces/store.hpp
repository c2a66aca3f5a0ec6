#pragma once

#include <filesystem>
#include <map>

#include <convoy/report.hpp>

#include "pieces/piece.hpp"

namespace convoy::detail {

/// The folder that holds the outputs of pieces until they are joined. A *commit* is a folder in it
/// with the outputs and the report of one job over all or the next events of a piece. It appears
/// whole or not at all, by a rename, so ranks share the store without talking.
class PieceStore {
 public:
  struct Commit {
    std::filesystem::path folder;
    Report report;
  };
  struct State {
    std::vector<Commit> commits;
    std::int64_t next;  ///< The first event that no commit has.
    bool complete;
  };

  /// What a store that `lasts` has committed survives a power cut.
  PieceStore(std::filesystem::path folder, bool lasts)
      : folder_(std::move(folder)), lasts_(lasts) {}
  PieceStore(const PieceStore&) = delete;
  PieceStore& operator=(const PieceStore&) = delete;
  ~PieceStore();

  /// Takes the store for one job, by one of its processes. If it lasts, commits of an earlier run
  /// stay. Throws `ConfigError` if that had another `manifest`, or is still running.
  void claim(const std::string& manifest);
  /// The digest of the code that has made the commits. It is empty if a release before 0.4 has.
  std::string storedCode() const;
  /// Notes the job to which all commits belong from here on.
  void setJob(const std::string& manifest, const std::string& code) const;
  /// The format of the manifest that an earlier run has left, if there is one.
  std::optional<int> storedFormat() const;
  /// Keeps other users from the pieces.
  void makePrivate() const;
  void remove() noexcept;
  void removeCommits() const;

  const std::filesystem::path& folder() const { return folder_; }
  /// Has a network file system ask its server what is in the folder.
  void refresh() const;
  /// Throws `Error` if a commit is damaged.
  State stateOf(const Piece& piece) const;
  /// A name for a folder that no other process will use.
  std::filesystem::path draft() const;
  /// Makes one with these files, which are given by name and contents.
  std::filesystem::path draftOf(const std::map<std::string, std::string>& files) const;
  void commit(const std::filesystem::path& draft, const Piece& piece, std::int64_t first,
              const Report& report, bool last) const;

 private:
  std::filesystem::path nameOf(const Piece& piece, std::int64_t first) const;
  void sync(const std::filesystem::path& path) const;
  void checkSameJob(const std::string& manifest) const;
  void replace(const char* name, const std::string& text) const;

  std::filesystem::path folder_;
  bool lasts_;
  int lock_ = -1;
};

}  // namespace convoy::detail
